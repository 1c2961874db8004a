export { app as default } from "./app.ts";
export { JudgeGate } from "./engine/scheduling/judge-queue.ts";
export { Job } from "./objects/job.ts";
export { RolloutGroup } from "./objects/rollout-group.ts";
export { Run } from "./objects/run.ts";
