/** How GGUF stores values. The quantised types take 32 at a time, and store a 16-bit scale and then small integers. */
export const encodings = {
  F32: { blockLength: 1, blockBytes: 4, encode: toF32 },
  Q8_0: { blockLength: 32, blockBytes: 34, encode: toQ8 },
  Q4_0: { blockLength: 32, blockBytes: 18, encode: toQ4 },
};

export type Encoding = keyof typeof encodings;
export const quantisations = ["Q8_0", "Q4_0"] as const;
export type Quantisation = (typeof quantisations)[number];

const notFinite = () => new RangeError("it holds a value that is infinite, NaN or too large");

function toF32(values: Float32Array): Uint8Array {
  if (!values.every(Number.isFinite)) throw notFinite();
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

function toQ8(values: Float32Array): Uint8Array {
  const bytes = new Uint8Array((values.length / 32) * 34);
  for (let from = 0, to = 0; from < values.length; from += 32, to += 34) {
    const inverse = putScale(bytes, to, extremeOf(values, from) / 127);
    // The offset makes truncation round, which is several times faster than Math.round.
    for (let at = 0; at < 32; at++) bytes[to + 2 + at] = (((values[from + at] as number) * inverse + 256.5) | 0) - 256;
  }
  return bytes;
}

function toQ4(values: Float32Array): Uint8Array {
  const bytes = new Uint8Array((values.length / 32) * 18);
  for (let from = 0, to = 0; from < values.length; from += 32, to += 18) {
    // The levels run from -8 to 7, so the extreme value takes the longer side.
    const inverse = putScale(bytes, to, extremeOf(values, from) / -8);
    for (let at = 0; at < 16; at++) {
      const low = ((values[from + at] as number) * inverse + 8.5) | 0;
      const high = ((values[from + at + 16] as number) * inverse + 8.5) | 0;
      bytes[to + 2 + at] = Math.min(15, low) | (Math.min(15, high) << 4);
    }
  }
  return bytes;
}

/** The block's value that is furthest from 0, or NaN if it has one. */
function extremeOf(values: Float32Array, from: number): number {
  let extreme = 0;
  let furthest = 0;
  let sum = 0;
  for (let at = from; at < from + 32; at++) {
    const value = values[at] as number;
    sum += value;
    if (Math.abs(value) > furthest) {
      furthest = Math.abs(value);
      extreme = value;
    }
  }
  return Number.isNaN(sum) ? sum : extreme;
}

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

/** Writes the scale as a 16-bit float, which Node 20 does not have, and gives its inverse. */
function putScale(bytes: Uint8Array, at: number, scale: number): number {
  const size = Math.abs(scale);
  if (!(size <= 65504)) throw notFinite();
  single[0] = size;
  // A normal number loses 13 bits of its fraction, and its exponent's bias falls from 127 to 15.
  const bits = size < 2 ** -14 ? Math.round(size * 2 ** 24) : (((singleBits[0] as number) + 4096) >> 13) - (112 << 10);
  bytes[at] = bits;
  bytes[at + 1] = (bits >> 8) | (scale < 0 ? 128 : 0);
  return scale === 0 ? 0 : 1 / scale;
}
