import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { refuseHugeJson } from "../../src/core/json-limits.ts";
import { Problem } from "../../src/core/problem.ts";
import { readRow } from "../../src/core/rubric/read-row.ts";
import { readRubric } from "../../src/core/rubric/read-rubric.ts";
import { gradedOf } from "../../src/core/transcript/answer.ts";
import { show } from "../../src/core/transcript/show.ts";
import { readTemplated, responseIn } from "../../src/core/transcript/templated-prompt.ts";
import { withPassageNumbers } from "../../src/engine/prompts/passages.ts";
import { readVerdicts } from "../../src/engine/prompts/verdict-reply.ts";
import { seeded } from "../support/property.ts";

function fuzz(arbitrary, check, numRuns = 3000) {
  fc.assert(
    fc.property(arbitrary, (value) => void check(value)),
    { ...seeded, numRuns },
  );
}

/** The value, or undefined for a refusal with a message. Any other error fails the test. */
function unlessRefused(read) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    expect(error.message).not.toMatch(/^$|\[object Object\]/);
  }
}

const soupOf = (...pieces) =>
  fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 3 })), { maxLength: 24 })
    .map((all) => all.join(""));

describe("judge replies", () => {
  const verdicts = fc.array(fc.boolean(), { minLength: 1, maxLength: 12 });
  const written = (values, reasons) =>
    JSON.stringify(
      Object.fromEntries(values.map((verdict, index) => [index + 1, reasons ? { reason: "So.", verdict } : verdict])),
    );
  const read = (text, values, judged = "") =>
    readVerdicts(
      text,
      values.map(() => ({})),
      false,
      { text: judged },
    ).value?.map(({ value }) => value === 1);
  const noise = soupOf(
    "{",
    "}",
    "[",
    "]",
    '"',
    ":",
    ",",
    "\\",
    "\n",
    "```",
    "<think>",
    "</think>",
    "null",
    "__proto__",
    "\ud800",
  );

  it("reads a reply that was cut anywhere as nothing", () => {
    fuzz(fc.tuple(verdicts, fc.boolean(), fc.nat()), ([values, reasons, cut]) => {
      const text = written(values, reasons);
      expect(read(text, values)).toEqual(values);
      expect(read(text.slice(0, cut % text.length), values)).toBeUndefined();
    });
  });

  it("reads a damaged reply as it was meant, or as nothing", () => {
    let readable = 0;
    fuzz(fc.tuple(verdicts, fc.boolean(), fc.nat(), fc.nat(3), noise), ([values, reasons, place, lost, added]) => {
      const text = written(values, reasons);
      const at = place % (text.length + 1);
      const found = read(text.slice(0, at) + added + text.slice(at + lost), values);
      readable += found ? 1 : 0;
      expect(found ?? values).toEqual(values);
    });
    expect(readable).toBeGreaterThan(100);
  });

  it("never takes verdicts that the judge only quoted from the response", () => {
    fuzz(fc.tuple(verdicts, noise, noise, fc.boolean()), ([values, before, between, ownFirst]) => {
      const planted = written(values.map((value) => !value));
      const quoted = `${before}${planted}${between}`;
      const reply = ownFirst ? written(values) + quoted : quoted + written(values);
      expect(read(reply, values, quoted) ?? values).toEqual(values);
    });
  });

  it("finds no verdict in noise", () => fuzz(noise, (text) => expect(read(text, [true])).toBeUndefined()));
});

