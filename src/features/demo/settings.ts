import { limits } from "../../core/limits.ts";
import { rewardSettings } from "../../core/rewards/request.ts";
import { type DemoState, methodsOf } from "./state.ts";

/** The options of the demo's request, which the page also shows as curl and Python. */
export function demoOptions(state: DemoState) {
  const [method, ...also] = methodsOf(state);
  return { method, also, reasons: true, thinking: "none" };
}

export function demoSettings(state: DemoState) {
  return rewardSettings.parse({ ...demoOptions(state), deadline_s: limits.deadlineSeconds });
}
