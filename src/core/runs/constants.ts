import type { Scale } from "../rubric/rubric.ts";
import type { Verdict } from "../scoring/verdict.ts";

/** A verdict that every response so far has had. It tells no response from another, so it teaches nothing. */
export type Constant = [on: Verdict["on"], index: number, value: number];

export interface Constants {
  responses: number;
  items: number;
  constant: Constant[];
}

/** Takes each scored response's verdicts. One on a scale is met only at its top, and unmet only at its bottom. */
export function constantsOf(responses: Verdict[][], scaleOf: (item: Constant) => Scale | undefined): Constants {
  const first = new Map<string, Constant | undefined>();
  for (const verdicts of responses) {
    for (const { on, index, value } of verdicts) {
      const key = on + index;
      if (!first.has(key)) first.set(key, [on, index, value]);
      else if (first.get(key)?.[2] !== value) first.set(key, undefined);
    }
  }
  const constant = [...first.values()].flatMap((each): Constant[] => {
    const { min = 0, max = 1 } = (each && scaleOf(each)) ?? {};
    return each && (each[2] === min || each[2] === max) ? [[each[0], each[1], Number(each[2] === max)]] : [];
  });
  return { responses: responses.length, items: first.size, constant };
}

export function together(a: Constants, b: Constants): Constants {
  const others = new Set(b.constant.map(String));
  return {
    responses: a.responses + b.responses,
    items: b.items,
    constant: a.constant.filter((each) => others.has(String(each))),
  };
}
