import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-pool-workers";
import { defineConfig } from "vitest/config";
import { settings } from "./test/support/settings.ts";

const inNode = ["test/{core,llm,engine}/**/*.test.ts", "test/features/config.test.ts"];
const ofCommand = "test/cli/**/*.test.ts";
const inBrowser = "test/browser/**/*.test.ts";

export default defineConfig({
  test: {
    testTimeout: 60_000,
    silent: "passed-only",
    // Many tests mostly wait. The pool also slows with each object that one of its workers makes.
    maxWorkers: 3,
    projects: [
      {
        extends: true,
        plugins: [
          cloudflareTest({
            main: "src/index.ts",
            wrangler: { configPath: "wrangler.toml" },
            miniflare: { cf: false, bindings: { ...settings, MIGRATIONS: await readD1Migrations("migrations") } },
          }),
        ],
        test: {
          name: "worker",
          include: ["test/**/*.test.ts"],
          exclude: [...inNode, ofCommand, inBrowser],
          setupFiles: ["test/support/setup.ts", "test/support/script-fetch.ts"],
          // Loading the Worker once, not for each file, is most of the difference between seconds and minutes.
          isolate: false,
        },
      },
      {
        extends: true,
        test: { name: "node", include: inNode, setupFiles: ["test/support/script-fetch.ts"], isolate: false },
      },
      { extends: true, test: { name: "cli", include: [ofCommand] } },
      {
        extends: true,
        test: {
          name: "browser",
          include: [inBrowser],
          testTimeout: 180_000,
          maxWorkers: 1,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
