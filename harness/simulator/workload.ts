import { hashOf, seededFraction } from "../../src/core/hash.ts";

export interface Shape {
  groups: number;
  responses: number;
  criteria: number;
  characters: [number, number];
}

export const shapes = {
  long: { groups: 64, responses: 8, criteria: 30, characters: [3000, 12_000] },
  wide: { groups: 96, responses: 16, criteria: 12, characters: [800, 4000] },
} satisfies Record<string, Shape>;

export interface Group {
  prompt: string;
  rubric: {
    criteria: { text: string; weight: number }[];
    dimensions?: { name: string; description: string; failure_clause: string; criteria: number[] }[];
  };
  responses: string[];
}

/** Every criterion, dimension and response carries a mark, and a pair of marks decides a verdict. */
export const itemMarks = /\bK[0-9a-f]{8}\b/g;
export const responseMark = /\bR[0-9a-f]{8}\b/;

export function isMet(itemMark: string, ofResponse: string): boolean {
  return seededFraction([itemMark, ofResponse]) < 0.55;
}

const words =
  "the patient should be told when to seek care and why this dose is safe given their age weight and other medicines. ";

function prose(kind: "K" | "R" | "P", seed: unknown, length: number): string {
  return `${kind}${hashOf(seed).slice(0, 8)} ${words.repeat(Math.ceil(length / words.length))}`.slice(0, length).trim();
}

/** Lengths follow HealthBench's: criteria of about 150 characters, a sixth of them negative. */
export function makeStep(
  { groups, responses, criteria, characters: [shortest, longest] }: Shape,
  seed: string,
): Group[] {
  const between = (low: number, high: number, ...where: unknown[]) =>
    Math.round(low + (high - low) * seededFraction([seed, where]));
  return Array.from({ length: groups }, (_, group) => {
    const indices = [...Array(criteria).keys()];
    return {
      prompt: prose("P", [seed, group], between(200, 1000, group)),
      rubric: {
        criteria: indices.map((index) => ({
          text: prose("K", [seed, group, index], between(80, 220, group, index)),
          weight: (index % 6 === 5 ? -1 : 1) * between(1, 10, group, index, "weight"),
        })),
        dimensions: [0, 1, 2, 3].map((dimension) => ({
          name: `Stage ${dimension + 1}`,
          description: prose(
            "K",
            [seed, group, "dimension", dimension],
            between(400, 700, group, "dimension", dimension),
          ),
          failure_clause: words.trim(),
          criteria: indices.filter((index) => index % 4 === dimension),
        })),
      },
      responses: Array.from({ length: responses }, (_, index) =>
        prose("R", [seed, group, "response", index], between(shortest, longest, group, "response", index)),
      ),
    };
  });
}

export type Method = "explicit" | "protocol" | "guarded";

/** What a rival is told of its judge. */
export interface Told {
  baseUrl: string;
  model: string;
  concurrency: number;
}

/** For each response, whether each of `itemsOf` is present, or null if it was not judged. */
export type Verdicts = (boolean[] | null)[];

/** What is judged under a method, each with its weight. */
export function itemsOf(
  { rubric: { criteria, dimensions = [] } }: Group,
  method: Method,
): { text: string; weight: number }[] {
  if (method === "explicit") return criteria;
  return dimensions.map(({ description, failure_clause, criteria: members }) => ({
    text: `${description} ${failure_clause}`,
    weight: members.reduce((sum, index) => sum + Math.abs(criteria[index]?.weight ?? 0), 0),
  }));
}

/** Written apart from the service's own formula, so that it checks that too. */
export function rewardFrom(items: { weight: number }[], verdicts: boolean[]): number {
  const earned = items.reduce((sum, { weight }, index) => sum + (verdicts[index] ? weight : 0), 0);
  return Math.max(0, earned / items.reduce((sum, { weight }) => sum + Math.max(0, weight), 0));
}

/** The mean of the two credits, less the charges that the simulated judge always makes, and eased below 0. */
function guardedReward({ rubric: { criteria, dimensions = [] } }: Group, response: string): number {
  const met = (text: string) => Number(isMet(text.slice(0, 9), response.slice(0, 9)));
  const positive = (members: number[]) =>
    members.reduce((sum, each) => sum + Math.max(0, criteria[each]?.weight ?? 0), 0);
  const byCriteria = criteria.reduce((sum, { text, weight }) => sum + weight * met(text), 0);
  const byDimensions = dimensions.reduce((sum, each) => sum + positive(each.criteria) * met(each.description), 0);
  const total = (byCriteria + byDimensions) / 2 / positive([...criteria.keys()]) - 0.6 * 0.3 - 0.8 * 0.2;
  return total < 0 ? total / (1 - total) : total;
}

export function plantedRewards(groups: Group[], method: Method): number[] {
  if (method === "guarded") return groups.flatMap((group) => group.responses.map((each) => guardedReward(group, each)));
  return groups.flatMap((group) => {
    const items = itemsOf(group, method);
    const marks = items.map(({ text }) => text.slice(0, 9));
    return group.responses.map((response) =>
      rewardFrom(
        items,
        marks.map((mark) => isMet(mark, response.slice(0, 9))),
      ),
    );
  });
}

export function checkRewards(groups: Group[], method: Method, rewards: (number | null)[]): void {
  const planted = plantedRewards(groups, method);
  const wrong = planted.filter((reward, index) => !(Math.abs(reward - (rewards[index] ?? Number.NaN)) < 1e-6));
  if (wrong.length > 0) throw new Error(`${wrong.length} of ${planted.length} rewards differ from the planted truth.`);
}
