import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Command, InvalidArgumentError } from "commander";
import { Rubricate } from "../../client/index.ts";
import { configOf } from "../../features/config.ts";
import { newSecret } from "../../store/keys.ts";
import { givenSettings } from "../service/local-service.ts";
import { Wrangler } from "../service/wrangler.ts";
import { examine } from "./doctor.ts";

/** A new workers.dev name takes a little while to resolve. */
const readySeconds = 90;

export function deployCommand(): Command {
  return new Command("deploy")
    .description(
      "deploy to Cloudflare, or update a deployment, after `wrangler login`; settings in the environment become secrets",
    )
    .option("--name <name>", "of the Worker and its database", nameArgument, "rubricate")
    .option("--dry-run", "check the settings that are given and the bundle, and change nothing")
    .action(async ({ name, dryRun }: { name: string; dryRun?: boolean }) => {
      const settings = givenSettings();
      refuseUnreachable(settings);
      const wrangler = new Wrangler(name);
      if (dryRun) return wrangler.dryRun();

      const held = new Set([...wrangler.secretNames(), ...Object.keys(settings)]);
      refuseStrayKeys(settings, held);
      if (!held.has("JUDGE_BASE_URL") || !held.has("JUDGE_MODEL"))
        throw new Error("Set JUDGE_BASE_URL and JUDGE_MODEL. A deployment has no embedded judge.");
      wrangler.prepareDatabase();
      if (!held.has("RUBRICATE_ADMIN_KEY")) {
        settings.RUBRICATE_ADMIN_KEY = newSecret();
        console.log(`Keep this admin key. It is not shown again: ${settings.RUBRICATE_ADMIN_KEY}`);
      }
      const url = wrangler.deploy(settings);
      console.log(`Deployed to ${url}`);
      await smokeTest(url, settings.RUBRICATE_ADMIN_KEY ?? process.env.RUBRICATE_KEY);
    });
}

function nameArgument(name: string): string {
  if (/^[a-z0-9]([a-z0-9-]{0,52}[a-z0-9])?$/.test(name)) return name;
  throw new InvalidArgumentError("Use lowercase letters, digits and dashes.");
}

function refuseUnreachable(settings: Record<string, string>): void {
  // An upgrade may give only some settings, and a secret's value cannot be read back.
  const standIns = {
    JUDGE_BASE_URL: "https://held.example",
    JUDGE_MODEL: "held",
    JUDGE_PRICE_INPUT: "0",
    JUDGE_PRICE_OUTPUT: "0",
  };
  const { judges, generator } = configOf({ ...standIns, ...settings });
  for (const { model, base_url } of [...judges.values(), ...(generator ? [generator] : [])]) {
    const host = new URL(base_url).hostname.replace(/^\[|\]$/g, "");
    if (host === "localhost" || isIP(host))
      throw new Error(
        `Cloudflare cannot reach ${model} at ${host}. Give its server a public name, or run \`rubricate serve\` beside it.`,
      );
  }
}

/** A key that is left from one server must not go to another. */
function refuseStrayKeys(settings: Record<string, string>, held: Set<string>): void {
  for (const role of ["JUDGE", "GENERATOR"]) {
    if (settings[`${role}_BASE_URL`] && !settings[`${role}_API_KEY`] && held.has(`${role}_API_KEY`))
      throw new Error(
        `The deployment holds a ${role}_API_KEY. Give it again with ${role}_BASE_URL, or any word if that server needs none.`,
      );
  }
}

async function smokeTest(url: string, key: string | undefined): Promise<void> {
  const isUp = async () => (await fetch(`${url}/healthz`).catch(() => undefined))?.ok;
  for (let waited = 0; waited < readySeconds && !(await isUp()); waited += 3) await sleep(3000);
  if (!key) throw new Error(`It is deployed but not tested. Set RUBRICATE_KEY, and run: rubricate doctor --url ${url}`);
  await examine(new Rubricate({ url, key }), url, {});
}
