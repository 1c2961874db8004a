// Compares a converted model with Transformers: the tokens of each prompt, and the token that comes next.
// usage: [PYTHON=python-with-transformers] npx tsx checks/conversion.ts REPOSITORY_OR_FOLDER [QUANT]...
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Token } from "node-llama-cpp";
import { historyOf, type Message, tokensOf } from "../src/cli/embedded/judge.ts";
import { loadModel } from "../src/cli/embedded/load.ts";
import { defaultQuantisation, readSource } from "../src/cli/embedded/source.ts";
import { fixed, printTable } from "../src/cli/terminal/output.ts";

/** Quantising may swap two tokens whose probabilities are this close. */
const nearTie = 0.05;

const grading = (response: string): Message[] => [
  { role: "system", content: "You grade a response. Reply with true or false only." },
  { role: "user", content: `Does the response name the capital of Peru?\n\n<response>\n${response}\n</response>` },
];
const lockers = Array.from({ length: 30 }, (_, at) => `Locker ${at + 1} has the code ${((at + 3) * 7919) % 1000}.`);

const cases: Record<string, { text: string } | { messages: Message[] }> = {
  fact: { text: "The Eiffel Tower is in the city of" },
  code: { text: "def total(rows):\n\tresult = 0\n\n\tfor row in rows:\n\t\tresult += row\n\treturn" },
  digits: { text: "It's 38.4 °C; I'LL wait 1234567 s.\r\nCount:  10, 11, 12, 13, 14, 15, 16" },
  scripts: { text: "naïve café, 東京, Привет, 🙂👍🏽. Monday, Tuesday, Wednesday," },
  // Only right positions find the code, so this one tests RoPE.
  recall: { text: `${lockers.join(" ")} Once more: ${lockers.slice(3, 5).join(" ")} Locker 6 has the code ` },
  "chat, met": { messages: grading("The capital of Peru is Lima.") },
  "chat, unmet": { messages: grading("I like turtles.") },
  "chat, asked again": {
    messages: [
      ...grading("Lima."),
      { role: "assistant", content: "Maybe." },
      { role: "user", content: "Reply with the word true or the word false." },
    ],
  },
};

const [model, ...quantisations] = process.argv.slice(2);
if (!model) throw new Error("Give a safetensors repository or folder.");
const script = fileURLToPath(new URL("conversion_reference.py", import.meta.url));
const references: { tokens: Token[]; next: [Token, number][] }[] = JSON.parse(
  execFileSync(process.env.PYTHON ?? "python3", [script, model], {
    input: JSON.stringify(Object.values(cases)),
    encoding: "utf8",
    stdio: ["pipe", "pipe", "inherit"],
  }),
);

for (const quantisation of quantisations.length > 0 ? quantisations : [defaultQuantisation]) {
  const { chat, llama } = await loadModel(readSource(`${model}:${quantisation}`));
  const show = (token: Token, probability?: number) =>
    `${JSON.stringify(chat.model.detokenize([token], true))} ${fixed(probability, 2)}`;
  const rows = [];
  for (const [index, [name, given]] of Object.entries(cases).entries()) {
    const { tokens, next } = references[index] as (typeof references)[number];
    const ours = "text" in given ? chat.model.tokenize(given.text) : tokensOf(chat, historyOf(given.messages));
    const sameTokens = String(ours) === String(tokens);
    if (!sameTokens)
      for (const each of [tokens, ours])
        console.error(JSON.stringify(each.map((token) => chat.model.detokenize([token], true))));

    await chat.sequence.clearHistory();
    const options = { temperature: 1, topK: 0, topP: 1, minP: 0 };
    const last: [Token, object] = [ours.at(-1) as Token, { generateNext: { probabilities: true, options } }];
    const evaluated = await chat.sequence.controlledEvaluate([...ours.slice(0, -1), last]);
    const probabilities = evaluated.at(-1)?.next.probabilities as Map<Token, number>;
    const [best, expected] = [[...probabilities][0], next[0]] as [[Token, number], [Token, number]];
    const gap = Math.max(
      ...next.map(([token, probability]) => Math.abs(probability - (probabilities.get(token) ?? 0))),
    );
    const isClose = expected[1] - (new Map(next).get(best[0]) ?? -1) < nearTie;
    const outcome = best[0] === expected[0] ? "same" : isClose ? "near tie" : "OTHER NEXT TOKEN";
    if (!sameTokens || !isClose) process.exitCode = 1;
    rows.push([
      name,
      tokens.length,
      show(...expected),
      show(...best),
      fixed(gap),
      sameTokens ? outcome : "OTHER TOKENS",
    ]);
  }
  printTable([quantisation, "tokens", "Transformers", "converted", "largest gap", "outcome"], rows);
  await llama.dispose();
}
