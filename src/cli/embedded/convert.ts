import { open, writeFile } from "node:fs/promises";
import { GGMLFileQuantizationType } from "@huggingface/gguf";
import { readNetwork, type Weight } from "./architectures.ts";
import { type Encoding, encodings, type Quantisation } from "./encodings.ts";
import { type ModelFile, type ModelFiles, readJson } from "./files.ts";
import { ggufBytes, type Metadata, whole } from "./gguf.ts";
import { type Advance, withProgress } from "./progress.ts";
import { listTensors, readValues, type StoredTensor } from "./safetensors.ts";
import { readTokenizer } from "./tokenizer.ts";

/** All that is known of a model without its weights' values. */
export interface Checkpoint {
  metadata: Metadata;
  tensors: (Weight & { stored: StoredTensor })[];
}

const valuesAtOnce = 2 ** 20;

/** Every refusal is made here, so that none comes after the download. */
export async function readCheckpoint(files: ModelFiles): Promise<Checkpoint> {
  // Transformers applies an adapter that lies beside whole weights, too.
  if (files.has("adapter_config.json"))
    throw new Error("LoRA and other adapters are not supported. Merge it into its base model first.");
  const { metadata, weights, vocabularySize } = readNetwork(await readJson(files, "config.json"));
  const tokenizer = await readTokenizer(files, vocabularySize);
  const stored = await listTensors(files);

  const expected = new Set(weights.map(({ source }) => source));
  // Old checkpoints saved RoPE's frequencies, which follow from the config.
  const extra = [...stored.keys()].find((name) => !expected.has(name) && !name.endsWith(".rotary_emb.inv_freq"));
  if (extra) throw new Error(`It has the tensor ${extra}, which is no part of its architecture.`);
  const tensors = weights.flatMap((weight) => {
    const found = stored.get(weight.source);
    if (!found && weight.isOptional) return [];
    if (!found) throw new Error(`It lacks the tensor ${weight.source}.`);
    if (String(found.shape) !== String(weight.shape))
      throw new Error(`Its ${weight.source} has shape [${found.shape}], where config.json implies [${weight.shape}].`);
    return { ...weight, stored: found };
  });
  return { metadata: { ...metadata, ...tokenizer }, tensors };
}

export async function convert(
  { metadata, tensors }: Checkpoint,
  files: ModelFiles,
  quantisation: Quantisation,
  path: string,
): Promise<void> {
  const total = tensors.reduce((sum, { stored }) => sum + stored.end - stored.start, 0);
  const general = {
    "general.file_type": whole(GGMLFileQuantizationType[quantisation]),
    "general.quantization_version": whole(2),
  };
  await withProgress(`Converting it to ${quantisation}, once`, total, async (advance) => {
    const converted = tensors.map((tensor) => {
      const encoding = encodingOf(tensor, quantisation);
      const file = files.get(tensor.stored.file) as ModelFile;
      return { ...tensor, encoding, chunks: () => chunksOf(tensor, file, encoding, advance) };
    });
    const handle = await open(path, "w");
    try {
      await writeFile(handle, ggufBytes({ ...metadata, ...general }, converted));
      await handle.sync();
    } finally {
      await handle.close();
    }
  });
}

function encodingOf({ name, shape: [, columns] }: Weight, quantisation: Quantisation): Encoding {
  if (!columns || columns % encodings[quantisation].blockLength !== 0) return "F32";
  // Error in the vocabulary's rows goes straight into the choice of token.
  return name.startsWith("blk.") ? quantisation : "Q8_0";
}

async function* chunksOf(
  { source, shape, rotaryRows, stored }: Checkpoint["tensors"][number],
  file: ModelFile,
  encoding: Encoding,
  advance: Advance,
): AsyncGenerator<Uint8Array> {
  const [rows = 0, columns = 1] = shape;
  const step = rotaryRows ?? Math.ceil(valuesAtOnce / columns);
  for (let row = 0; row < rows; row += step) {
    const count = Math.min(step, rows - row);
    const values = await readValues(file, stored, row * columns, count * columns);
    try {
      yield encodings[encoding].encode(rotaryRows ? interleaved(values, columns) : values);
    } catch (error) {
      throw new Error(`Its ${source} cannot be converted: ${(error as Error).message}.`);
    }
    advance(((stored.end - stored.start) / rows) * count);
  }
}

/** In a head, Transformers rotates row i with row i + half, and llama.cpp rotates neighbours. */
function interleaved(head: Float32Array, columns: number): Float32Array {
  const result = new Float32Array(head.length);
  const half = head.length / 2;
  for (let start = 0; start < half; start += columns) {
    result.set(head.subarray(start, start + columns), 2 * start);
    result.set(head.subarray(half + start, half + start + columns), 2 * start + columns);
  }
  return result;
}
