import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-pool-workers";
import { defineConfig } from "vitest/config";
import { settings } from "./test/support/settings.ts";

const inNode = ["test/{core,llm,engine}/**/*.test.ts", "test/features/config.test.ts"];
const ofCommand = "test/cli/**/*.test.ts";
/** It mocks a module, which works only where no other file has loaded that module. */
const ofEmbedded = "test/cli/embedded-model.test.ts";
const inBrowser = "test/browser/**/*.test.ts";
const scriptFetch = "test/support/script-fetch.ts";
/** Bundled, or workerd would fetch their hundreds of files one at a time. Not Hono: its parts must share one copy. */
const manyFiles = ["zod", "drizzle-orm", "drizzle-orm/d1", "drizzle-orm/sqlite-core"];

export default defineConfig({
  test: {
    testTimeout: 60_000,
    silent: "passed-only",
    // Many tests mostly wait.
    maxWorkers: 3,
    // Loading the source once, not for each file, is most of the difference between seconds and minutes.
    isolate: false,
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
          setupFiles: ["test/support/setup.ts", scriptFetch],
          deps: { optimizer: { ssr: { enabled: true, include: manyFiles } } },
        },
      },
      { extends: true, test: { name: "node", include: inNode, setupFiles: [scriptFetch] } },
      { extends: true, test: { name: "cli", include: [ofCommand], exclude: [ofEmbedded], testTimeout: 180_000 } },
      { extends: true, test: { name: "embedded", include: [ofEmbedded], isolate: true } },
      {
        extends: true,
        test: {
          name: "browser",
          include: [inBrowser],
          testTimeout: 180_000,
          maxWorkers: 1,
          isolate: true,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
