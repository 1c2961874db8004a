import { fileWriter, ParquetWriter } from "hyparquet-writer";
import type { Row } from "../../core/sets/set.ts";
import { isTextOnly } from "../../core/transcript/conversation.ts";

type SchemaElement = ConstructorParameters<typeof ParquetWriter>[0]["schema"][number];

const text = (name: string): SchemaElement => ({
  name,
  type: "BYTE_ARRAY",
  converted_type: "UTF8",
  repetition_type: "OPTIONAL",
});
const group = (name: string, num_children: number): SchemaElement => ({
  name,
  num_children,
  repetition_type: "OPTIONAL",
});
const list = (name: string): SchemaElement[] => [
  { ...group(name, 1), converted_type: "LIST" },
  { name: "list", num_children: 1, repetition_type: "REPEATED" },
];

interface Column {
  schema: SchemaElement[];
  of(row: Row, index: number): unknown;
}

function textColumn(name: string, of: (row: Row) => string | undefined): Column {
  return { schema: [text(name)], of };
}

function textOnlyPrompt({ prompt }: Row, index: number): Row["prompt"] {
  if (prompt.every(isTextOnly)) return prompt;
  throw new Error(
    `Row ${index + 1} has images or tool calls in its prompt, which this layout cannot hold. Export JSONL.`,
  );
}

/** TRL reads `prompt` and `rubric`; verl reads `prompt` and the last three. A rubric is JSON text, which Arrow leaves alone. */
const columns: Column[] = [
  { schema: [...list("prompt"), group("element", 2), text("role"), text("content")], of: textOnlyPrompt },
  textColumn("rubric", ({ rubric }) => JSON.stringify(rubric)),
  ...(["reference", "id", "rubric_id"] as const).map((name) => textColumn(name, (row) => row[name])),
  { schema: [...list("tags"), text("element")], of: ({ tags }) => tags ?? [] },
  ...(["origin", "compilation_origin"] as const).map((name) => textColumn(name, (row) => JSON.stringify(row[name]))),
  textColumn("data_source", () => "rubricate"),
  {
    schema: [group("reward_model", 2), text("style"), text("ground_truth")],
    // verl does not pass the prompt to a reward function, so it rides with the rubric.
    of: ({ prompt, rubric }) => ({ style: "rubric", ground_truth: rubric ? JSON.stringify({ prompt, rubric }) : null }),
  },
  {
    schema: [group("extra_info", 1), { name: "index", type: "INT32", repetition_type: "OPTIONAL" }],
    of: (_, index) => ({ index }),
  },
];

export async function writeParquet(file: string, pages: AsyncIterable<Row[]>): Promise<void> {
  const schema: SchemaElement[] = [
    { name: "root", num_children: columns.length },
    ...columns.flatMap((column) => column.schema),
  ];
  const writer = new ParquetWriter({ writer: fileWriter(file), schema, statistics: false });
  let written = 0;
  for await (const rows of pages) {
    const columnData = columns.map(({ schema: [head], of }) => ({
      name: head?.name ?? "",
      data: rows.map((row, index) => of(row, written + index) ?? null),
    }));
    await writer.write({ columnData, rowGroupSize: rows.length });
    written += rows.length;
  }
  await writer.finish();
}
