export { app as default } from "./app.ts";
export { Job } from "./jobs/job.ts";
export { RolloutGroup } from "./rewards/rollout-group.ts";
export { Run } from "./runs/run.ts";
export { JudgeGate } from "./scheduling/judge-gate.ts";
