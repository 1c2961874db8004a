/** The server's own words. The rest of a body may echo the response, which must not decide what kind of error this is. */
export function wordsOf(body: string): string {
  const text = body.slice(0, 20_000);
  const fields = ["message", "param", "code"].flatMap(
    (name) => new RegExp(`"${name}"\\s*:\\s*"((?:[^"\\\\]|\\\\.)*)`).exec(text)?.[1] ?? [],
  );
  return (fields.length > 0 ? fields.join(" ") : text).replace(/\s+/g, " ").trim();
}

/** OpenRouter says only "Provider returned error", and nests the provider's own body. */
export function nestedWordsOf(body: string): string {
  try {
    const parsed = JSON.parse(body);
    const raw = (parsed.error ?? parsed).metadata?.raw ?? "";
    return wordsOf(typeof raw === "string" ? raw : JSON.stringify(raw));
  } catch {
    return "";
  }
}

/** A short key is often a dummy, whose letters turn up inside other words. One as short as "x" is no secret. */
export function withoutKey(words: string, key = ""): string {
  if (key.length < 4) return words;
  return words.replaceAll(key, (_, at: number) => {
    const isInWord = /[a-z]/i.test(words.charAt(at - 1) + words.charAt(at + key.length));
    return key.length < 8 && isInWord ? key : "[key]";
  });
}
