import { InvalidArgumentError } from "commander";
import { isRecord } from "../../core/validate.ts";

export function numberArgument(text: string): number {
  const value = Number(text);
  if (text.trim() === "" || !Number.isFinite(value) || value < 0)
    throw new InvalidArgumentError("Give a number, 0 or more.");
  return value;
}

export function countArgument(text: string): number {
  const value = numberArgument(text);
  if (!Number.isInteger(value) || value < 1) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return value;
}

export function listArgument(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((each) => each.trim())];
}

export function objectArgument(text: string): Record<string, unknown> {
  try {
    const value = JSON.parse(text);
    if (isRecord(value)) return value;
  } catch {}
  throw new InvalidArgumentError(`Give a JSON object, such as '{"draws": 3}'.`);
}
