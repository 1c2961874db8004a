import { hashOf } from "../core/hash.ts";
import type { Message } from "../core/transcript/conversation.ts";

const controlTokenStart =
  /<(?=[|｜][^\s<>]{1,64}[|｜]?>|(?:start|end)_of_turn>|\/?s>|[be]os>)|\[(?=\/?(?:INST|SYSTEM_PROMPT)\])/g;

/** Servers turn a chat-template token in a message into a real turn boundary. A space keeps it as text. */
export function defuse(text: string): string {
  return text.replace(controlTokenStart, "$& ");
}

/** The tag carries a hash of the text, so the text cannot contain its own closing tag. */
export function enclose(name: string, text: string): string {
  const tag = `${name}-${hashOf(text).slice(0, 12)}`;
  return `<${tag}>\n${defuse(text)}\n</${tag}>`;
}

/** Only a line's first column can start a new turn or item, so every further line is indented. */
function hanging(text: string): string {
  return text.replace(/\r\n?|[\n\v\f\u0085\u2028\u2029]/g, "\n  ");
}

export function encloseConversation(prompt: Message[]): string {
  const [only] = prompt;
  if (prompt.length === 1 && only?.role === "user") return enclose("prompt", only.content);
  return enclose("prompt", prompt.map(({ role, content }) => hanging(`${role}: ${content}`)).join("\n"));
}

/** Numbers run from 1, and are the keys of the reply. */
export function numbered(texts: string[]): string {
  return texts.map((text, index) => `${index + 1}. ${hanging(defuse(text))}`).join("\n");
}
