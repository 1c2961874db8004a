import { createParser } from "eventsource-parser";

interface Part {
  content?: unknown;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
}

/** A whole reply, or one event of a stream. */
interface Chunk {
  error?: { code?: unknown; status?: unknown };
  choices?: { delta?: Part; message?: Part; finish_reason?: string | null }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    total_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number } | null;
    prompt_cache_hit_tokens?: number;
  } | null;
}

export interface Reply {
  text: string;
  reasoning: string;
  /** The length of the whitespace that it ends with. */
  blanks: number;
  finish?: string;
  refused?: boolean;
  error?: Chunk["error"];
  usage?: Chunk["usage"];
}

/** No layout of JSON has this much whitespace in a row. */
const endlessBlanks = 512;
/** Less will do as a sign where the output cap ended the run. */
const blanksAtCap = 32;

export async function readReply(response: Response, onToken: () => void): Promise<Reply> {
  const reply: Reply = { text: "", reasoning: "", blanks: 0 };
  if (!response.headers.get("content-type")?.includes("event-stream")) {
    // Gemini wraps an error in a list.
    for (const chunk of [(await response.json()) as Chunk | Chunk[]].flat()) absorb(reply, chunk);
    return { ...reply, finish: reply.finish ?? "stop" };
  }
  const events = createParser({
    onEvent({ data }) {
      if (data === "[DONE]") reply.finish ??= "stop";
      else if (data !== "" && absorb(reply, JSON.parse(data))) onToken();
    },
  });
  const decoder = new TextDecoder();
  const body = (response.body as ReadableStream<Uint8Array>).getReader();
  for (let piece = await body.read(); !piece.done; piece = await body.read()) {
    events.feed(decoder.decode(piece.value, { stream: true }));
    if (!reply.finish && isStuckOnWhitespace(reply)) {
      await body.cancel();
      return reply;
    }
  }
  events.feed("\n\n");
  return reply;
}

/** Gives whether the chunk held a token. Some servers send the role, and nothing else, before they have read the prompt. */
function absorb(reply: Reply, { error, choices, usage }: Chunk): boolean {
  const choice = choices?.[0];
  const { content, refusal, reasoning, reasoning_content } = choice?.delta ?? choice?.message ?? {};
  const text = textOf(content);
  // Some servers send the same thinking under both names.
  const thought = textOf(reasoning || reasoning_content);
  reply.text += text;
  reply.reasoning += thought;
  const written = text || thought;
  const solid = written.trimEnd().length;
  reply.blanks = (solid > 0 ? 0 : reply.blanks) + written.length - solid;
  reply.refused ||= Boolean(refusal);
  reply.finish = choice?.finish_reason || reply.finish;
  reply.error ??= error;
  reply.usage = usage ?? reply.usage;
  return Boolean(content || thought);
}

function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  // Mistral gives a list of parts, with its thinking among them.
  if (Array.isArray(content)) return content.map((part) => (part?.type === "text" ? part.text : "")).join("");
  // Workers AI may give the JSON as an object.
  return content ? JSON.stringify(content) : "";
}

/** A JSON grammar allows any amount of whitespace, and a model can get stuck writing it. */
export function isStuckOnWhitespace({ finish, blanks }: Reply): boolean {
  return finish === "length" ? blanks >= blanksAtCap : !finish && blanks >= endlessBlanks;
}

/** A reasoning parser that waits for thinking to close files all of a constrained reply under reasoning. */
export function answerIn({ text, reasoning, finish }: Reply): string {
  if (finish !== "stop" || text.trim() !== "" || !reasoning.trimStart().startsWith("{")) return text;
  try {
    JSON.parse(reasoning);
    return reasoning;
  } catch {
    return text;
  }
}
