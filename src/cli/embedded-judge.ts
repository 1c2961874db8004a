import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { Option } from "commander";
import type { ChatHistoryItem, Llama, LlamaChat } from "node-llama-cpp";
import type { Message } from "../rubric/conversation.ts";
import { userFolders } from "./data-folder.ts";

/** Apache-2.0, 2.5 GB, from the model's own publisher. */
export const defaultModel = "hf:Qwen/Qwen3-4B-GGUF:Q4_K_M";
const mostContextTokens = 8192;
const longestString = 500;

export function modelOption(): Option {
  return new Option("--model <model>", "the embedded judge: a GGUF file, or hf:OWNER/REPO:QUANT")
    .env("RUBRICATE_MODEL")
    .default(defaultModel);
}

interface CompletionRequest {
  messages: Message[];
  max_tokens: number;
  temperature: number;
  response_format: { json_schema: { schema: object } };
}

interface HttpReply {
  status: number;
  body: object;
}

function failure(status: number, code: string, message: string): HttpReply {
  return { status, body: { error: { code, message } } };
}

/** A small model run in this process, behind the chat completions interface. Nothing is loaded until it is needed. */
export class EmbeddedJudge {
  /** Part of every verdict's key, so two files of one name must differ in it. */
  readonly name: string;
  #loading?: Promise<{ llama: Llama; chat: LlamaChat }>;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(readonly source: string) {
    const isRemote = /^(hf:|https?:)/.test(source);
    const file = isRemote ? undefined : statSync(source, { throwIfNoEntry: false });
    if (!isRemote && !file?.isFile())
      throw new Error(`--model: ${source} is neither a GGUF file nor of the form hf:OWNER/REPO:QUANT.`);
    this.name = file ? `${basename(source)}, ${file.size} bytes` : source;
  }

  async load(): Promise<void> {
    await this.#loaded();
  }

  complete(request: unknown): Promise<HttpReply> {
    const reply = this.#queue.then(() => this.#complete(request as CompletionRequest));
    this.#queue = reply.catch(() => undefined);
    return reply;
  }

  #loaded(): Promise<{ llama: Llama; chat: LlamaChat }> {
    this.#loading ??= this.#load().catch((error) => {
      this.#loading = undefined;
      throw new Error(
        `The embedded judge ${this.source} could not be loaded: ${(error as Error).message.split("\n")[0]}`,
      );
    });
    return this.#loading;
  }

  async #load(): Promise<{ llama: Llama; chat: LlamaChat }> {
    const { getLlama, LlamaChat, LlamaLogLevel, resolveModelFile } = await import("node-llama-cpp");
    const directory = /^(hf:|https?:)/.test(this.source) ? join(userFolders.cache, "models") : process.cwd();
    const modelPath = await resolveModelFile(this.source, { directory, cli: Boolean(process.stdout.isTTY) });
    const llama = await getLlama({ build: "never", logLevel: LlamaLogLevel.error, maxThreads: availableParallelism() });
    const model = await llama.loadModel({ modelPath });
    const context = await model.createContext({ contextSize: { max: mostContextTokens } });
    return { llama, chat: new LlamaChat({ contextSequence: context.getSequence() }) };
  }

  async #complete({ messages, max_tokens, temperature, response_format }: CompletionRequest): Promise<HttpReply> {
    const loaded = await this.#loaded().catch((error: Error) => error);
    if (loaded instanceof Error) return failure(404, "model_not_found", loaded.message);
    const { llama, chat } = loaded;

    const history = [...messages.map(toHistoryItem), { type: "model" as const, response: [] }];
    const promptTokens = chat.chatWrapper
      .generateContextState({ chatHistory: history })
      .contextText.tokenize(chat.model.tokenizer).length;
    // Past this the library would drop text from the prompt to make room, and nothing may be cut.
    const room = Math.floor(0.9 * chat.sequence.contextSize) - promptTokens;
    if (room < Math.min(max_tokens, 512)) {
      return failure(
        400,
        "context_length_exceeded",
        `${promptTokens} tokens do not fit the embedded judge's context size.`,
      );
    }

    const before = chat.sequence.tokenMeter.getState();
    const { response, metadata } = await chat.generateResponse(history, {
      grammar: await llama.createGrammarForJsonSchema(withShortStrings(response_format.json_schema.schema)),
      maxTokens: Math.min(max_tokens, room),
      temperature,
      seed: Math.floor(Math.random() * 2 ** 31),
      // The default penalty would push each verdict away from the one before it.
      repeatPenalty: false,
      budgets: { thoughtTokens: 0 },
    });
    const used = chat.sequence.tokenMeter.diff(before);
    return {
      status: 200,
      body: {
        choices: [
          {
            message: { role: "assistant", content: response },
            finish_reason: metadata.stopReason === "maxTokens" ? "length" : "stop",
          },
        ],
        usage: {
          prompt_tokens: promptTokens,
          completion_tokens: used.usedOutputTokens,
          prompt_tokens_details: { cached_tokens: Math.max(0, promptTokens - used.usedInputTokens - 1) },
        },
      },
    };
  }
}

/** A small model can repeat itself inside one string until its tokens run out, which on a CPU takes many minutes. */
function withShortStrings(schema: object): { type: "object" } {
  return JSON.parse(JSON.stringify(schema), (_, part) =>
    part?.type === "string" && !part.enum ? { ...part, maxLength: longestString } : part,
  );
}

function toHistoryItem({ role, content }: Message): ChatHistoryItem {
  if (role === "assistant") return { type: "model", response: [content] };
  return role === "system" ? { type: "system", text: content } : { type: "user", text: content };
}
