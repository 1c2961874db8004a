export { app as default } from "./app.ts";
export { Job } from "./jobs/job.ts";
export { JudgeGate } from "./rewards/judge-gate.ts";
export { RolloutGroup } from "./rewards/rollout-group.ts";
export { Run } from "./runs/run.ts";
