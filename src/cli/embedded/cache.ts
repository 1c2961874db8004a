import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { parseGgufShardFilename } from "@huggingface/gguf";
import { check, lock } from "proper-lockfile";
import { convert, readCheckpoint } from "./convert.ts";
import { download, downloadPath } from "./download.ts";
import { fileNamesIn, localFile } from "./files.ts";
import { type HubFile, HubRefusal, listRepository } from "./hub.ts";
import {
  convertedName,
  defaultQuantisation,
  type FolderSource,
  fingerprintOf,
  type HubSource,
  modelsFolder,
  readQuantisation,
} from "./source.ts";

/** Gives the model's GGUF file, after downloading and converting it if the cache does not have it. */
export async function cachedModel(source: HubSource | FolderSource): Promise<string> {
  if (!existsSync(source.cached)) await locked(source.cached, () => make(source));
  // llama.cpp finds a model's other shards from its first.
  const [first] = readdirSync(source.cached)
    .filter((name) => name.endsWith(".gguf"))
    .toSorted();
  if (!first) throw new Error(`Its file is gone from ${source.cached}. Delete that folder to get it again.`);
  return join(source.cached, first);
}

/** Gives the hub's reason if it will not serve this GGUF. A gated repository is listed, so a file is tried too. */
export async function refusalOf({ repository, variant }: HubSource): Promise<string | undefined> {
  try {
    const [first] = ggufFiles(await listRepository(repository), variant);
    await first?.read(0, 1);
    return first ? undefined : "The hub does not have it.";
  } catch (error) {
    // Any other failure would meet a second choice too, and is reported when the model is loaded.
    return error instanceof HubRefusal ? error.message : undefined;
  }
}

async function locked(path: string, work: () => Promise<void>): Promise<void> {
  mkdirSync(modelsFolder, { recursive: true });
  if (await check(path, { realpath: false })) console.error("Waiting for another process that is getting this model.");
  // A day of waiting, in all. The lock of a process that was killed lapses in 10 s.
  const release = await lock(path, { realpath: false, retries: { retries: 86_400, factor: 1 } });
  try {
    if (!existsSync(path)) await work();
  } finally {
    await release();
  }
}

/** Works in a folder beside the model's own, which one rename then makes it. */
async function make(source: HubSource | FolderSource): Promise<void> {
  const [draft, downloads] = [`${source.cached}.draft`, `${source.cached}.downloads`];
  const dropDraft = () => rmSync(draft, { recursive: true, force: true });
  process.once("exit", dropDraft);
  try {
    dropDraft();
    mkdirSync(draft);
    await (source.kind === "hub" ? fromHub(source, draft, downloads) : fromFolder(source, draft));
    renameSync(draft, source.cached);
  } catch (error) {
    dropDraft();
    if (!(error instanceof HubRefusal)) throw error;
    throw new Error(`${error.message} Check the name, and set HF_TOKEN if it is private or gated.`);
  } finally {
    process.off("exit", dropDraft);
  }
  rmSync(downloads, { recursive: true, force: true });
  if (source.kind === "folder") await dropOlderConversions(source);
}

async function fromFolder({ folder, quantisation, fingerprint }: FolderSource, draft: string): Promise<void> {
  const files = new Map(fileNamesIn(folder).map((name) => [name, localFile(join(folder, name))]));
  await convert(await readCheckpoint(files), files, quantisation, join(draft, convertedName));
  if (fingerprintOf(folder) !== fingerprint) throw new Error("The folder has changed since the start. Start again.");
}

async function fromHub({ repository, variant }: HubSource, draft: string, downloads: string): Promise<void> {
  const listed = await listRepository(repository);
  const hasConfig = listed.has("config.json") || listed.has("adapter_config.json");
  const hasSafetensors = hasConfig && [...listed.keys()].some((path) => path.endsWith(".safetensors"));
  const ready = variant || !hasSafetensors ? ggufFiles(listed, variant) : [];
  if (ready.length > 0) {
    // So that a gated file is reported as refused, not as cut.
    await ready[0]?.read(0, 1);
    await download(repository.name, ready, downloads);
    for (const file of ready) renameSync(downloadPath(downloads, file), join(draft, basename(file.path)));
    return;
  }
  if (!hasSafetensors) throw new Error(`It has neither safetensors nor a GGUF for ${variant ?? usualGguf}.`);

  const quantisation = readQuantisation(variant ?? defaultQuantisation);
  const checkpoint = await readCheckpoint(listed);
  const weights = [...listed.values()].filter(({ path }) =>
    checkpoint.tensors.some(({ stored }) => stored.file === path),
  );
  await download(repository.name, weights, downloads);
  const files = new Map(weights.map((file) => [file.path, localFile(downloadPath(downloads, file))]));
  await convert(checkpoint, files, quantisation, join(draft, convertedName));
}

const usualGguf = "Q4_K_M";

/** The GGUF with that path or quantisation, or all its shards. */
function ggufFiles(listed: Map<string, HubFile>, variant = usualGguf): HubFile[] {
  const stemOf = (path: string) => parseGgufShardFilename(path)?.prefix ?? path.replace(/\.gguf$/, "");
  // A vision model's projector is a GGUF too.
  const all = [...listed.values()].filter(({ path }) => path.endsWith(".gguf") && !path.includes("mmproj"));
  const [chosen] = all
    .filter(({ path }) => path === variant || stemOf(path).toUpperCase().split(/[-./]/).at(-1) === variant)
    .toSorted((a, b) => a.path.length - b.path.length);
  return all.filter(({ path }) => chosen && stemOf(path) === stemOf(chosen.path));
}

/** A checkpoint that is saved over again and again would otherwise fill the disk. */
async function dropOlderConversions({ cached, fingerprint }: FolderSource): Promise<void> {
  const stem = basename(cached).slice(0, -fingerprint.length);
  const older = readdirSync(modelsFolder).filter(
    (name) => name.startsWith(stem) && name.length === basename(cached).length && !name.endsWith(fingerprint),
  );
  // Windows keeps a file that another process has loaded.
  await Promise.allSettled(older.map((name) => rm(join(modelsFolder, name), { recursive: true })));
}
