import { GGMLQuantizationType, type GGUFTypedMetadata, GGUFValueType, serializeGgufMetadata } from "@huggingface/gguf";
import { type Encoding, encodings } from "./encodings.ts";

export type Metadata = Record<string, { type: GGUFValueType; subType?: GGUFValueType; value: unknown }>;

export const whole = (value: number) => ({ type: GGUFValueType.UINT32, value });
export const real = (value: number) => ({ type: GGUFValueType.FLOAT32, value });
export const flag = (value: boolean) => ({ type: GGUFValueType.BOOL, value });
export const text = (value: string) => ({ type: GGUFValueType.STRING, value });
export const texts = (value: string[]) => ({ type: GGUFValueType.ARRAY, subType: GGUFValueType.STRING, value });
export const integers = (value: number[]) => ({ type: GGUFValueType.ARRAY, subType: GGUFValueType.INT32, value });

export interface GgufTensor {
  name: string;
  /** Rows first, as PyTorch has it. */
  shape: number[];
  encoding: Encoding;
  chunks(): AsyncIterable<Uint8Array>;
}

const alignment = 32;
const paddingAfter = (length: number) => (alignment - (length % alignment)) % alignment;

function sizeOf({ shape, encoding }: GgufTensor): number {
  const { blockLength, blockBytes } = encodings[encoding];
  return (shape.reduce((product, length) => product * length) / blockLength) * blockBytes;
}

/** A whole GGUF file, a piece at a time. */
export async function* ggufBytes(metadata: Metadata, tensors: GgufTensor[]): AsyncGenerator<Uint8Array> {
  const counts = { version: whole(3), tensor_count: { type: GGUFValueType.UINT64, value: BigInt(tensors.length) } };
  // The library writes the metadata but not the table of tensors, which must follow it with no padding.
  const parts = [serializeGgufMetadata({ ...counts, ...metadata } as unknown as GGUFTypedMetadata, { alignment: 1 })];
  let offset = 0;
  for (const tensor of tensors) {
    parts.push(tableEntry(tensor, offset));
    offset += sizeOf(tensor) + paddingAfter(sizeOf(tensor));
  }
  const header = Buffer.concat(parts);
  yield header;
  yield new Uint8Array(paddingAfter(header.length));
  for (const tensor of tensors) {
    yield* tensor.chunks();
    yield new Uint8Array(paddingAfter(sizeOf(tensor)));
  }
}

function tableEntry({ name, shape, encoding }: GgufTensor, offset: number): Buffer {
  const entry = Buffer.alloc(24 + name.length + 8 * shape.length);
  let at = entry.writeBigUInt64LE(BigInt(name.length));
  at += entry.write(name, at, "ascii");
  at = entry.writeUInt32LE(shape.length, at);
  for (const length of shape.toReversed()) at = entry.writeBigUInt64LE(BigInt(length), at);
  at = entry.writeUInt32LE(GGMLQuantizationType[encoding], at);
  entry.writeBigUInt64LE(BigInt(offset), at);
  return entry;
}
