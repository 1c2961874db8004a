// Tries `rubricate/engine` against the scripted judge. It must end by itself.
// usage: node checks/engine.js JUDGE_BASE_URL
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { createScorer } from "rubricate/engine";

const scorer = createScorer({ judge: { base_url: process.argv[2], model: "scripted" } });
// A run, a fill and a compilation start every timer that the engine has.
const groups = [{ prompt: "Say yes.", rubric: ["Says [[yes]]."], responses: ["yes", "no"] }];
const request = { method: "protocol", run: "check", on_failure: "fill", group_size: 2, groups };
const [first, second] = await Promise.all([scorer.rewards(request), scorer.rewards(request)]);
assert.deepEqual(first.groups[0].rewards, [1, 0]);
assert.deepEqual(second.groups, first.groups);
assert.equal(first.usage.judge_calls + second.usage.judge_calls, 2);
// Miniflare is CommonJS, so it shows here however it was loaded.
assert.doesNotMatch(Object.keys(createRequire(import.meta.url).cache).join(), /node_modules.(miniflare|workerd)/);
console.log(`Scored in process: ${first.groups[0].rewards}`);
