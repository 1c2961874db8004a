import { downloadFile, HubApiError, listFiles } from "@huggingface/hub";
import type { ModelFile } from "./files.ts";

export interface Repository {
  name: string;
  revision: string;
}

export interface HubFile extends ModelFile {
  path: string;
  /** Changes with the content. */
  id: string;
  /** The hub states it for large files. */
  sha256?: string;
  streamFrom(start: number): AsyncIterable<Uint8Array>;
}

/** The hub is up and will not give this model, so asking again is of no use. */
export class HubRefusal extends Error {}

const refusals = [401, 403, 404, 410, 451];

export async function listRepository({ name, revision }: Repository): Promise<Map<string, HubFile>> {
  const hubUrl = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const access = {
    repo: { type: "model" as const, name },
    revision,
    hubUrl,
    accessToken: process.env.HF_TOKEN?.trim(),
  };

  async function asking<T>(request: () => Promise<T>): Promise<T> {
    try {
      return await request();
    } catch (error) {
      if (error instanceof HubApiError && refusals.includes(error.statusCode))
        throw new HubRefusal(`The hub refused it, with status ${error.statusCode}.`);
      if (error instanceof HubApiError) throw new Error(`The hub answered with status ${error.statusCode}.`);
      const cause = (error as Error).cause as NodeJS.ErrnoException | undefined;
      throw cause ? new Error(`${new URL(hubUrl).host} could not be reached (${cause.code ?? cause.message}).`) : error;
    }
  }

  const files = new Map<string, HubFile>();
  await asking(async () => {
    for await (const { type, path, size, oid, lfs } of listFiles({ ...access, recursive: true })) {
      if (type !== "file") continue;
      const id = lfs?.oid ?? String(oid);
      const url = `${hubUrl}/${name}/resolve/${[revision, ...path.split("/")].map(encodeURIComponent).join("/")}`;
      // Without `downloadInfo` the library asks again for each file, and insists on an ETag that mirrors may not send.
      const blob = (await downloadFile({ ...access, path, downloadInfo: { size, etag: id, url } })) as Blob;
      files.set(path, {
        path,
        size,
        id,
        sha256: lfs?.oid,
        read: (start, end) => asking(async () => new Uint8Array(await blob.slice(start, end).arrayBuffer())),
        streamFrom: (start) => blob.slice(start).stream(),
      });
    }
  });
  return files;
}
