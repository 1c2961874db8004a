import { parseSafetensorsMetadata, SAFETENSORS_FILE, SAFETENSORS_INDEX_FILE } from "@huggingface/hub";
import { type ModelFile, type ModelFiles, readJson } from "./files.ts";

const bytesPerValue = { BF16: 2, F16: 2, F32: 4 };

export interface StoredTensor {
  file: string;
  dtype: keyof typeof bytesPerValue;
  shape: number[];
  /** Where its values lie in the file. */
  start: number;
  end: number;
}

/** Reads only the files' headers, so on the hub it costs a few small requests. */
export async function listTensors(files: ModelFiles): Promise<Map<string, StoredTensor>> {
  const tensors = new Map<string, StoredTensor>();
  for (const path of await weightFiles(files)) {
    const file = files.get(path);
    if (!file) throw new Error(`Its ${SAFETENSORS_INDEX_FILE} names ${path}, which is missing.`);
    if (file.size < 8) throw new Error(`${path} is cut short.`);
    const parsed = await parseSafetensorsMetadata({
      repo: "any/model",
      path: SAFETENSORS_FILE,
      fetch: serving(file),
    }).catch((error: Error) => {
      throw new Error(error.message.replace(SAFETENSORS_FILE, path));
    });
    const { __metadata__, ...header } = (parsed as Extract<typeof parsed, { sharded: false }>).header;
    // Offsets count from the header's end, which the library does not give out.
    const dataStart = 8 + Number(Buffer.from(await file.read(0, 8)).readBigUInt64LE());
    for (const [name, { dtype, shape, data_offsets }] of Object.entries(header)) {
      if (!Object.hasOwn(bytesPerValue, dtype))
        throw new Error(`Quantised weights are not supported: ${name} is ${dtype}. Give BF16, F16 or F32 weights.`);
      const [start, end] = data_offsets.map((offset) => dataStart + offset) as [number, number];
      const tensor = { file: path, dtype, shape, start, end } as StoredTensor;
      if (end > file.size) throw new Error(`${path} is cut short.`);
      if (end - start !== shape.reduce((product, length) => product * length, bytesPerValue[tensor.dtype]))
        throw new Error(`In ${path}, the size of ${name} does not fit its shape.`);
      if (tensors.has(name)) throw new Error(`Two of its files hold ${name}.`);
      tensors.set(name, tensor);
    }
  }
  return tensors;
}

async function weightFiles(files: ModelFiles): Promise<string[]> {
  if (files.has(SAFETENSORS_FILE)) return [SAFETENSORS_FILE];
  if (!files.has(SAFETENSORS_INDEX_FILE))
    throw new Error(`It has neither ${SAFETENSORS_FILE} nor ${SAFETENSORS_INDEX_FILE}.`);
  const { weight_map = {} } = await readJson<{ weight_map?: object }>(files, SAFETENSORS_INDEX_FILE);
  return [...new Set<string>(Object.values(weight_map))];
}

/** The library's parser reads only through range requests, so this answers them from a file, wherever that is. */
function serving(file: ModelFile): typeof fetch {
  return async (_, init) => {
    const range = new Headers(init?.headers as Record<string, string>).get("range");
    const [first = 0, last = file.size - 1] = range?.match(/\d+/g)?.map(Number) ?? [];
    const headers = { etag: "any", "content-range": `bytes ${first}-${last}/${file.size}` };
    return new Response(await file.read(first, last + 1), { status: 206, headers });
  };
}

let halfValues: Float32Array | undefined;

function halfValue(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return Number.NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25));
}

/** Reads `count` values, from the one at `first`. */
export async function readValues(file: ModelFile, tensor: StoredTensor, first: number, count: number) {
  const width = bytesPerValue[tensor.dtype];
  const { buffer } = await file.read(tensor.start + first * width, tensor.start + (first + count) * width);
  if (tensor.dtype === "F32") return new Float32Array(buffer);
  const stored = new Uint16Array(buffer);
  const values = new Float32Array(count);
  if (tensor.dtype === "BF16") {
    const bits = new Uint32Array(values.buffer);
    for (let at = 0; at < count; at++) bits[at] = (stored[at] as number) << 16;
  } else {
    halfValues ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => halfValue(bits));
    for (let at = 0; at < count; at++) values[at] = halfValues[stored[at] as number] as number;
  }
  return values;
}
