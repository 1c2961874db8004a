/** How one kind of OpenAI-compatible server differs. Each is sent only what it is known to take. */
export interface Profile {
  /** Matches the hosts, with their ports, for which it is chosen. */
  host?: RegExp;
  /** `bare-schema` puts the schema directly in `json_schema`. With `none`, only the prompt asks for JSON. */
  json: "schema" | "bare-schema" | "object" | "none";
  /** Past this many enum values in all it refuses a schema, and is asked for any JSON object. */
  mostEnumValues?: number;
  outputCap: "max_tokens" | "max_completion_tokens";
  /** Streaming sends headers early, which frees one of Cloudflare's six connections. */
  streams: boolean;
  /** The highest temperature that it honours, or null if it honours none. */
  maxTemperature: number | null;
  /** Output tokens allowed beyond what the reply itself needs. */
  thinkingRoom: number;
  /** Set where the server cuts an overlong prompt and does not say so: the least that it has by default. */
  guessedContextTokens?: number;
  extraBody?: Record<string, unknown>;
}

const standard: Profile = {
  json: "schema",
  outputCap: "max_tokens",
  streams: true,
  maxTemperature: 2,
  thinkingRoom: 1024,
};
const thinker: Profile = { ...standard, thinkingRoom: 8192 };
const ofOpenAi = { outputCap: "max_completion_tokens", mostEnumValues: 1000 } as const;
const ofOpenRouter = { extraBody: { provider: { require_parameters: true } } };

const table = {
  standard,
  vllm: standard,
  sglang: standard,
  "llama-cpp": standard,
  openai: { ...standard, ...ofOpenAi, host: /^api\.openai\.com$/ },
  "openai-reasoning": { ...thinker, ...ofOpenAi, maxTemperature: null },
  // Its schemas take at most 100 properties, and no limits on a list's length.
  azure: { ...standard, ...ofOpenAi, json: "object", host: /\.(openai|services\.ai|cognitiveservices)\.azure\.com$/ },
  "azure-reasoning": { ...thinker, ...ofOpenAi, json: "object", maxTemperature: null },
  ollama: { ...standard, guessedContextTokens: 4096, host: /:11434$/ },
  deepseek: { ...thinker, json: "object", maxTemperature: null, thinkingRoom: 4096, host: /^api\.deepseek\.com$/ },
  openrouter: { ...standard, ...ofOpenRouter, host: /^openrouter\.ai$/ },
  "openrouter-reasoning": { ...thinker, ...ofOpenRouter, maxTemperature: null },
  ark: { ...standard, json: "none", host: /^ark\..*\.(volces|bytepluses)\.com$/ },
  anthropic: { ...standard, json: "none", maxTemperature: 1, host: /^api\.anthropic\.com$/ },
  "anthropic-reasoning": { ...thinker, json: "none", maxTemperature: null },
  gemini: { ...thinker, host: /^generativelanguage\.googleapis\.com$/ },
  "gemini-3": { ...thinker, maxTemperature: null },
  "workers-ai": { ...standard, json: "bare-schema", streams: false, host: /^api\.cloudflare\.com$/ },
  embedded: { ...standard, streams: false, thinkingRoom: 0 },
} satisfies Record<string, Profile>;

export type ProfileName = keyof typeof table;
export const profiles: Record<ProfileName, Profile> = table;
export const profileNames = Object.keys(table) as ProfileName[];

export function guessProfile(url: URL, model: string): ProfileName {
  const name = profileNames.find((each) => profiles[each].host?.test(url.host)) ?? "standard";
  if ((name === "openai" || name === "azure") && /^(o\d|gpt-[5-9])/.test(model)) return `${name}-reasoning`;
  // From Opus 4.7 on, a request with a temperature is refused.
  const takesTemperature = /^claude-(3|(haiku|sonnet|opus)-4(-[0-6](?!\d)|-20|$))/.test(model);
  return name === "anthropic" && !takesTemperature ? "anthropic-reasoning" : name;
}

const forGemini3: Partial<Record<ProfileName, ProfileName>> = {
  gemini: "gemini-3",
  openrouter: "openrouter-reasoning",
};

/** From version 3, Gemini may loop below its default temperature. An operator's own choice of temperature stands. */
export function fitProfile(name: ProfileName, model: string, extraBody: object = {}): ProfileName {
  const needsDefault = /(^|\/)gemini-([3-9]|\d\d)\b/.test(model) && !("temperature" in extraBody);
  return (needsDefault && forGemini3[name]) || name;
}

/** The parameters that this kind of server will not apply as asked. */
export function droppedParameters(name: ProfileName, temperature: number): string[] {
  const { json, maxTemperature } = profiles[name];
  return [
    ...(json === "object" || json === "none" ? ["json_schema"] : []),
    ...(maxTemperature === null || temperature > maxTemperature ? ["temperature"] : []),
  ];
}

export function jsonModeFor({ json, mostEnumValues }: Profile, schema: object): Profile["json"] {
  return mostEnumValues && enumValuesIn(schema) > mostEnumValues ? "object" : json;
}

function enumValuesIn(schema: object): number {
  const inner = Object.values(schema).filter((value) => typeof value === "object");
  return inner.reduce((count, each) => count + enumValuesIn(each), (schema as { enum?: unknown[] }).enum?.length ?? 0);
}
