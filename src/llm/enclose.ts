import { hashOf } from "../core/hash.ts";
import type { Message, Part } from "../core/transcript/conversation.ts";
import { textOf } from "../core/transcript/conversation.ts";
import { lineBreak, show } from "../core/transcript/show.ts";

const controlTokenStart =
  /<(?=[|｜][^\s<>]{1,64}[|｜]?>|(?:start|end)_of_turn>|\/?s>|[be]os>|(?:turn|channel|tool_call|tool_response)\|>)|\[(?=\/?(?:INST|SYSTEM_PROMPT)\])/g;

/** Servers turn a chat-template token in a message into a real turn boundary. A space keeps it as text. */
export function defuse(text: string): string {
  return text.replace(controlTokenStart, "$& ");
}

/** The tag carries a hash of the text, so the text cannot contain its own closing tag. */
export function enclose(name: string, text: string, hash = hashOf(text)): string {
  const tag = `${name}-${hash.slice(0, 12)}`;
  return `<${tag}>\n${defuse(text)}\n</${tag}>`;
}

/** Only a line's first column can start a new turn or item, so every further line is indented. */
function hanging(text: string): string {
  return text.replace(lineBreak, "\n  ");
}

export function encloseConversation(prompt: Message[]): string {
  const [only] = prompt;
  if (prompt.some(({ tool_calls }) => tool_calls)) return enclose("prompt", show(prompt));
  if (prompt.length === 1 && only?.role === "user") return enclose("prompt", textOf(only));
  return enclose("prompt", prompt.map((message) => hanging(`${message.role}: ${textOf(message)}`)).join("\n"));
}

/** A block of text, or the images that the block before it marks as [image]. */
export type Block = string | string[];

export function contentOf(blocks: Block[]): Message["content"] {
  const filled = blocks.filter(({ length }) => length > 0);
  if (filled.every((block) => typeof block === "string")) return filled.join("\n\n");
  return filled.flatMap((block): Part[] =>
    typeof block === "string"
      ? [{ type: "text", text: `${block}\n\n` }]
      : block.map((url) => ({ type: "image_url", image_url: { url } })),
  );
}

/** Numbers run from 1, and are the keys of the reply. */
export function numbered(texts: string[]): string {
  return texts.map((text, index) => `${index + 1}. ${hanging(defuse(text))}`).join("\n");
}