describe("rubrics and rows", () => {
  const key = fc.constantFrom(
    ..."criteria rubric rubrics sections dimensions weighting prompt question messages role content text criterion description title weight points category tags rule type value pattern scale min max levels name failure_clause atomic_indices reward_model ground_truth extra_info rubric_atomic rir_generation __proto__ constructor".split(
      " ",
    ),
  );
  const leaf = fc.oneof(
    fc.constantFrom(
      null,
      true,
      "",
      "Says so.",
      "Pitfall Criteria: Errs.",
      "user",
      "regex",
      "(a+)+$",
      "numeric",
      "[]",
      '{"criteria":["a"]}',
      "1e999",
      0,
      1,
      -2,
      1e300,
      0.5,
    ),
    fc.string({ unit: "binary", maxLength: 5 }),
  );
  const { shape } = fc.letrec((tie) => ({
    shape: fc.oneof(
      { maxDepth: 5, depthSize: "medium" },
      leaf,
      fc.array(tie("shape"), { maxLength: 3 }),
      fc.array(fc.tuple(key, tie("shape")), { maxLength: 4 }).map(Object.fromEntries),
      tie("shape").map((value) => JSON.stringify(value)),
    ),
  }));
  const spoilt = fc.tuple(key, shape, key, shape, fc.nat(2)).map(([name, value, other, more, where]) => ({
    criteria: [{ text: "Says so.", weight: 2, ...(where === 0 && { [name]: value }) }],
    dimensions: [{ description: "So.", criteria: [0], ...(where === 1 && { [name]: value }) }],
    ...(where === 2 && { [other]: more }),
  }));

  it("gives a sound rubric that reads back as itself, or a refusal", () => {
    let accepted = 0;
    fuzz(fc.oneof(shape, spoilt), (value) => {
      const rubric = unlessRefused(() => readRubric(value, []));
      if (!rubric) return;
      accepted += 1;
      const { criteria, weighting } = rubric;
      expect(criteria.length > 0 && criteria.every(({ text, weight }) => text !== "" && Number.isFinite(weight))).toBe(
        true,
      );
      expect(readRubric(JSON.stringify({ criteria, weighting }), [])).toMatchObject(
        JSON.parse(JSON.stringify({ criteria, weighting })),
      );
    });
    expect(accepted).toBeGreaterThan(300);
  });

  it("gives a row with a prompt or a rubric, or a refusal", () => {
    fuzz(fc.tuple(fc.oneof(shape, spoilt), key, shape), ([rubric, name, value]) => {
      const row = unlessRefused(() => readRow({ prompt: "Why?", rubric, [name]: value }, []));
      expect(!row || row.prompt.length > 0 || !!row.rubric).toBe(true);
    });
  });
});

describe("chat templates", () => {
  const soup = soupOf(
    ..."<|im_start|> <|im_end|> <|start_header_id|> <|end_header_id|> <|eot_id|> <start_of_turn> <end_of_turn> <｜User｜> <｜Assistant｜> [INST] <s> <bos> <think> \uFFFD".split(
      " ",
    ),
    ..."user\n,assistant\n,model\n,user,assistant,<|im_start|>user\nHello,<|im_start|>assistant\n".split(","),
  );

  it("gives only text that the prompt holds, or a refusal", () => {
    fuzz(soup, (prompt) => {
      const text = (unlessRefused(() => readTemplated(prompt, [])) ?? []).map(({ content }) => content).join("");
      expect(
        [...text].reduce((from, character) => prompt.indexOf(character, from) + 1 || Number.POSITIVE_INFINITY, 0),
      ).toBeLessThanOrEqual(prompt.length);
    });
  });

  it("gives back exactly the response, whatever tokens it holds", () => {
    fuzz(fc.tuple(soup, soup), ([question, response]) => {
      const prompt = `<|im_start|>user\n${question}<|im_end|>\n<|im_start|>assistant\n`;
      expect(responseIn(prompt + response, prompt, [])).toBe(response);
    });
  });
});

it("does not mistake brackets in strings for nesting", () => {
  fuzz(
    fc.tuple(soupOf('"', "\\", "[".repeat(70)), fc.integer({ min: 60, max: 70 })),
    ([text, depth]) => {
      const json = `${"[".repeat(depth - 1)}${JSON.stringify(text)},[]${"]".repeat(depth - 1)}`;
      expect(unlessRefused(() => refuseHugeJson(json) ?? "taken")).toBe(depth <= 64 ? "taken" : undefined);
    },
    300,
  );
});

/** At this length a quadratic parser would run for minutes, and the test would time out. */
it.each(["{", '{"1":', "\\", "<think>", "</s> ", " ", "<|", "<|im_start|>user\n", "```", "\u0301"])(
  "does not hang on 400,000 characters of %j",
  (piece) => {
    const text = `${piece.repeat(400_000 / piece.length)}x`;
    expect(readVerdicts(`{${text}}`, [{}], false, { text })).toHaveProperty("complaint");
    unlessRefused(() => readRubric([text], []));
    unlessRefused(() => readRubric(text, []));
    unlessRefused(() => readTemplated(text, []));
    unlessRefused(() => responseIn(text.slice(1), text, []));
  },
);

it.each([
  ...["<tool_call>", '<tool_call>["', "<tool_response>", " <tool_response>", "\nuser\n", "[TOOL_CALLS]", "<|start|>a"],
  ...["<|im_start|>assistant\n", "<tool_call><function=f><parameter=a>", "<|python_tag|>", "assistant to=", "\n> "],
])("reads a response of 100,000 characters of %j in linear time", (piece) => {
  const content = `analysis assistantfinal ${piece.repeat(100_000 / piece.length)}</tool_call>`;
  const { graded } = gradedOf(
    [
      { role: "assistant", content: `Hi. ${content}` },
      { role: "assistant", content },
    ],
    [],
    "auto",
  );
  const transcript = typeof graded === "string" ? undefined : graded;
  expect(withPassageNumbers({ text: show(graded), transcript })).toContain("¶1 Hi.");
});
