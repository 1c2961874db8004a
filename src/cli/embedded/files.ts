import { readdirSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";

export interface ModelFile {
  size: number;
  read(start: number, end: number): Promise<Uint8Array>;
}

/** A model's files by path, in a folder or on the hub. */
export type ModelFiles = ReadonlyMap<string, ModelFile>;

export function fileNamesIn(folder: string): string[] {
  // Follows links, of which Hugging Face's own cache is made.
  return readdirSync(folder).filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile());
}

export function localFile(path: string): ModelFile {
  return {
    size: statSync(path).size,
    async read(start, end) {
      const handle = await open(path);
      try {
        const { buffer, bytesRead } = await handle.read(new Uint8Array(end - start), 0, end - start, start);
        if (bytesRead < buffer.length) throw new Error(`${path} is cut short.`);
        return buffer;
      } finally {
        await handle.close();
      }
    },
  };
}

export async function readText(files: ModelFiles, path: string): Promise<string | undefined> {
  const file = files.get(path);
  return file && new TextDecoder().decode(await file.read(0, file.size));
}

export async function readJson<T>(files: ModelFiles, path: string): Promise<T> {
  const text = await readText(files, path);
  if (text === undefined) throw new Error(`It has no ${path}.`);
  try {
    return JSON.parse(text) ?? {};
  } catch {
    throw new Error(`Its ${path} is not valid JSON.`);
  }
}
