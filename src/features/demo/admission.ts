import { createHmac } from "node:crypto";
import { distinctRemoteAddr, expandIPv6 } from "hono/utils/ipaddr";
import { Problem } from "../../core/problem.ts";
import { measures } from "../../core/runs/run.ts";
import type { Payer } from "../../engine/context.ts";
import { openDatabase } from "../../store/database.ts";
import { findRun } from "../../store/runs.ts";
import { countTurn } from "../../store/visitor-turns.ts";
import { configOf } from "../config.ts";
import type { Env } from "../env.ts";
import { adminKeyOf } from "../keys/auth.ts";

/** Counts a turn against the visitor's hour, and gives the day's budget, on which every model call is reserved first. */
export async function admitVisitor(env: Env, address: string): Promise<Payer> {
  const { demo } = configOf(env);
  if (!demo) throw new Problem("unauthorized", "This demo is closed to visitors. Sign in to use it.");
  const now = new Date();
  const hour = now.toISOString().slice(0, 13);

  const db = openDatabase(env);
  if ((await countTurn(db, hour, pseudonym(env, hour, address))) > demo.turnsPerHour) {
    const wait = `Try again in ${60 - now.getUTCMinutes()} min, or run Rubricate yourself.`;
    throw new Problem("too_many_requests", `A visitor gets ${demo.turnsPerHour} turns an hour. ${wait}`);
  }

  const run = `demo:${hour.slice(0, 10)}`;
  const stored = (await findRun(db, run))?.budget;
  if (measures.some((measure) => stored?.[measure] !== demo.daily[measure]))
    await env.RUN.getByName(run).setBudget(run, demo.daily);
  return { keyId: "visitors", run, budget: demo.daily };
}

/** Keyed, and new each hour, so that what is stored neither gives an address away nor follows a visitor. */
function pseudonym(env: Env, hour: string, address: string): string {
  // One household holds a whole /64.
  const network = distinctRemoteAddr(address) === "IPv6" ? expandIPv6(address).split(":", 4).join(":") : address;
  return createHmac("sha256", adminKeyOf(env)).update(`${hour} ${network}`).digest("hex").slice(0, 24);
}
