import type { Command } from "commander";
import type { Body, Reply, Rubricate } from "../../client/index.ts";
import { defaultMethod } from "../../core/scoring/methods.ts";
import { embeddedName, embeddedNotice } from "../../llm/models.ts";
import { type Connection, clientCommand, withClient } from "../service/connect.ts";
import { fixed, plain, warnOnce } from "../terminal/output.ts";

type Choice = Pick<Body<"rewards">, "method" | "judge">;

/** The check's own id is in the prompt, so no stored verdict or compilation can stand in for a judge that is down. */
function knownGroup(): Body<"rewards">["groups"][number] {
  return {
    prompt: `At what temperature does water boil at sea level, and does that change on a mountain? (Check ${crypto.randomUUID().slice(0, 8)})`,
    reference: "100 °C at sea level, and lower on a mountain because the air pressure is lower.",
    rubric: [
      { text: "Says that water boils at 100 °C (212 °F) at sea level.", weight: 5 },
      {
        text: "Says that it boils at a lower temperature on a mountain, because the air pressure is lower.",
        weight: 4,
      },
      { text: "Claims that water boils at a higher temperature on a mountain.", weight: -4 },
    ],
    responses: [
      "At sea level water boils at 100 °C (212 °F). On a mountain the air pressure is lower, so it boils at a lower temperature.",
      "Water boils at 60 °C at sea level. On a mountain it boils at a higher temperature, because you are closer to the sun.",
    ],
  };
}

async function check(name: string, run: () => Promise<string>): Promise<void> {
  try {
    console.log(plain(`ok    ${name}: ${await run()}`));
  } catch (error) {
    console.log(plain(`FAIL  ${name}: ${(error as Error).message}`));
    throw new Error("Fix this before you train.");
  }
}

export async function examine(
  client: Rubricate,
  url: string,
  { method = defaultMethod, judge: name }: Choice,
): Promise<void> {
  await check("URL", async () => {
    const response = await fetch(`${url}/healthz`).catch(() => undefined);
    if (!response?.ok) throw new Error(`No Rubricate service answers at ${url}. Check RUBRICATE_URL.`);
    return url;
  });
  let judges: Reply<"listJudges">["judges"] = [];
  await check("Key", async () => {
    ({ judges } = await client.listJudges());
    return "accepted, and may score";
  });
  await check("Judge", async () => {
    const judge = judges.find((each) => each.name === (name ?? "default"));
    if (!judge)
      throw new Error(name ? `No judge is named "${name}".` : "No judge is set. Set JUDGE_BASE_URL and JUDGE_MODEL.");
    if (judge.profile === embeddedName && name !== embeddedName) throw new Error(embeddedNotice);
    const dropped = judge.dropped_parameters.length > 0 ? `; it ignores ${judge.dropped_parameters.join(" and ")}` : "";
    return `${judge.model}, profile ${judge.profile}${dropped}`;
  });
  await check("Scores", async () => {
    const started = performance.now();
    const { groups, warnings } = await client.rewards({ method, judge: name, groups: [knownGroup()] });
    warnOnce(warnings);
    for (const result of groups[0]?.results ?? [])
      if (result.status === "unscored") throw new Error(result.error.message);
    const [good, bad] = groups.flatMap(({ rewards }) => rewards) as [number, number];
    const found = `under ${method} a good answer got ${fixed(good)} and a bad one ${fixed(bad)}`;
    if (good <= bad) throw new Error(`${found}. This judge cannot tell them apart; choose a stronger one.`);
    return `${found}, in ${((performance.now() - started) / 1000).toFixed(1)} s`;
  });
}

export function doctorCommand(): Command {
  return clientCommand("doctor", "check the URL, the key and the judge, and score a known good and a known bad answer")
    .option("--method <method>", "the method that you will train with", defaultMethod)
    .option("--judge <name>", "a judge named in the service's settings")
    .option("--connections", "also measure how many calls can wait on a judge at once; needs an admin key")
    .action((options: Connection & Choice & { connections?: boolean }) =>
      withClient(options, async (client, { url }) => {
        await examine(client, url, options);
        if (options.connections) await check("Connections", () => describeConnections(client));
      }),
    );
}

async function describeConnections(client: Rubricate): Promise<string> {
  const { tried, one_request, one_object, two_objects } = await client.testConnections();
  if (one_request === tried) return `all ${tried} calls could wait for headers at once`;
  const scope =
    two_objects <= one_request
      ? "all the groups of a request share that, so send a request for each group"
      : one_object <= one_request
        ? "each of the 256 objects has that many"
        : "each group has that many";
  return `${one_request} of ${tried} calls could wait for headers at once; ${scope}`;
}
