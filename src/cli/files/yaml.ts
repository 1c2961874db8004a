import { parseDocument } from "yaml";
import { entriesOfDocument } from "./document.ts";
import type { Entry } from "./entry.ts";
import { readLines } from "./text.ts";

const anchor = /(?:^\s*(?:- +)*|[:[,] *)&[\w-]+(?:\s|$)/;

/**
 * The library reads whole documents, so each item of a top-level list is handed to it alone. After an anchor the rest
 * of the document stays together, since later items may refer to it.
 */
export async function* readYaml(file: string): AsyncGenerator<Entry> {
  let lines: string[] = [];
  let start = 1;
  let mode: "unknown" | "list" | "whole" = "unknown";
  function* flush(next: number) {
    if (mode !== "unknown") yield* parse(lines.join("\n"), start);
    lines = [];
    start = next;
  }

  let number = 0;
  for await (const line of readLines(file)) {
    number += 1;
    const opensItem = /^-(\s|$)/.test(line);
    if (/^---(\s|$)/.test(line)) {
      yield* flush(number);
      mode = /^---\s*(#|$)/.test(line) ? "unknown" : "whole";
    } else if (opensItem && mode !== "whole") {
      yield* flush(number);
      mode = "list";
    } else if (mode === "unknown" && /^\s*[^\s#%]/.test(line)) mode = "whole";
    if (mode === "list" && anchor.test(line)) mode = "whole";
    lines.push(line);
  }
  yield* flush(number);
}

function parse(text: string, start: number): Entry[] {
  const document = parseDocument(`${text}\n`, { merge: true });
  const [error] = document.errors;
  if (!error) return entriesOfDocument(document.toJS({ maxAliasCount: 10_000 }), `line ${start}`);
  const line = start - 1 + (error.linePos?.[0].line ?? 1);
  return [
    { place: `line ${line}`, value: undefined, error: `It is not YAML: ${error.message.replace(/ at line .*/s, "")}.` },
  ];
}
