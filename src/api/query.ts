import { z } from "zod";
import { Problem } from "../core/problem.ts";

/**
 * Gives query text the types that a schema wants. A list repeats its name and an object's fields take a dot
 * (`length_penalty.start=2000`), because OpenRLHF splits its URL on commas.
 */
export function readQuery(query: Record<string, string[]>, schema: z.ZodObject): Record<string, unknown> {
  const fields = new Map<string, unknown>();
  for (const [key, texts] of Object.entries(query)) {
    const [name = "", ...rest] = key.split(".");
    const wanted = innermost(Object.hasOwn(schema.shape, name) ? schema.shape[name] : undefined);
    const values = texts.map((text) =>
      wanted instanceof z.ZodString || wanted instanceof z.ZodEnum ? text : typed(text),
    );
    const isList = wanted instanceof z.ZodArray;
    if (values.length > 1 && !isList) throw new Problem("invalid_request", `${key}: is given twice.`, [key]);
    const value = isList ? values : values[0];
    fields.set(name, rest.length > 0 ? { ...(fields.get(name) as object), [rest.join(".")]: value } : value);
  }
  return Object.fromEntries(fields);
}

function innermost(schema: unknown): unknown {
  return schema instanceof z.ZodOptional || schema instanceof z.ZodDefault ? innermost(schema.unwrap()) : schema;
}

function typed(text: string): unknown {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  return text.trim() === "" || Number.isNaN(Number(text)) ? text : Number(text);
}
