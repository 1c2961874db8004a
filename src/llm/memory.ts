import type { Model } from "./models.ts";

/** What calls to one model have shown. None of it is part of a verdict's key. */
interface Memory {
  hasAnswered: boolean;
  /** The largest output cap that a reply has needed. */
  workingCap: number;
}

const memories = new WeakMap<Model, Memory>();

export function memoryOf(model: Model): Memory {
  const memory = memories.get(model) ?? { hasAnswered: false, workingCap: 0 };
  memories.set(model, memory);
  return memory;
}
