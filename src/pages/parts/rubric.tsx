import type { Checklist, Criterion, Dimension } from "../../core/rubric/rubric.ts";
import { sum } from "../../core/scoring/formulas.ts";
import { weigh } from "../../core/scoring/weights.ts";
import type { Message } from "../../core/transcript/conversation.ts";
import { turnText } from "../../core/transcript/show.ts";
import { Tag, Text } from "./basics.tsx";
import { percent, plain } from "./format.ts";

export function Conversation({ messages }: { messages: Message[] }) {
  return (
    <div class="conversation">
      {messages.map((message) => (
        <div>
          <span class="eyebrow">{message.role}</span>
          <Text>{turnText(message)}</Text>
        </div>
      ))}
    </div>
  );
}

export const weightOf = (members: Criterion[]) => sum(members.map(({ weight }) => Math.abs(weight)));

export function Weight({ of }: { of: number }) {
  return <span class={of < 0 ? "weight negative" : "weight"}>{`${of > 0 ? "+" : ""}${plain(of)}`}</span>;
}

function Criteria({ criteria }: { criteria: Criterion[] }) {
  return (
    <ul class="criteria">
      {criteria.map(({ text, weight, category, rule, scale }) => (
        <li>
          <Weight of={weight} />
          <Text>
            {text} {category && <Tag>{category}</Tag>} {rule && <Tag>rule: {rule.type}</Tag>}{" "}
            {scale && <Tag>{`${scale.min} to ${scale.max}`}</Tag>}
          </Text>
        </li>
      ))}
    </ul>
  );
}

/** Shows the weights that scoring uses, which under categorical weighting are not the stored ones. */
export function RubricView({ rubric }: { rubric: Checklist & { dimensions?: Dimension[] } }) {
  const { criteria } = weigh(rubric, {}, undefined);
  if (!rubric.dimensions) return <Criteria criteria={criteria} />;

  return (
    <div class="dimensions">
      {rubric.dimensions.map(({ name, description, failure_clause, criteria: indices }, index) => {
        const members = indices.flatMap((member) => criteria[member] ?? []);
        return (
          <div class="dimension">
            <p class="dimension-name">
              <strong dir="auto">{name || `Dimension ${index + 1}`}</strong>
              <span class="muted">
                weight {plain(weightOf(members))} · {percent(weightOf(members) / weightOf(criteria))}
              </span>
            </p>
            {description && <Text>{description}</Text>}
            {failure_clause && (
              <div class="failure-clause">
                <span class="eyebrow">Failure clause</span>
                <Text>{failure_clause}</Text>
              </div>
            )}
            <Criteria criteria={members} />
          </div>
        );
      })}
    </div>
  );
}
