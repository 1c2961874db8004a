import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-pool-workers";
import { defineConfig } from "vitest/config";
import { settings } from "./test/support/settings.ts";

const inNode = ["test/{core,llm,engine}/**/*.test.ts", "test/features/config.test.ts"];
const ofJobsAndPages = ["test/features/{audits,demo,jobs}/**/*.test.ts", "test/pages/**/*.test.ts"];
const ofCommand = "test/cli/**/*.test.ts";
/** It mocks a module, which works only where no other file has loaded that module. */
const ofEmbedded = "test/cli/embedded-model.test.ts";
const inBrowser = "test/browser/**/*.test.ts";
const scriptFetch = "test/support/script-fetch.ts";
/** Bundled, or workerd would fetch their hundreds of files one at a time. Not Hono: its parts must share one copy. */
const manyFiles = ["zod", "drizzle-orm", "drizzle-orm/d1", "drizzle-orm/sqlite-core"];

const bindings = { ...settings, MIGRATIONS: await readD1Migrations("migrations") };

function inWorkerd(name, include, exclude = []) {
  const pool = { main: "src/index.ts", wrangler: { configPath: "wrangler.toml" }, miniflare: { cf: false, bindings } };
  return {
    extends: true,
    plugins: [cloudflareTest(pool)],
    test: {
      name,
      include,
      exclude,
      setupFiles: ["test/support/setup.ts", scriptFetch],
      deps: { optimizer: { ssr: { enabled: true, include: manyFiles } } },
    },
  };
}

export default defineConfig({
  test: {
    testTimeout: 60_000,
    silent: "passed-only",
    // Many tests mostly wait.
    maxWorkers: 3,
    // Loading the source once, not for each file, is most of the difference between seconds and minutes.
    isolate: false,
    projects: [
      inWorkerd("worker", ["test/**/*.test.ts"], [...inNode, ...ofJobsAndPages, ofCommand, inBrowser]),
      inWorkerd("jobs-and-pages", ofJobsAndPages),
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
