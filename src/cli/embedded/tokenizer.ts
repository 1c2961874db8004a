import { z } from "zod";
import { type ModelFiles, readJson, readText } from "./files.ts";
import { flag, integers, type Metadata, text, texts, whole } from "./gguf.ts";

/** One stage of a tokenizer.json: a pre-tokenizer or a post-processor. */
interface Step {
  type: string;
  pretokenizers?: Step[];
  processors?: Step[];
  single?: { SpecialToken?: { id: string } }[];
  pattern?: { Regex?: string };
  behavior?: string;
  invert?: boolean;
  individual_digits?: boolean;
  add_prefix_space?: boolean;
  use_regex?: boolean;
}

interface Tokenizer {
  model?: {
    type?: string;
    vocab: Record<string, number>;
    merges: (string | [string, string])[];
    byte_fallback?: boolean;
    ignore_merges?: boolean;
    continuing_subword_prefix?: string | null;
    end_of_word_suffix?: string | null;
  };
  added_tokens?: {
    id: number;
    content: string;
    special: boolean;
    lstrip?: boolean;
    rstrip?: boolean;
    single_word?: boolean;
  }[];
  normalizer?: Step | null;
  pre_tokenizer?: Step | null;
  post_processor?: Step | null;
}

const tokenName = z
  .union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)])
  .nullish();
const settingsSchema = z.object({
  bos_token: tokenName,
  eos_token: tokenName,
  chat_template: z.union([z.string(), z.array(z.object({ name: z.string(), template: z.string() }))]).nullish(),
});

const llama3Pattern = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

/** llama.cpp has its ways of splitting text built in, each under a name. The keys are what `describe` gives. */
const preTokenizers = new Map([
  ["ByteLevel", "gpt-2"],
  ["Digits, ByteLevel", "smollm"],
  [`Split ${llama3Pattern}, ByteLevel without regex, ignore_merges`, "llama-bpe"],
]);

const tokenTypes = { normal: 1, control: 3, added: 4, unused: 5 };

const unsupported = (what: string) =>
  new Error(`Its tokenizer ${what}, which is not supported. Give a GGUF of it instead.`);

/** The tokenizer and the chat template as GGUF metadata. Refuses one that llama.cpp would run differently. */
export async function readTokenizer(files: ModelFiles, vocabularySize: number): Promise<Metadata> {
  if (!files.has("tokenizer.json") && files.has("tokenizer.model")) throw unsupported("is SentencePiece");
  const tokenizer = await readJson<Tokenizer>(files, "tokenizer.json");
  const { model, added_tokens = [], normalizer } = tokenizer;
  if (model?.byte_fallback || model?.type === "Unigram") throw unsupported("is SentencePiece");
  if (model?.type !== "BPE") throw unsupported(`is of type ${model?.type}`);
  if (!model.vocab || !model.merges) throw new Error("Its tokenizer.json lacks a vocabulary or merges.");
  if (model.continuing_subword_prefix || model.end_of_word_suffix) throw unsupported("marks parts of words");
  if (normalizer) throw unsupported(`has the normalizer ${normalizer.type}`);
  const stripping = added_tokens.find(({ lstrip, rstrip, single_word }) => lstrip || rstrip || single_word);
  if (stripping) throw unsupported(`sets lstrip, rstrip or single_word on ${stripping.content}`);
  const splitting = [
    ...stepsOf(tokenizer.pre_tokenizer).map(describe),
    ...(model.ignore_merges ? ["ignore_merges"] : []),
  ].join(", ");
  const pre = preTokenizers.get(splitting);
  if (!pre) throw unsupported(`has the pre-tokenizer "${splitting}"`);

  // The embedding may have more rows than there are tokens.
  const tokens = Array.from({ length: vocabularySize }, (_, id) => `[unused ${id}]`);
  const types = tokens.map(() => tokenTypes.unused);
  const put = (id: number, token: string, type: number) => {
    if (!(id < vocabularySize))
      throw new Error(`Its token ${token} has id ${id}, past the vocab_size of its config.json.`);
    [tokens[id], types[id]] = [token, type];
  };
  for (const [token, id] of Object.entries(model.vocab)) put(id, token, tokenTypes.normal);
  for (const { id, content, special } of added_tokens)
    put(id, content, special ? tokenTypes.control : tokenTypes.added);

  const { data: settings, error } = settingsSchema.safeParse(await readJson(files, "tokenizer_config.json"));
  if (!settings) throw new Error(`Its tokenizer_config.json has a malformed ${String(error.issues[0]?.path[0])}.`);
  const end = tokens.indexOf(settings.eos_token ?? "");
  if (end < 0) throw new Error("Its tokenizer_config.json names no eos_token that is in the vocabulary.");
  const opening = openingToken(tokenizer);
  const start = tokens.indexOf(opening ?? settings.bos_token ?? "");
  return {
    "tokenizer.ggml.model": text("gpt2"),
    "tokenizer.ggml.pre": text(pre),
    "tokenizer.ggml.tokens": texts(tokens),
    "tokenizer.ggml.token_type": integers(types),
    "tokenizer.ggml.merges": texts(model.merges.map((merge) => (typeof merge === "string" ? merge : merge.join(" ")))),
    // Left out, it would be token 11, whatever that is.
    "tokenizer.ggml.bos_token_id": whole(start < 0 ? end : start),
    "tokenizer.ggml.eos_token_id": whole(end),
    "tokenizer.ggml.add_bos_token": flag(opening !== undefined),
    "tokenizer.chat_template": text(await chatTemplate(files, settings.chat_template)),
  };
}

function stepsOf(step: Step | null | undefined): Step[] {
  return step ? ((step.pretokenizers ?? step.processors)?.flatMap(stepsOf) ?? [step]) : [];
}

function describe(step: Step): string {
  const traits = [
    step.pattern && (step.pattern.Regex ?? JSON.stringify(step.pattern)),
    step.behavior !== "Isolated" && step.behavior,
    step.invert && "inverted",
    step.type === "Digits" && !step.individual_digits && "in runs",
    step.add_prefix_space && "with a prefix space",
    step.use_regex === false && "without regex",
  ];
  return [step.type, ...traits.filter(Boolean)].join(" ");
}

function openingToken({ post_processor }: Tokenizer): string | undefined {
  return stepsOf(post_processor).find(({ single }) => single)?.single?.[0]?.SpecialToken?.id;
}

async function chatTemplate(
  files: ModelFiles,
  given: z.infer<typeof settingsSchema>["chat_template"],
): Promise<string> {
  const inSettings = Array.isArray(given) ? given.find(({ name }) => name === "default")?.template : given;
  const template = (await readText(files, "chat_template.jinja")) ?? inSettings;
  if (!template) throw new Error("It has no chat template, and a judge must be a chat model.");
  return template;
}
