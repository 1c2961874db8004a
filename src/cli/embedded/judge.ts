import type { ChatHistoryItem, LlamaChat, Token } from "node-llama-cpp";
import { type LoadedModel, loadModel } from "./load.ts";
import type { Source } from "./source.ts";

const longestString = 500;

export interface Message {
  role: string;
  content: string;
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
  #loading?: Promise<LoadedModel>;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly source: Source) {}

  get name(): string {
    return this.source.name;
  }

  async load(): Promise<void> {
    await this.#loaded();
  }

  complete(request: unknown): Promise<HttpReply> {
    const reply = this.#queue.then(() => this.#complete(request as CompletionRequest));
    this.#queue = reply.catch(() => undefined);
    return reply;
  }

  #loaded(): Promise<LoadedModel> {
    this.#loading ??= loadModel(this.source).catch((error) => {
      this.#loading = undefined;
      throw new Error(
        `The embedded judge ${this.name} could not be loaded: ${(error as Error).message.split("\n")[0]}`,
      );
    });
    return this.#loading;
  }

  async #complete({ messages, max_tokens, temperature, response_format }: CompletionRequest): Promise<HttpReply> {
    if (messages.some(({ content }) => typeof content !== "string")) {
      return failure(400, "invalid_request", "The embedded judge does not support images.");
    }
    const loaded = await this.#loaded().catch((error: Error) => error);
    if (loaded instanceof Error) return failure(404, "model_not_found", loaded.message);
    const { llama, chat } = loaded;

    const history = historyOf(messages);
    const promptTokens = tokensOf(chat, history).length;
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

export function tokensOf(chat: LlamaChat, chatHistory: ChatHistoryItem[]): Token[] {
  return chat.chatWrapper.generateContextState({ chatHistory }).contextText.tokenize(chat.model.tokenizer);
}

export function historyOf(messages: Message[]): ChatHistoryItem[] {
  return [...messages.map(toHistoryItem), { type: "model", response: [] }];
}

function toHistoryItem({ role, content }: Message): ChatHistoryItem {
  if (role === "assistant") return { type: "model", response: [content] };
  return role === "system" ? { type: "system", text: content } : { type: "user", text: content };
}
