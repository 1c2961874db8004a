import { availableParallelism } from "node:os";
import type { Llama, LlamaChat } from "node-llama-cpp";
import { convertedName, modelsFolder, type Source } from "./source.ts";

export interface LoadedModel {
  llama: Llama;
  chat: LlamaChat;
}

const mostContextTokens = 8192;

export async function loadModel(source: Source): Promise<LoadedModel> {
  const { getLlama, LlamaChat, LlamaLogLevel, resolveChatWrapper } = await import("node-llama-cpp");
  // First, so that nobody downloads gigabytes for a machine that cannot run them.
  const llama = await getLlama({ build: "never", logLevel: LlamaLogLevel.error, maxThreads: threadCount() });
  const model = await llama.loadModel({ modelPath: await modelFile(source) });
  const context = await model.createContext({ contextSize: { max: mostContextTokens } });
  const chatWrapper = resolveChatWrapper(model, {
    // The library's own wrappers come close to a model's template, and a fine-tuned judge was trained on the exact one.
    type: "cached" in source && model.filename === convertedName ? "jinjaTemplate" : "auto",
    customWrapperSettings: { jinjaTemplate: { reasoning: false } },
  });
  return { llama, chat: new LlamaChat({ contextSequence: context.getSequence(), chatWrapper }) };
}

/** The threads spin while they wait for each other, so on busy cores fewer are faster. */
function threadCount(): number {
  const count = Number(process.env.RUBRICATE_THREADS || availableParallelism());
  if (!Number.isInteger(count) || count < 1) throw new Error("RUBRICATE_THREADS must be a whole number, 1 or more.");
  return count;
}

async function modelFile(source: Source): Promise<string> {
  if ("cached" in source) return (await import("./cache.ts")).cachedModel(source);
  if (source.kind === "file") return source.location;
  const { resolveModelFile } = await import("node-llama-cpp");
  return resolveModelFile(source.location, { directory: modelsFolder, cli: Boolean(process.stdout.isTTY) });
}
