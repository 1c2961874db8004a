// As a dependency, node-llama-cpp would install 600 MB of GPU builds, and a package cannot opt out of those. So its
// JavaScript is bundled into dist/llama, and package.json depends on its CPU and Metal builds alone.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const library = "node_modules/node-llama-cpp";
const readJson = (path) => JSON.parse(readFileSync(new URL(`../${path}`, import.meta.url), "utf8"));

const asBundled = {
  name: "llama-as-bundled",
  setup(build) {
    const { version } = readJson(`${library}/package.json`);
    for (const [name, wanted] of Object.entries(readJson("package.json").optionalDependencies))
      if (name.startsWith("@node-llama-cpp/") && wanted !== version)
        throw new Error(`package.json: ${name} must be at ${version}, as node-llama-cpp is, or it will not load.`);
    // It would look for its package.json two folders up.
    build.onLoad({ filter: /getModuleVersion\.js$/ }, () => ({
      contents: `export const getModuleVersion = async () => "${version}";`,
    }));
    // This file runs itself in a child process, to try a binary without risking a crash.
    build.onResolve({ filter: /testBindingBinary\.js$/ }, ({ kind }) =>
      kind === "entry-point" ? undefined : { path: "./testBindingBinary.js", external: true },
    );
  },
};

export const llamaBuild = {
  entryPoints: {
    index: `./${library}/dist/index.js`,
    testBindingBinary: `./${library}/dist/bindings/utils/testBindingBinary.js`,
  },
  outdir: "dist/llama/dist",
  platform: "node",
  external: ["@node-llama-cpp/*", "@reflink/*", "electron", "cmake-js"],
  // Some of its dependencies are CommonJS, and require Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  plugins: [asBundled],
};

/** What it reads from beside its code when it loads. */
export function llamaData(root) {
  const path = "llama/binariesGithubRelease.json";
  return [{ path: join(root, "dist/llama", path), contents: readFileSync(join(root, library, path)) }];
}

export const withBundledLlama = {
  name: "with-bundled-llama",
  setup: (build) =>
    build.onResolve({ filter: /^node-llama-cpp$/ }, () => ({ path: "./llama/dist/index.js", external: true })),
};
