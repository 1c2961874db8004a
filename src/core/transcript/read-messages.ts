import { z } from "zod";
import { limits } from "../limits.ts";
import { type Path, Problem } from "../problem.ts";
import { isRecord } from "../validate.ts";
import { imagesOf, isToolRole, type Message, type Part, type ToolCall, textOf } from "./conversation.ts";
import { parseJson, toolCall } from "./tool-calls.ts";

/** Not strict: trainers add fields of their own that are not part of the text. */
const givenMessage = z
  .looseObject({ role: z.string().min(1).max(64).nullish() })
  .meta({ id: "Message", description: "An OpenAI chat message, a Responses item or an Anthropic message." });

export const chatText = z.union([z.string(), z.array(givenMessage), givenMessage], {
  error: 'must be a string, or chat messages such as [{"role": "user", "content": "…"}].',
});
export type ChatText = z.infer<typeof chatText>;

type Item = Record<string, unknown>;
type Piece = Part | ToolCall | { type: "thinking"; text: string } | { type: "result"; message: Message };

/** By the `type` of a content part, an Anthropic block or a Responses item. The first that matches reads it. */
const readers: [RegExp, (item: Item, at: Path) => Piece[]][] = [
  [/^(|text|input_text|output_text|refusal)$/, (item, at) => [textPart(item.text ?? item.refusal, at)]],
  [/^(thinking|redacted_thinking|reasoning|reasoning_text)$/, (item) => [thinkingPart(item.thinking ?? item.text)]],
  [/^(image|image_url|input_image|computer_screenshot)$/, (item, at) => [imagePart(item, at)]],
  [/tool_result$|_call_output$/, (item, at) => [resultOf(item, item.content ?? item.output, at)]],
  [/tool_use$|_call$/, callWithResult],
];

function refuse(detail: string, at: Path): never {
  throw new Problem("invalid_request", detail, at);
}

function textPart(text: unknown, at: Path): Part {
  // A lone surrogate, left by a cut token, makes some judge servers fail.
  return typeof text === "string"
    ? { type: "text", text: text.toWellFormed() }
    : refuse("A part needs its `text`.", at);
}

function thinkingPart(text: unknown): Piece {
  return { type: "thinking", text: typeof text === "string" ? text.toWellFormed() : "" };
}

function imagePart({ image_url, image, url: bare, source }: Item, at: Path): Part {
  const encoded = isRecord(source) && source.data ? `data:${source.media_type};base64,${source.data}` : undefined;
  const url = (isRecord(image_url) ? image_url.url : image_url) ?? image ?? bare ?? encoded;
  if (typeof url === "string" && /^data:image\/[\w.+-]{1,32};base64,(?!$)/.test(url) && !/[^\x20-\x7e]/.test(url)) {
    return { type: "image_url", image_url: { url } };
  }
  return refuse("An image must be a data URL, as in data:image/png;base64,…. No address is fetched.", at);
}

function callOf(given: unknown): ToolCall {
  const item = typeof given === "string" ? parseJson(given) : given;
  // A policy can write a malformed call, which must not cost its siblings their rewards.
  if (!isRecord(item)) return toolCall("", given);
  const call = [item.function, item.custom].find(isRecord) ?? item;
  // A hosted tool's call is named by its type alone.
  const name = call.name ?? /^(?!function_|tool_)(\w+)_call$/.exec(String(item.type))?.[1];
  if (typeof name !== "string") return toolCall("", call, item.id);
  const { type, id, call_id, status, name: _, output, outputs, results, result, error, ...rest } = call;
  const input = call.arguments ?? call.input ?? call.action ?? (call.name ? {} : rest);
  return toolCall(name, input, item.call_id ?? item.id);
}

/** A hosted tool's item holds its result too. */
function callWithResult(item: Item, at: Path): Piece[] {
  const output = item.output ?? item.outputs ?? item.results ?? item.result ?? item.error ?? undefined;
  const result = { call_id: item.call_id ?? item.id, is_error: Boolean(item.error) };
  return [callOf(item), ...(output === undefined ? [] : [resultOf(result, output, at)])];
}

const mediaType = /^((input_|output_)?(image|audio|file|video)(_url)?|document|computer_screenshot)$/;
const mediaFields = ["image_url", "image", "source", "input_audio", "file", "file_data", "file_id"];

/** By its shape too, since a directory's listing also has entries of type "file". */
function isContentPart(given: unknown): boolean {
  if (!isRecord(given)) return false;
  if (mediaType.test(String(given.type))) return mediaFields.some((name) => given[name]);
  const isText = given.type ? /^(input_|output_)?text$/.test(String(given.type)) : Object.keys(given).length === 1;
  return isText && typeof given.text === "string";
}

/** A tool may give any JSON. Only content parts are read as such. */
function resultOf(item: Item, output: unknown, at: Path): Piece {
  const id = item.tool_call_id ?? item.tool_use_id ?? item.call_id;
  const list = [output ?? ""].flat();
  const parts = (list.some(isContentPart) ? list : [output ?? ""]).flatMap((each, index) =>
    isContentPart(each)
      ? (piecesOf(each as Item, [...at, "content", index]) as Part[])
      : textPart(typeof each === "string" ? each : JSON.stringify(each), at),
  );
  const message: Message = {
    role: item.role ? String(item.role).toLowerCase() : "tool",
    content: contentOf(parts),
    ...(typeof id === "string" && { tool_call_id: id }),
    ...(typeof item.name === "string" && { name: item.name.toWellFormed() }),
    ...(item.is_error === true && { is_error: true }),
  };
  return { type: "result", message };
}

