import * as audits from "./audits.ts";
import * as jobs from "./jobs.ts";
import * as judges from "./judges.ts";
import * as keys from "./keys.ts";
import * as rewards from "./rewards.ts";
import type { Route } from "./route.ts";
import * as rubrics from "./rubrics.ts";
import * as runs from "./runs.ts";
import * as selfTest from "./self-test.ts";
import * as sets from "./sets.ts";
import * as shares from "./shares.ts";
import * as storage from "./storage.ts";
import * as teaching from "./teaching.ts";
import * as trainers from "./trainers.ts";

/** Every route that needs a key. The typed client takes its types from here. */
export const api = {
  ...rewards.routes,
  ...trainers.routes,
  ...rubrics.routes,
  ...teaching.routes,
  ...sets.routes,
  ...jobs.routes,
  ...audits.routes,
  ...shares.routes,
  ...runs.routes,
  ...judges.routes,
  ...keys.routes,
  ...storage.routes,
  ...selfTest.routes,
};

export const routes = Object.values(api) as Route[];
