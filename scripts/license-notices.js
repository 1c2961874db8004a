import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licences of the packages in esbuild's bundles, which ask to go with each copy. */
export function licenseNotices(root, results) {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const read = (name) => readFileSync(join(root, folder, name), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const files = readdirSync(join(root, folder)).filter((file) => /^(licen[sc]e|notice)/i.test(file));
    return [`== ${name} ${version} (${license})`, ...files.map(read)].join("\n\n");
  });
  return notices.join("\n\n");
}
