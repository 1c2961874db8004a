const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** What stands where there is no number. A missing one never shows as 0. */
export const missing = "–";

type Maybe = number | null | undefined;

export const count = (value: number): string => whole.format(value);
export const compact = (value: number): string => brief.format(value).replace("-", "−");

export function counted(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : many}`;
}

export function fixed(value: Maybe, digits = 2): string {
  return typeof value === "number" ? Number(value.toFixed(digits)).toFixed(digits).replace("-", "−") : missing;
}

export function signed(value: Maybe, digits = 2): string {
  return `${Number(value?.toFixed(digits)) > 0 ? "+" : ""}${fixed(value, digits)}`;
}

/** A weight, with no more digits than it needs. */
export function plain(value: number): string {
  return String(Number(value.toPrecision(4))).replace("-", "−");
}

export function percent(share: Maybe): string {
  return typeof share === "number" ? `${fixed(100 * share, 0)}%` : missing;
}

/** A cost of 0 means that no prices are set. */
export function money(cost: number): string {
  return cost === 0 ? missing : fixed(cost, cost < 1 ? 4 : 2);
}

export function day(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function excerpt(text: string, length: number): string {
  const characters = [...text.slice(0, 2 * length + 2)];
  return characters.length > length ? `${characters.slice(0, length).join("")}…` : text;
}
