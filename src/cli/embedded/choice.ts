import { existsSync } from "node:fs";
import { Option } from "commander";
import { type HubSource, readSource, type Source } from "./source.ts";

/** Both are Apache-2.0, and come from their own publishers. */
export const firstChoice = "hf:Qwen/Qwen3-4B-GGUF:Q4_K_M";
export const secondChoice = "hf:ibm-granite/granite-3.3-2b-instruct:Q4_0";

export function modelOption(): Option {
  const forms = "OWNER/REPO[:QUANT] on Hugging Face, a safetensors folder or a GGUF file";
  return new Option("--model <model>", `the embedded judge: ${forms} (default: ${firstChoice})`).env("RUBRICATE_MODEL");
}

/**
 * The model's name keys its verdicts, so it is settled before the service starts and never changes afterwards. The hub is
 * asked only if the model is about to be used, and neither default is in the cache.
 */
export async function chooseModel(given: string | undefined, willJudge: boolean): Promise<Source> {
  if (given) return readSource(given);
  const [first, second] = [firstChoice, secondChoice].map(readSource) as [HubSource, HubSource];
  if (existsSync(first.cached)) return first;
  if (existsSync(second.cached)) {
    if (willJudge)
      console.error(`Taking the second choice of judge, which is in the cache. For the first: --model ${first.name}`);
    return second;
  }
  const refusal = willJudge && (await (await import("./cache.ts")).refusalOf(first));
  if (!refusal) return first;
  console.error(`The first choice of judge is ${first.name}. ${refusal}\nTaking the second, ${second.name}.`);
  return second;
}
