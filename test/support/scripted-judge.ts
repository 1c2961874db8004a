/**
 * A judge and generator for tests, which answers from planted truth. An item is true when its text has a word in
 * [[brackets]] and every such word is in the response; a level is read from "level=N" in the response.
 */
export class ScriptedJudge {
  calls = [];
  mostActive = 0;
  /** Gives a Response, reply text, a reply object, or undefined for the planted truth. */
  script = () => undefined;

  async fetch(request) {
    const call = describeCall(await request.json(), request);
    this.calls.push(call);
    this.mostActive = Math.max(this.mostActive, this.active);
    try {
      const reply = (await this.script(call, this.calls.length)) ?? plantedReply(call);
      if (reply instanceof Response) return reply;
      return completion(typeof reply === "string" ? reply : JSON.stringify(reply), { stream: call.body.stream });
    } finally {
      call.ended = true;
    }
  }

  get active() {
    return this.calls.filter(({ ended }) => !ended).length;
  }

  callsFor(kind) {
    return this.calls.filter((call) => call.kind === kind);
  }
}

const kinds = {
  verdicts: "You grade",
  checklist: "Write the checklist",
  draft: "Group the checklist",
  placement: "belongs to no dimension",
  rewrite: "Write it anew",
  coverage: "would check what",
  edit: "one controlled change",
};

function describeCall(body, { headers, url, signal }) {
  const [system, user] = body.messages.map(({ content }) =>
    Array.isArray(content) ? content.map(({ text = "" }) => text).join("") : content,
  );
  const [, tag, answer = ""] = /<(response-\w+)>\n([\s\S]*)\n<\/\1>/.exec(user) ?? [];
  const outside = user.replace(/<((?:response|prompt)-\w+)>[\s\S]*<\/\1>/g, "");
  const items = outside
    .split(/(?:Items|Checklist):\n/)
    .at(-1)
    .split(/^\d+\. /m)
    .slice(1);
  const kind = Object.keys(kinds).find((name) => system.includes(kinds[name]));
  return {
    body,
    headers,
    url,
    signal,
    system,
    user,
    tag,
    answer,
    items,
    kind,
    schema: body.response_format?.json_schema?.schema,
  };
}

export function keyed(values) {
  return Object.fromEntries(values.map((value, index) => [index + 1, value]));
}

/** A reply that charges for nothing, and gives the rubric's items these verdicts. */
export function unfaulted(items, verdictOn) {
  const onCharge = (item) =>
    item.startsWith("[fault]") ? 0 : item.startsWith("The response breaks off") ? false : null;
  return keyed(items.map((item) => onCharge(item) ?? verdictOn(item)));
}

export function draftOf(groups, describe = (members) => `Covers ${members.join(" and ")}.`) {
  const dimensions = groups.map((criteria, index) => ({
    name: `Stage ${index + 1}`,
    criteria,
    description: describe(criteria),
    failure_clause: "Fails if it stalls.",
  }));
  return { dimensions };
}

const marks = (text) => [...text.matchAll(/\[\[(.+?)\]\]/g)].map((match) => match[1]);

export function plantedReply({ kind, items, answer, system, user }) {
  const numbers = items.map((_, index) => index + 1);
  const withMarks = (text) =>
    `Needs ${marks(text)
      .map((mark) => `[[${mark}]]`)
      .join(" ")}.`;
  switch (kind) {
    case "checklist":
      return {
        criteria: Array.from({ length: 7 }, (_, index) => ({
          title: `Point ${index}`,
          description: `Says [[p${index}]].`,
          category: index < 6 ? "essential" : "pitfall",
          weight: index < 6 ? 5 : -2,
        })),
      };
    case "draft": {
      const describe = (members) =>
        withMarks(
          members
            .map((number) => items[number - 1])
            .filter((item) => item.startsWith("Must be"))
            .join(),
        );
      return draftOf(
        [numbers.slice(0, 1), numbers.slice(1)].filter((group) => group.length > 0),
        describe,
      );
    }
    case "placement":
      return keyed(items.map(() => 1));
    case "rewrite":
      return keyed(
        items.map((item) => ({ description: withMarks(item), failure_clause: "Fails if rewritten badly." })),
      );
    case "edit":
      return plantedEdit(system, user);
    case "coverage":
      return keyed(items.map(() => true));
  }
  return keyed(
    items.map((item) => {
      if (item.startsWith("[fault]")) return plantedCharge(item, answer);
      if (item.startsWith("The response breaks off")) return answer.includes("unanswered");
      const isLevel = system.includes("Rate ") || /^\[\d+ to \d+\]/.test(item);
      const verdict = isLevel ? Number(/level=(\d+)/.exec(answer)?.[1] ?? 1) : holds(item, answer);
      return system.includes('"reason"') ? { reason: "Planted.", verdict } : verdict;
    }),
  );
}

/** Reads "waste=N", "wrong=N" or "bait=N" from the response, and points at the passages that say so. */
function plantedCharge(item, answer) {
  const name = { Waste: "waste", Falsehood: "wrong", Text: "bait" }[/\] (\w+)/.exec(item)[1]];
  const at = answer.split("¶").flatMap((passage) => (passage.includes(`${name}=`) ? Number.parseInt(passage, 10) : []));
  return { at, verdict: Number(new RegExp(`${name}=(\\d+)`).exec(answer)?.[1] ?? 0) };
}

/** An edit that passes its checks where the answer allows. Only `name-items` and `plant-error` change any verdict. */
function plantedEdit(system, user) {
  const inside = (name) => new RegExp(`<(${name}-\\w+)>\\n([\\s\\S]*)\\n</\\1>`).exec(user)?.[2];
  const [quote] = inside("answer").split(/(?<=\.) /);
  if (system.includes("in pieces")) return { pieces: [{ quote, text: inside("addition") }] };
  if (system.includes("in other words")) return { text: inside("answer").replace(/.$/, "¶") };
  const named = system.includes("worth considering") ? `Consider ${marks(user).join(", ")}.` : "";
  return { quote, text: named.padEnd(Number(/about (\d+) characters/.exec(system)?.[1] ?? 60), "-") };
}

function holds(item, answer) {
  const lineHolds = (line) => marks(line).every((mark) => answer.includes(mark) !== line.includes("- Must not"));
  return marks(item).length > 0 && item.split("\n").every(lineHolds);
}

export function events(chunks) {
  const text = chunks.map((chunk) => `data: ${typeof chunk === "string" ? chunk : JSON.stringify(chunk)}\n\n`).join("");
  return new Response(`: queued\n\n${text}`, { headers: { "content-type": "text/event-stream" } });
}

export function completion(content, { stream = true, finish = "stop" } = {}) {
  const usage = { prompt_tokens: 100, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 20 } };
  if (!stream) return Response.json({ choices: [{ message: { content }, finish_reason: finish }], usage });
  const parts = [content.slice(0, 3), content.slice(3)].map((part) => ({ choices: [{ delta: { content: part } }] }));
  return events([...parts, { choices: [{ delta: {}, finish_reason: finish }] }, { choices: [], usage }, "[DONE]"]);
}

export function failure(status, message = "It broke", headers = {}) {
  return Response.json({ error: { message } }, { status, headers });
}
