import { hash, randomBytes } from "node:crypto";

/** 128 bits of SHA-256 over a value's JSON, in hex. Key order matters, so callers build values in a fixed order. */
export function hashOf(value: unknown): string {
  return hash("sha256", JSON.stringify(value)).slice(0, 32);
}

/** A number in [0, 1) that depends on the value alone: seeded randomness with no generator to pass around. */
export function seededFraction(value: unknown): number {
  return Number.parseInt(hashOf(value).slice(0, 12), 16) / 2 ** 48;
}

/** An id for something that has no content to hash. It is not a secret. */
export function newId(prefix: string): string {
  return `${prefix}_${randomBytes(6).toString("hex")}`;
}

/** The same for any order of keys, and so is its hash. */
export function withSortedKeys(record: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(record).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}
