import { z } from "zod";

const partSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("image_url"), image_url: z.object({ url: z.string() }) }),
]);
export type Part = z.infer<typeof partSchema>;

const toolCallSchema = z.object({
  id: z.string().optional(),
  type: z.literal("function"),
  function: z.object({ name: z.string(), arguments: z.string() }),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

/** One turn of a prompt or a response. Every format is read into this, which is OpenAI's, so that trainers can take it back. */
export const messageSchema = z.object({
  role: z.string(),
  content: z.union([z.string(), z.array(partSchema)]).describe("A list only where it holds an image."),
  reasoning_content: z.string().optional(),
  tool_calls: z.array(toolCallSchema).optional(),
  tool_call_id: z.string().optional(),
  name: z.string().optional().describe("The tool that gave a result."),
  is_error: z.literal(true).optional(),
  finish_reason: z.literal("length").optional(),
});

export type Message = z.infer<typeof messageSchema> & {
  /** It only looks like another speaker's: the policy may have written it. */
  unverified?: true;
};

export function textOf(message: Pick<Message, "content"> | undefined): string {
  const content = message?.content ?? "";
  if (typeof content === "string") return content;
  return content.map((part) => (part.type === "text" ? part.text : "[image]")).join("");
}

export function imagesOf(messages: Message[]): string[] {
  return messages
    .flatMap(({ content }) => (typeof content === "string" ? [] : content))
    .flatMap((part) => (part.type === "image_url" ? part.image_url.url : []));
}

export function isToolRole(role: string): boolean {
  return role === "tool" || role === "function" || role === "ipython";
}

export function isTextOnly({ content, tool_calls }: Message): boolean {
  return typeof content === "string" && !tool_calls;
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
  return prompt.map(({ role, content, tool_calls }) => ({
    role,
    content: typeof content === "string" ? normalText(content) : content,
    ...(tool_calls && { tool_calls: tool_calls.map(({ id: _, ...call }) => call) }),
  }));
}

/** In code points, as Python's `len` counts. */
export function countCharacters(text: string): number {
  return text.length - (text.match(/[\uDC00-\uDFFF]/g)?.length ?? 0);
}
