import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { readDataset } from "../../src/cli/files/read-dataset.ts";
import { exportFormats, writeDataset } from "../../src/cli/files/write-dataset.ts";
import { readRow } from "../../src/core/rubric/read-row.ts";
import { rowOf } from "../../src/core/sets/set.ts";
import { seeded } from "../support/property.ts";

const folder = mkdtempSync(join(tmpdir(), "rubricate-test-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function read(name, content, columns = {}) {
  if (content !== undefined) writeFileSync(join(folder, name), content);
  const readings = [];
  for await (const { place, item, error } of readDataset(join(folder, name), { columns, ignored: [] }))
    readings.push(item ? rowOf(item) : `${place}: ${error}`);
  return readings;
}

const normal = (row) => rowOf(readRow(row, []));
const rows = [
  {
    prompt: "Why, café?",
    rubric: [
      { criterion: "Explains", weight: 2.5 },
      { criterion: "Guesses", weight: -1 },
    ],
  },
  { prompt: "How?", rubric: [{ criterion: "Shows", weight: 1 }] },
];
const clean = rows.map(normal);
const lines = rows.map((row) => JSON.stringify(row));

describe("a file as people save it reads as a clean one", () => {
  it.each([
    ["a.csv", 'prompt,criterion,weight\n"Why, café?",Explains,2.5\n"Why, café?",Guesses,-1\nHow?,Shows,1'],
    [
      "excel.csv",
      "\uFEFFOur rubrics;;\r\n;;\r\n Question ;CRITERION;Points\r\nWhy, café?;Explains;2,5\r\n;Guesses;-1\r\n;;\r\nHow?;Shows;1\r\n",
    ],
    [
      "sorted.tsv",
      "prompt\tcriteria\tweight\nWhy, café?\tExplains\t2.5\nHow?\tShows\t1\nWhy, café?\tGuesses\t-1\n",
      true,
    ],
    [
      "numbered.csv",
      'item,prompt,text,weight\n1, "Why, café?",Explains,2.5\n2, "Why, café?",Guesses,-1\nitem,prompt,text,weight\n3,How?,Shows,1\n',
    ],
    [
      "totals.csv",
      'prompt,criterion,weight\n"Why, café?",Explains,2.5\n,Guesses,-1\n,Subtotal,1.5\nHow?,Shows,1\nHow?,Total:,1\nTOTAL,,2.5\n',
    ],
    [
      "wide.csv",
      `prompt,rubric\n${rows.map((row) => `"${row.prompt}","${JSON.stringify(row.rubric).replaceAll('"', '""')}"`).join("\n")}`,
    ],
    ["a.jsonl", `\uFEFF${lines.join("\r\n\r\n")}`],
    ["a.json", JSON.stringify(rows, null, 2)],
    ["lines.json", lines.join("\n")],
    ["wrapped.json", JSON.stringify({ version: 1, data: rows })],
    [
      "a.yaml",
      `# Ours\n---\n- prompt: Why, café?\n  rubric:\n  - {criterion: Explains, weight: "2.5"}\n  - criterion: |\n      Guesses\n    weight: -1\n- ${lines[1]}\n`,
    ],
    ["documents.yml", lines.join("\n---\n")],
  ])("%s", async (name, content, reordered) =>
    expect(await read(name, content)).toEqual(reordered ? clean.toReversed() : clean),
  );

  it("with flags for unusual columns", async () => {
    const nested = rows
      .map(({ prompt, rubric }) => JSON.stringify({ Task: prompt, meta: { marks: rubric } }))
      .join("\n");
    expect(await read("odd.jsonl", nested, { prompt: "task", rubric: "meta.marks" })).toEqual(clean);
    expect(
      await read("odd.csv", "Frage;Punkt;Wert\nHow?;Shows;1", { prompt: "Frage", criterion: "Punkt", weight: "Wert" }),
    ).toEqual([clean[1]]);
    await expect(read("odd.jsonl", nested, { prompt: "tusk" })).rejects.toThrow("--prompt-column");
  });

  it("with one copy of a prompt autocorrected", async () => {
    expect(await read("curly.csv", "prompt,criterion\nIt's  hot?,Explains\nIt’s hot?,Shows")).toMatchObject([
      { rubric: { criteria: { length: 2 } } },
    ]);
  });

  it("with decomposed accents and stray spaces, by its ids", async () => {
    const [row] = await read("nfd.jsonl", lines[0].normalize("NFD").replace("Why", " Why"));
    expect(row.rubric_id).toBe(clean[0].rubric_id);
  });

  it("with YAML anchors across items", async () => {
    const [first, second] = await read(
      "anchors.yaml",
      "- prompt: A\n  rubric: &shared\n  - Explains\n- prompt: B\n  rubric: *shared\n",
    );
    expect(second.rubric).toEqual(first.rubric);
  });

  it.each([
    ["q.txt", "Why?\r\n\r\nHow?"],
    ["q.csv", "Question\nWhy?\nHow?\n"],
    ["q.json", '["Why?","How?"]'],
    ["q.yaml", "questions:\n- Why?\n- How?"],
  ])("as the question list %s", async (name, content) =>
    expect(await read(name, content)).toEqual(["Why?", "How?"].map(normal)),
  );

  it.each([
    ["one.yaml", "- requirement: Shows\n  weight: 1"],
    ["one.json", '{"criteria":["Shows"]}'],
  ])("as the rubric for any prompt %s", async (name, content) => {
    expect(await read(name, content)).toMatchObject([{ prompt: [], rubric: clean[1].rubric }]);
  });
});

describe("a bad row is named, spoils only its own rubric, and is never half read", () => {
  const sheet = (row) => `prompt,criterion,weight\nWhy?,Explains,2\n${row}\nHow?,Shows,1\n`;
  it.each([
    ["bad.csv", sheet("Why?,Guesses,heavy"), /^row 3: The weight "heavy"/],
    ["bad.csv", sheet("Why?,Guesses,"), /^row 3: This criterion has no weight/],
    ["bad.csv", sheet("Why?,,3"), /^row 3: .*is empty/],
    ["bad.csv", sheet("Why?,Guesses,2,5"), /^row 3: It has more cells/],
    ["bad.jsonl", `{"prompt":"Why?","rubric":[\n${lines[1]}`, /^line 1: It is not JSON/],
    ["bad.jsonl", `{"rubric":["Explains"]}\n${lines[1]}`, /^line 1: No prompt/],
    ["bad.yaml", `- prompt: Why?\n  rubric: Says: this\n- ${lines[1]}`, /^line 2: It is not YAML/],
  ])("%s %j", async (name, content, cause) =>
    expect(await read(name, content)).toEqual([expect.stringMatching(cause), clean[1]]),
  );

  it("does not merge the rubrics of prompts in a column that it does not know", async () => {
    expect(await read("task.csv", "task,criterion\nWhy?,Explains\nHow?,Shows")).toEqual([
      expect.stringContaining("--prompt-column"),
    ]);
  });

  it.each([
    ["x.csv", 'prompt,criterion,weight\nQ1,"Aspirin,-6\nQ2,"Lima",3\n', "from row 2"],
    ["x.csv", "a,b\n1,2", "no header"],
    ["x.csv", 'prompt,criterion\n"Why?,Explains\n', "not valid CSV"],
    ["x.csv", Buffer.from("prompt\ncaf\xe9", "latin1"), "not UTF-8"],
    ["x.json", `[${lines[0]},{"prompt"`, "not valid JSON, in item 2"],
    ["x.parquet", "PAR1 and then nothing more", "not a whole Parquet file"],
    ["x.xlsx", "", "Save it as CSV"],
  ])("refuses %s whole: %j", (name, content, cause) => expect(read(name, content)).rejects.toThrow(cause));

  it("refuses a column that could change a criterion, and passes over remarks", async () => {
    const sheet = "prompt,criterion,colour,Pass Criteria,flip\nA?,Lies,red,NO,\nB?,Lies,,,x\nHow?,Shows,red,YES,\n";
    expect(await read("columns.csv", sheet)).toEqual([
      expect.stringContaining('"pass_criteria": "NO" is not supported'),
      expect.stringMatching(/^row 3: "flip"/),
      clean[1],
    ]);
  });

  it("rejects a wrapped list's first row alone, for a misspelt field", async () => {
    const data = [{ ...rows[0], dimension: [] }, rows[1]];
    expect(await read("misspelt.json", JSON.stringify({ data }))).toEqual([
      expect.stringContaining('Did you mean "dimensions"'),
      clean[1],
    ]);
  });
});

describe("an export", () => {
  const piece = fc.constantFrom(
    "=",
    "'",
    "-",
    "+",
    "@",
    '"',
    ",",
    ";",
    "\n",
    "\r\n",
    "\r",
    "\t",
    " ",
    "[",
    '{"',
    "好",
    "\u2028",
    "prompt",
    "1",
  );
  const text = fc
    .array(piece, { maxLength: 4 })
    .chain((parts) => fc.constantFrom(`${parts.join("")}x`, `x${parts.join("")}`));
  const criterion = fc.oneof(
    fc.record(
      {
        text,
        weight: fc.constantFrom(1, -2.5, 1e-7, 1000),
        title: text,
        tags: fc.array(text),
        veto: fc.boolean(),
        category: fc.constantFrom("optional", "pitfall"),
      },
      { requiredKeys: ["text", "weight"] },
    ),
    fc.record({ text, weight: fc.constant(1), rule: fc.record({ type: fc.constant("contains"), value: text }) }),
    fc.record({
      text,
      weight: fc.constant(-1),
      rule: fc.record({ type: fc.constant("tool_call"), arguments: fc.record({ b: text, a: fc.nat() }) }),
    }),
    fc.record({
      text,
      weight: fc.constant(1),
      scale: fc.record({ min: fc.constant(1), max: fc.constant(5), levels: fc.array(text) }),
    }),
  );
  const rubric = fc
    .tuple(fc.array(criterion, { minLength: 1, maxLength: 4 }), fc.option(text))
    .map(([criteria, prose]) => ({
      criteria,
      dimensions:
        prose &&
        criteria
          .map((_, index) => ({ name: prose, description: prose, failure_clause: prose, criteria: [index] }))
          .reverse(),
    }));
  const prompt = fc.oneof(
    text,
    fc.array(fc.record({ role: fc.constantFrom("system", "user"), content: text }), { minLength: 1, maxLength: 2 }),
  );
  const set = fc.array(
    fc.record(
      { prompt, rubric, id: fc.constant("q1"), reference: fc.constant("=1+1"), tags: fc.array(text) },
      { requiredKeys: ["prompt"] },
    ),
    { minLength: 1, maxLength: 4 },
  );

  async function write(format, given) {
    const exported = [...given, given[0]].map(normal);
    await writeDataset(join(folder, `out.${format}`), format, [exported.slice(0, 1), exported.slice(1)]);
    return exported;
  }

  it.each(exportFormats)("to %s imports back whole, with the same ids", async (format) => {
    const property = fc.asyncProperty(set, async (given) => {
      const exported = await write(format, given);
      expect(await read(`out.${format}`)).toEqual(exported);
    });
    await fc.assert(property, { ...seeded, numRuns: 100 });
  });

  const compiled = {
    prompt: "Dose?",
    criteria: ["Gives 50 mg", "Asks the age", "Is kind"],
    dimensions: [
      { description: "Gives fifty.", criteria: [0] },
      { description: "Asks kindly.", criteria: [1, 2] },
    ],
    compilation_origin: { generator: "writer" },
  };

  it.each(exportFormats)("to %s keeps a prompt's images and calls, or says that it cannot", async (format) => {
    const prompt = [
      { role: "user", content: [{ type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } }] },
      { role: "assistant", tool_calls: [{ id: "a", name: "zoom", arguments: { by: 2 } }] },
      { role: "tool", tool_call_id: "a", content: "Done." },
    ];
    const writing = write(format, [{ prompt, rubric: ["Is right"] }]);
    if (format === "parquet") await expect(writing).rejects.toThrow("Export JSONL");
    else expect(await writing).toEqual(await read(`out.${format}`));
  });

  it.each(exportFormats)("to %s keeps dimensions only while their criteria stand", async (format) => {
    const [row] = await write(format, [compiled]);
    expect((await read(`out.${format}`))[0]).toEqual(row);
    row.rubric.criteria[0].text = "Gives 5 mg";
    await writeDataset(join(folder, `out.${format}`), format, [[row]]);
    expect(await read(`out.${format}`)).toEqual([normal({ prompt: "Dose?", rubric: row.rubric.criteria })]);
  });

  it("to CSV loses its dimensions when rows are removed or sorted, and is refused if a person may have edited them", async () => {
    await writeDataset(join(folder, "out.csv"), "csv", [[normal(compiled)]]);
    const [head, a, b, c] = readFileSync(join(folder, "out.csv"), "utf8").split("\r\n");
    const edited = async (...lines) => (await read("edited.csv", [head, ...lines].join("\n")))[0];
    expect(await edited(a, c)).toEqual(normal({ prompt: "Dose?", rubric: ["Gives 50 mg", "Is kind"] }));
    expect(await edited(c, b, a)).toEqual(normal({ prompt: "Dose?", rubric: compiled.criteria.toReversed() }));
    expect(await edited(a.replace("50", "5").replace("fifty", "five"), b, c)).toContain("To keep them");
    const unmarked = [a.replace("50", "5"), b, c].map((line) => line.replace(/"(cp|cr)_[^"]+"/g, ""));
    expect(await edited(...unmarked)).toContain("remove the id rb_");
  });

  it("to CSV has no cell that a spreadsheet would run", async () => {
    const property = fc.asyncProperty(set, async (given) => {
      await write("csv", given);
      const cells = parse(readFileSync(join(folder, "out.csv")), { bom: true }).flat();
      expect(cells.filter((cell) => /^\s*[=+\-@]|^[\t\r]/.test(cell) && Number.isNaN(Number(cell)))).toEqual([]);
    });
    await fc.assert(property, { ...seeded, numRuns: 50 });
  });
});
