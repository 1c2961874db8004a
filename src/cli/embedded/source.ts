import { createHash } from "node:crypto";
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { userFolders } from "../files/user-folders.ts";
import { type Quantisation, quantisations } from "./encodings.ts";
import { fileNamesIn } from "./files.ts";
import type { Repository } from "./hub.ts";

export const modelsFolder = join(userFolders.cache, "models");
export const convertedName = "converted.gguf";
export const defaultQuantisation: Quantisation = "Q8_0";

/** Raise it when a conversion would give other values, so that older ones and their verdicts are not reused. */
const conversionVersion = 1;

interface Named {
  /** Part of every verdict's key, so two models must differ in it. */
  name: string;
}

export interface HubSource extends Named {
  kind: "hub";
  repository: Repository;
  /** The quantisation asked for, or the path of a GGUF in the repository. */
  variant?: string;
  /** Its folder in the cache, which exists only when it is whole. */
  cached: string;
}

export interface FolderSource extends Named {
  kind: "folder";
  folder: string;
  quantisation: Quantisation;
  fingerprint: string;
  cached: string;
}

export type Source = HubSource | FolderSource | (Named & { kind: "file" | "url"; location: string });

const hubPattern = /^(?:hf:(?:\/\/)?)?(\w[\w.-]*\/\w[\w.-]*)(?:@([^:\s]+))?(?::(\w+)|\/(.+\.gguf))?$/;

/** Reads the value of `--model`, with no network. A path that exists wins over a repository of that name. */
export function readSource(given: string): Source {
  if (/^https?:\/\//.test(given)) return { kind: "url", name: given, location: given };
  const isOnHub = given.startsWith("hf:");
  const [, path = given, suffix] = (!isOnHub && !existsSync(given) && /^(.+):(\w+)$/.exec(given)) || [];
  const found = isOnHub ? undefined : statSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory()) return folderSource(realpathSync(path), suffix?.toUpperCase() ?? defaultQuantisation);
  if (found && !suffix) {
    if (path.endsWith(".safetensors"))
      throw new Error(`--model: give the folder that holds ${path} and its config.json.`);
    return { kind: "file", name: `${basename(path)}, ${found.size} bytes`, location: resolve(path) };
  }

  const [, name, revision = "main", quantisation, file] = hubPattern.exec(given) ?? [];
  if (!name || (!isOnHub && given.endsWith(".gguf")))
    throw new Error(`--model: ${given} is not a file, a folder, or a repository of the form OWNER/REPO[:QUANT].`);
  const variant = quantisation?.toUpperCase() ?? file;
  const cached = join(modelsFolder, `${basename(name)}-${digest([name, revision, variant, conversionVersion])}`);
  return { kind: "hub", name: given, repository: { name, revision }, variant, cached };
}

export function readQuantisation(given: string): Quantisation {
  const known = quantisations.find((each) => each === given);
  if (!known) throw new Error(`Safetensors are converted to ${quantisations.join(" or ")}, not ${given}.`);
  return known;
}

function folderSource(folder: string, asked: string): FolderSource {
  const quantisation = readQuantisation(asked);
  const fingerprint = fingerprintOf(folder);
  const cached = join(modelsFolder, `${basename(folder)}-${digest([folder, quantisation])}-${fingerprint}`);
  const name = `${basename(folder)}:${quantisation}, ${fingerprint}`;
  return { kind: "folder", name, folder, quantisation, fingerprint, cached };
}

/** Hashing gigabytes at every start would be slow. No tool can rewrite a file and keep its ctime. */
export function fingerprintOf(folder: string): string {
  const stamps = fileNamesIn(folder)
    .filter((name) => /\.safetensors|^((adapter_|tokenizer_)?config|tokenizer)\.json$|^chat_template\./.test(name))
    .toSorted()
    .map((name) => {
      const { size, mtimeMs, ctimeMs } = statSync(join(folder, name));
      return [name, size, mtimeMs, ctimeMs];
    });
  return digest([stamps, conversionVersion]);
}

function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 12);
}
