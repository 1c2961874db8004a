import { existsSync, readFileSync } from "node:fs";
import { sum } from "simple-statistics";
import type { Service } from "../harness/local.ts";

/** The CPU time so far of workerd's main thread, which runs the Worker, the objects and D1. NaN except on Linux. */
export function cpuMs({ process: { pid } }: Service): number {
  const list = `/proc/${pid}/task/${pid}/children`;
  if (!existsSync(list)) return Number.NaN;
  const children = readFileSync(list, "utf8").trim().split(" ");
  return sum(children.map((child) => Number.parseInt(readFileSync(`/proc/${child}/schedstat`, "utf8"), 10))) / 1e6;
}
