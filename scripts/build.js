// Bundles the Worker, the command, the client and the engine into dist/. It does nothing when they are newer than every source.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { licenseNotices } from "./license-notices.js";
import { llamaBuild, llamaData, withBundledLlama } from "./llama-build.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const shared = { absWorkingDir: root, bundle: true, format: "esm", write: false, metafile: true, outdir: "dist" };
/** Reads `file?raw` as a string, as Vite does in the tests. */
const rawImports = {
  name: "raw-imports",
  setup: (build) =>
    build.onLoad({ filter: /./ }, ({ path, suffix }) =>
      suffix === "?raw" ? { contents: readFileSync(path), loader: "text" } : undefined,
    ),
};
const { dependencies, devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
/** Bundled, since loading their many files would be a large part of a command's start. */
const slowToLoad = ["zod", "drizzle-orm", "hono", "simple-statistics"];
/** Bundled, since installing them would add 66 MB for the few functions used. */
const large = ["@huggingface/hub", "@huggingface/gguf", "@cortex-js/compute-engine"];
const bundled = [...slowToLoad, ...large];
const builds = [
  {
    ...shared,
    entryPoints: { worker: "src/index.ts" },
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*", "node:*"],
    plugins: [rawImports],
    minifyWhitespace: true,
    minifySyntax: true,
  },
  {
    ...shared,
    entryPoints: { cli: "src/cli/main.ts", client: "src/client/index.ts", engine: "src/engine/index.ts" },
    platform: "node",
    external: Object.keys({ ...dependencies, ...devDependencies }).filter((name) => !bundled.includes(name)),
    plugins: [withBundledLlama],
    // Keeps the libraries behind a dynamic import from loading with every command.
    splitting: true,
  },
];

const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const sources = readdirSync(join(root, "src"), { recursive: true }).map((path) => join("src", path));
const scripts = readdirSync(join(root, "scripts")).map((name) => join("scripts", name));
const newestSetup = Math.max(...["package.json", ...scripts].map(modified));
const newestSource = Math.max(newestSetup, ...sources.map(modified));
const oldestOutput = Math.min(
  ...builds.flatMap(({ entryPoints }) => Object.keys(entryPoints)).map((name) => modified(`dist/${name}.js`)),
);

function write(outputs) {
  for (const { path, contents } of outputs) {
    mkdirSync(dirname(path), { recursive: true });
    // Renaming is atomic, so a command that starts meanwhile never reads half a file.
    writeFileSync(`${path}.${process.pid}`, contents, { mode: 0o755 });
    renameSync(`${path}.${process.pid}`, path);
  }
}

const notices = (path, results) => ({ path: join(root, path), contents: licenseNotices(root, results) });

if (modified("dist/llama/LICENSES.txt") <= newestSetup) {
  const { build } = await import("esbuild");
  const result = await build({ ...shared, ...llamaBuild });
  write([...result.outputFiles, ...llamaData(root), notices("dist/llama/LICENSES.txt", [result])]);
}

if (oldestOutput <= newestSource) {
  const { build } = await import("esbuild");
  const results = await Promise.all(builds.map((options) => build(options)));
  const outputs = [notices("dist/LICENSES.txt", results), ...results.flatMap(({ outputFiles }) => outputFiles)];
  // The command comes last, so that its chunks are there before it is.
  write(outputs.toSorted((a, b) => a.path.endsWith("cli.js") - b.path.endsWith("cli.js")));
  for (const name of readdirSync(join(root, "dist"))) {
    const path = join(root, "dist", name);
    if (name.endsWith(".js") && !outputs.some((output) => output.path === path)) rmSync(path, { force: true });
  }
}
