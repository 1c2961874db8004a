import { z } from "zod";
import { limits } from "../limits.ts";
import { type Path, Problem } from "../problem.ts";

export const messageSchema = z.object({ role: z.string(), content: z.string() });
export type Message = z.infer<typeof messageSchema>;

const textPart = z.object({ text: z.string({ error: "only text can be judged: remove image and audio parts." }) });

/** Not strict: trainers add fields of their own, such as `reasoning_content`, that are not part of the text. */
const chatMessage = z
  .object({
    role: z.string().min(1).max(64),
    content: z
      .union([z.string(), z.array(textPart), z.null()], { error: "must be a string or a list of text parts." })
      .optional(),
  })
  // A turn of thinking or tool calls alone has no content. Text under another name must not pass for that.
  .loose()
  .refine(
    (message) =>
      "content" in message || Object.keys(message).some((key) => /^(reasoning|thinking|tool_calls)/.test(key)),
    {
      error: "a message needs its text in `content`.",
    },
  )
  .meta({ id: "Message" });

export const chatText = z.union([z.string(), z.array(chatMessage).max(limits.messages), chatMessage], {
  error: 'must be a string, or chat messages such as [{"role": "user", "content": "…"}].',
});
export type ChatText = z.infer<typeof chatText>;

export function toMessages(text: ChatText, role: "user" | "assistant"): Message[] {
  return [text].flat().map((message) => {
    const given = typeof message === "string" ? { role, content: message } : message;
    const content = Array.isArray(given.content) ? given.content.map((part) => part.text).join("") : given.content;
    // A lone surrogate, left by a cut token, makes some judge servers fail.
    return { role: given.role.toLowerCase(), content: (content ?? "").toWellFormed() };
  });
}

export function readPrompt(text: ChatText, at: Path): Message[] {
  const messages = toMessages(text, "user");
  if (messages.every(({ content }) => content.trim() === "")) {
    throw new Problem("invalid_request", "The prompt is empty. Give the question that was answered.", at);
  }
  if (JSON.stringify(messages).length > limits.promptCharacters) {
    throw new Problem("too_large", `A prompt may hold ${limits.promptCharacters} characters.`, at);
  }
  return messages;
}

/** Unicode's NFC. It sorts a run of combining marks in quadratic time, so text with a run that no language has is left alone. */
export function composed(text: string): string {
  return /\p{M}{32}/u.test(text) ? text : text.normalize("NFC");
}

/** Takes out the differences that come from how a file was saved, so that they change no id. */
export function normalText(text: string): string {
  return composed(text.toWellFormed()).replace(/\r\n?/g, "\n").trim();
}

/** What identifies a prompt. The prompt itself is kept as given, since it is exported for training. */
export function normalPrompt(prompt: Message[]): Message[] {
  return prompt.map(({ role, content }) => ({ role, content: normalText(content) }));
}
