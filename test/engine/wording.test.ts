import { expect, it } from "vitest";
import { methodNames } from "../../src/core/scoring/methods.ts";
import { specimenPrompts } from "../../src/engine/wording.ts";
import { judge, score } from "../support/engine.ts";

const wordsIn = (text) => new Set(text.replaceAll("\\n", " ").match(/\b[A-Za-z]{2,}\b/g));

it.each(methodNames)("the scorer's fingerprint holds every word that %s sends to a model", async (method) => {
  const rubric = [
    { text: "[[一]]", weight: 2 },
    { text: "二", weight: -1 },
    { text: "三", weight: 1, rule: { type: "length", max: 9 } },
  ];
  await score({ prompt: `问 ${Math.random()}`, rubric, reference: "参", responses: ["答"] }, { method });
  const sent = wordsIn(judge.calls.map(({ system, user }) => `${system} ${user}`).join(" "));
  const hashed = wordsIn(JSON.stringify(specimenPrompts(method, "general")));
  const ofScriptedGenerator = ["Stage", "Needs", "Fails", "if", "it", "stalls", "true"];
  expect(sent.size).toBeGreaterThan(20);
  expect([...sent].filter((word) => !hashed.has(word) && !ofScriptedGenerator.includes(word))).toEqual([]);
});
