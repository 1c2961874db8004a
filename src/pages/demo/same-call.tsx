import { demoOptions } from "../../features/demo/action.ts";
import { type DemoState, textsOf } from "../../features/demo/state.ts";
import { Command, Disclosure } from "../parts/basics.tsx";

const groupOf = (state: DemoState) => ({ prompt: state.question, rubric: state.rubric, responses: textsOf(state) });

/** The quoted marker stops the shell from expanding anything, and no line of JSON can equal it. */
function asCurl(state: DemoState, origin: string): string {
  const body = JSON.stringify({ ...demoOptions, groups: [groupOf(state)] }, null, 2);
  return `curl ${origin}/v1/rewards -H "Authorization: Bearer $RUBRICATE_KEY" -d @- <<'JSON'\n${body}\nJSON`;
}

/** JSON is Python too, but for its constants. Strings are matched first so that their words are left alone. */
function literal(value: unknown, indent?: number): string {
  const constants: Record<string, string> = { true: "True", false: "False", null: "None" };
  return JSON.stringify(value, null, indent).replace(
    /"(?:[^"\\]|\\.)*"|true|false|null/g,
    (token) => constants[token] ?? token,
  );
}

function asPython(state: DemoState, origin: string): string {
  const options = Object.entries(demoOptions).map(([name, value]) => `${name}=${literal(value)}`);
  return [
    "from rubricate import Client\n",
    `group = ${literal(groupOf(state), 4)}\n`,
    `client = Client(${literal(origin)})  # reads RUBRICATE_KEY`,
    `[scores] = client.rewards([group], ${options.join(", ")})["groups"]`,
    'print(scores["rewards"], scores["also"]["protocol"]["rewards"])',
  ].join("\n");
}

export function SameCall({ state, origin }: { state: DemoState; origin: string }) {
  return (
    <>
      {Object.entries({ curl: asCurl, Python: asPython }).map(([name, write]) => (
        <Disclosure title={`The same call in ${name}`}>
          <Command>{write(state, origin)}</Command>
        </Disclosure>
      ))}
    </>
  );
}
