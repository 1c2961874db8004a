import type { Rubric } from "../rubric/rubric.ts";

export interface Finding {
  kind: "duplicate_criterion" | "no_positive_weight" | "doubtful_polarity" | "no_prompt" | "stale_dimensions";
  message: string;
}

export const staleDimensions: Finding = {
  kind: "stale_dimensions",
  message: "It has changed since its dimensions were compiled. They are left out, and it will be compiled afresh.",
};

const subject = /^(?:the )?(?:response|answer|model)?\s*/.source;
const readsAsGood = new RegExp(`${subject}(?:avoids|refrains|(?:should|must) (?:not|avoid|never)|correctly)\\b`, "i");
const readsAsBad = new RegExp(`${subject}(?:fails to|neglects to|incorrectly|wrongly|falsely)\\b`, "i");

/** What a person should look at. Wording only raises a doubt here; it never decides a criterion's polarity. */
export function lint({ criteria, prompt, weighting }: Rubric): Finding[] {
  const findings: Finding[] = [];
  const firstSeen = new Map<string, number>();
  criteria.forEach(({ text, weight, category, rule }, index) => {
    const key = rule ? JSON.stringify(rule) : text.toLowerCase();
    const earlier = firstSeen.get(key);
    if (earlier === undefined) firstSeen.set(key, index);
    else
      findings.push({
        kind: "duplicate_criterion",
        message: `Criterion ${index} repeats criterion ${earlier}, so it counts twice.`,
      });
    if (category !== "pitfall" && ((weight < 0 && readsAsGood.test(text)) || (weight > 0 && readsAsBad.test(text)))) {
      const effect = weight < 0 ? "reads as good behaviour and is penalised" : "reads as bad behaviour and is rewarded";
      findings.push({ kind: "doubtful_polarity", message: `Criterion ${index} ${effect}. Check its sign.` });
    }
  });
  if (!criteria.some(({ weight }) => weight > 0)) {
    const effect = weighting === "numeric" ? "scored by `explicit`, or compiled" : "compiled";
    findings.push({ kind: "no_positive_weight", message: `No weight is positive, so it cannot be ${effect}.` });
  }
  if (prompt.length === 0)
    findings.push({ kind: "no_prompt", message: "It has no prompt, so each request must bring one." });
  return findings;
}
