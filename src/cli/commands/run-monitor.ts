import type { Command } from "commander";
import type { Alarm, Step } from "../../core/runs/monitor.ts";
import { componentNames } from "../../core/scoring/charges.ts";
import { type Connection, jsonCommand, withClient } from "../service/connect.ts";
import { brief, fixed, percent, plain, printJson, printTable } from "../terminal/output.ts";

export function describeAlarm({ code, step, active, message, advice }: Alarm): string {
  return `Alarm:   ${code}, at step ${step}${active ? "" : " (since cleared)"}. ${message} ${advice}`;
}

const nameOf = ({ step, by_count }: Pick<Step, "step" | "by_count">) => `${by_count ? "window " : ""}${step}`;

/** A table of its own, since the first already fills a terminal's width. */
function printComponents(steps: Step[]): void {
  const rows = steps.flatMap(({ components, ...step }) =>
    components ? [[nameOf(step), ...componentNames.map((name) => fixed(components[name]))]] : [],
  );
  if (rows.length === 0) return;
  console.log("\nThe mean of each component of the reward:");
  printTable(["step", ...componentNames], rows);
}

export function stepsCommand(): Command {
  return jsonCommand("steps", "show a run's statistics for each step, and its alarms")
    .argument("<name>")
    .action(async (name: string, options: Connection) => {
      const { steps, alarms } = await withClient(options, async (client) => {
        const all: Step[] = [];
        for (let start = 0; ; ) {
          const page = await client.getSteps(name, { start });
          all.push(...page.steps);
          if (page.next === null) return { steps: all, alarms: page.alarms };
          start = page.next;
        }
      });
      if (options.json) return printJson({ steps, alarms });
      printTable(
        ["step", "scored", "reward", "appropriate", "characters", "tied", "reward~length", "cached", "tokens", "cost"],
        steps.map((each) => [
          nameOf(each),
          `${each.responses - each.unscored}/${each.responses}`,
          fixed(each.reward),
          each.probed + each.probes_failed > 0
            ? `${fixed(each.appropriateness)} of ${each.probed}/${each.probed + each.probes_failed}`
            : "-",
          fixed(each.characters, 0),
          percent(each.tied_share),
          fixed(each.length_correlation, 2),
          percent(each.cache_hit_share),
          each.usage.input_tokens + each.usage.output_tokens,
          fixed(each.usage.cost, 4),
        ]),
      );
      printComponents(steps);
      for (const alarm of alarms) console.log(plain(describeAlarm(alarm)));
    });
}

export function criteriaCommand(): Command {
  return jsonCommand("criteria", "show the criteria or dimensions that a run's responses always or never meet")
    .argument("<name>")
    .action(async (name: string, options: Connection) => {
      const reply = await withClient(options, (client) => client.getRunCriteria(name));
      if (options.json) return printJson(reply);
      console.log(
        `Of ${reply.items} judged on 8 or more responses, ${reply.always} are always met and ${reply.never} never.`,
      );
      if (reply.examples.length === 0) return;
      printTable(
        ["rubric", "item", "met", "responses"],
        reply.examples.map(({ rubric, text, met, is_penalty, responses }) => [
          rubric,
          brief(text, 60),
          is_penalty ? `${met} (a penalty)` : met,
          responses,
        ]),
      );
    });
}
