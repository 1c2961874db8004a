import { availableParallelism } from "node:os";
import type { Llama, LlamaChat } from "node-llama-cpp";
import { modelsFolder, type Source } from "./source.ts";

export interface LoadedModel {
  llama: Llama;
  chat: LlamaChat;
}

const mostContextTokens = 8192;

export async function loadModel(source: Source): Promise<LoadedModel> {
  const { getLlama, LlamaChat, LlamaLogLevel, resolveChatWrapper } = await import("node-llama-cpp");
  // First, so that nobody downloads gigabytes for a machine that cannot run them.
  const llama = await getLlama({ build: "never", logLevel: LlamaLogLevel.error, maxThreads: availableParallelism() });
  const model = await llama.loadModel({ modelPath: await modelFile(source) });
  const context = await model.createContext({ contextSize: { max: mostContextTokens } });
  const chatWrapper = resolveChatWrapper(model, {
    // The library's own wrappers come close to a model's template, and a fine-tuned judge was trained on the exact one.
    type: "cached" in source && model.filename === "model.gguf" ? "jinjaTemplate" : "auto",
    customWrapperSettings: { jinjaTemplate: { reasoning: false } },
  });
  return { llama, chat: new LlamaChat({ contextSequence: context.getSequence(), chatWrapper }) };
}

async function modelFile(source: Source): Promise<string> {
  if ("cached" in source) return (await import("./cache.ts")).cachedModel(source);
  if (source.kind === "file") return source.location;
  const { resolveModelFile } = await import("node-llama-cpp");
  return resolveModelFile(source.location, { directory: modelsFolder, cli: Boolean(process.stdout.isTTY) });
}
