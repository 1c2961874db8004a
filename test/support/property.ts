import fc from "fast-check";

export const seeded = { seed: 20270102, numRuns: 200 };

export function holdsFor(...parts) {
  const assertion = parts.pop();
  fc.assert(
    fc.property(...parts, (...values) => void assertion(...values)),
    seeded,
  );
}
