import { ScriptedJudge } from "./scripted-judge.ts";

export const judge = new ScriptedJudge();

/** Tests share one store, so each takes a prompt or name that no other has. */
export const fresh = () => `q-${crypto.randomUUID()}`;

/** Criteria that the scripted judge finds met when the response has the word. */
export function criteriaOf(weights) {
  return Object.entries(weights).map(([word, weight]) => ({ text: `Says [[${word}]].`, weight }));
}

export const quarters = criteriaOf({ ant: 1, bee: 1, cow: 1, dog: 1 });

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Holds the judge's answers back until `open` is called. */
export function holdJudge(applies = () => true) {
  let held = true;
  judge.script = async (call) => {
    // A bare promise would look to workerd like a hung request.
    while (held && applies(call)) await pause(25);
  };
  return () => {
    held = false;
  };
}
