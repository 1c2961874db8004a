import type { Child, PropsWithChildren } from "hono/jsx";
import { type Domain, domainSchema } from "../../core/rubric/domains.ts";
import { count } from "./format.ts";

export type Tone = "good" | "bad" | "warn" | "plain";

/** The service's own messages, which put code between backticks. */
export function Prose({ text = "" }: { text?: string }) {
  return <>{text.split("`").map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</>;
}

/** What a user or a model wrote, with its line breaks and in its own direction. */
export function Text({ children }: PropsWithChildren) {
  return (
    <p class="text" dir="auto">
      {children}
    </p>
  );
}

export function Heading({ above, title, children }: PropsWithChildren<{ above?: Child; title: string }>) {
  return (
    <div class="heading">
      {above && <p class="eyebrow">{above}</p>}
      <h1>{title}</h1>
      {children && <p class="lead">{children}</p>}
    </div>
  );
}

export function Notice({ tone = "plain", children }: PropsWithChildren<{ tone?: Tone }>) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      {children}
    </div>
  );
}

export function Tag({ tone = "plain", children }: PropsWithChildren<{ tone?: Tone }>) {
  return <span class={`tag ${tone}`}>{children}</span>;
}

export function Command({ children }: PropsWithChildren) {
  return (
    <div class="command">
      <pre>
        <code>{children}</code>
      </pre>
    </div>
  );
}

export function Empty({ command, children }: PropsWithChildren<{ command?: string }>) {
  return (
    <div class="empty">
      <p>{children}</p>
      {command && <Command>{command}</Command>}
    </div>
  );
}

export function Figures({ of }: { of: Record<string, Child> }) {
  return (
    <dl class="figures">
      {Object.entries(of).map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A form of one button. */
export function Action({ to, confirm, children }: PropsWithChildren<{ to: string; confirm?: string }>) {
  return (
    <form method="post" action={to}>
      <button type="submit" data-confirm={confirm}>
        {children}
      </button>
    </form>
  );
}

export function Progress({ done, total }: { done: number; total: number }) {
  return (
    <span class="progress">
      <progress value={done} max={Math.max(total, 1)} aria-label="Progress" /> {count(done)} of {count(total)}
    </span>
  );
}

const statusTones: Record<string, Tone> = { done: "good", stopped: "bad", running: "warn", importing: "warn" };

export function Status({ of }: { of: string }) {
  return <Tag tone={statusTones[of]}>{of}</Tag>;
}

export function DomainField({ chosen = "general" }: { chosen?: Domain }) {
  return (
    <label>
      Domain
      <select name="domain">
        {domainSchema.options.map((name) => (
          <option selected={name === chosen}>{name}</option>
        ))}
      </select>
    </label>
  );
}

/** A part of a list of `.items` that opens on a click. */
export function Disclosure({ title, id, children }: PropsWithChildren<{ title: string; id?: string }>) {
  return (
    <details class="item">
      <summary>
        <span class="title">{title}</span>
      </summary>
      {/* A link to something inside a closed section opens it. */}
      <div class="stack" id={id}>
        {children}
      </div>
    </details>
  );
}