function piecesOf(item: Item, at: Path): Piece[] {
  const type = String(item.type ?? "");
  const read = readers.find(([types]) => types.test(type))?.[1];
  if (!read && typeof item.text === "string") return [textPart(item.text, at)];
  return read?.(item, at) ?? refuse(`A judge cannot be shown a part of type "${type.slice(0, 64)}". Remove it.`, at);
}

function piecesOfMessage(message: Item, role: string, at: Path): Piece[] {
  const { content, refusal, tool_calls, function_call } = message;
  // A turn of thinking or calls alone has no content. Text under another name must not pass for that.
  if (
    !Object.keys(message).some((key) => /^(content$|reasoning|thinking|tool_calls|function_call|refusal)/.test(key))
  ) {
    refuse("A message needs its text in `content`.", at);
  }
  if (isToolRole(role)) return [resultOf(message, content, at)];
  const parts = typeof content === "string" ? [content] : (content ?? []);
  if (!Array.isArray(parts)) return refuse("`content` must be a string or a list of parts.", [...at, "content"]);
  const thinking = message.reasoning_content ?? message.reasoning ?? message.thinking;
  return [
    ...(typeof thinking === "string" ? [thinkingPart(thinking)] : []),
    ...parts.flatMap((part, index) =>
      isRecord(part) ? piecesOf(part, [...at, "content", index]) : textPart(part, [...at, "content", index]),
    ),
    ...(refusal ? [textPart(refusal, at)] : []),
    ...[tool_calls || function_call || []].flat().map(callOf),
  ];
}

function contentOf(parts: Part[]): Message["content"] {
  return parts.some(({ type }) => type === "image_url") ? parts : textOf({ content: parts });
}

/** A whole body of one of the APIs stands for the turns in it. */
function itemsOf(given: Item | Item[], at: Path): [Item, Path][] {
  if (Array.isArray(given)) return given.map((item, index) => [item, [...at, index]]);
  const key = given.role || given.type ? undefined : ["messages", "input", "output"].find((name) => given[name]);
  const turns = key && z.array(givenMessage).safeParse(given[key]).data;
  if (!turns) return [[given, at]];
  const system = key === "output" ? undefined : (given.system ?? given.instructions);
  const opening = system ? itemsOf({ role: "system", content: system }, at) : [];
  const items = [...opening, ...itemsOf(turns, [...at, key])];
  return isCutOff(given) ? [...items, [{ role: "assistant", content: "", finish_reason: "length" }, at]] : items;
}

function isCutOff({ finish_reason, stop_reason, status }: Item): boolean {
  return finish_reason === "length" || stop_reason === "max_tokens" || status === "incomplete";
}

/** `role` is the speaker of text that names none. */
export function toMessages(given: ChatText, role: "user" | "assistant", at: Path = []): Message[] {
  if (typeof given === "string") return [{ role, content: given.toWellFormed() }];
  const turns: { message: Message; parts?: Part[] }[] = [];
  for (const [item, path] of itemsOf(given, at)) {
    const named = typeof item.role === "string" ? item.role.toLowerCase() : undefined;
    if (!named && !item.type) refuse("A message needs its `role`.", [...path, "role"]);
    // An item with no role goes on with the turn before it.
    const first = named ? turns.length : 0;
    const pieces = named ? piecesOfMessage(item, named, path) : piecesOf(item, path);
    if (named && pieces.length === 0) pieces.push(textPart("", path));
    for (const piece of pieces) {
      if (piece.type === "result") {
        turns.push(piece);
        continue;
      }
      const isPart = piece.type === "text" || piece.type === "image_url";
      const speaker = named ?? (isPart ? role : "assistant");
      const last = turns.length > first ? turns.at(-1) : undefined;
      if (last?.message.role !== speaker || (isPart && last.message.tool_calls)) {
        turns.push({ message: { role: speaker, content: "" }, parts: [] });
      }
      const { message, parts } = turns.at(-1) as (typeof turns)[number];
      if (isPart) parts?.push(piece);
      else if (piece.type === "thinking") message.reasoning_content = (message.reasoning_content ?? "") + piece.text;
      else if (message.tool_calls) message.tool_calls.push(piece);
      else message.tool_calls = [piece];
    }
    const last = turns.at(-1)?.message;
    if (last?.role === "assistant" && isCutOff(item)) last.finish_reason = "length";
  }
  return turns.map(({ message, parts }) => (parts ? { ...message, content: contentOf(parts) } : message));
}

export function readPrompt(given: ChatText, at: Path): Message[] {
  const messages = toMessages(given, "user", at).map(({ reasoning_content, finish_reason, ...message }) => message);
  if (messages.every((message) => textOf(message).trim() === "")) {
    refuse("The prompt is empty. Give the question that was answered.", at);
  }
  const json = JSON.stringify(messages);
  const imageCharacters = imagesOf(messages).reduce((total, url) => total + url.length, 0);
  if (json.length - imageCharacters > limits.promptCharacters) {
    throw new Problem("too_large", `A prompt may hold ${limits.promptCharacters} characters.`, at);
  }
  if (imageCharacters > 0 && Buffer.byteLength(json) > limits.promptBytes) {
    const detail = `With its images, as data URLs, a prompt may take ${limits.promptBytes} bytes. Scale them down.`;
    throw new Problem("too_large", detail, at);
  }
  return messages;
}
