/** How one family of models sets its thinking apart. A chat template may have written the opening itself. */
export interface ThinkingMarkers {
  opening: string;
  closing: RegExp;
  /** Follows the answer. */
  ending?: string;
}

export const thinkingMarkers: Record<string, ThinkingMarkers> = {
  think: { opening: "<think>", closing: /<\/think>/ },
  harmony: {
    opening: "<|channel|>analysis<|message|>",
    // The second form is what is left once special tokens are stripped.
    closing: /<\|channel\|>final(?: ?<\|constrain\|>\w{0,16})?(?:<\|message\|>)?|assistantfinal/,
    ending: "<|return|>",
  },
  gemma: { opening: "<|channel>thought", closing: /<channel\|>/ },
  seed: { opening: "<seed:think>", closing: /<\/seed:think>/ },
  mistral: { opening: "[THINK]", closing: /\[\/THINK\]/ },
};

export const anyClosing = new RegExp(
  Object.values(thinkingMarkers)
    .map(({ closing }) => closing.source)
    .join("|"),
);
