import { Problem } from "../core/problem.ts";
import type { CallFailure } from "./causes.ts";
import type { Model } from "./models.ts";
import { profiles } from "./profiles.ts";

const bytesPerToken = 3;

/** Keeps back a request that the server might cut in silence. Only a limit that the operator set blames the response. */
export function contextFailure(model: Model, countBytes: () => number): CallFailure | undefined {
  const tokens = model.context_tokens ?? profiles[model.profile].guessedContextTokens;
  if (!tokens || countBytes() <= tokens * bytesPerToken) return undefined;
  const finding = `At ${bytesPerToken} bytes a token, the request is over the ${tokens} tokens of context`;
  return model.context_tokens
    ? { code: "response_too_long", message: `${finding} that ${settingOf(model)} allows.` }
    : { code: "judge_rejected", message: `${finding} that ${model.model} is guessed to have. ${adviceFor(model)}` };
}

/**
 * For a request that trains. Past a guess, a long response would earn its siblings' mean, and many would stop the run.
 * So the run is refused at its first request, whatever the lengths in it.
 */
export function refuseGuessedContext(model: Model): void {
  if (model.context_tokens || !profiles[model.profile].guessedContextTokens) return;
  throw new Problem("not_configured", `Training needs to know the context of ${model.model}. ${adviceFor(model)}`);
}

function adviceFor(model: Model): string {
  return `Set ${settingOf(model)} to the context that "ollama ps" shows.`;
}

function settingOf({ name }: Model): string {
  if (name === "generator") return "GENERATOR_CONTEXT_TOKENS";
  return name === "default"
    ? "JUDGE_CONTEXT_TOKENS"
    : "JUDGE_CONTEXT_TOKENS (for this judge, context_tokens in JUDGES)";
}
