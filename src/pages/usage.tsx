import { Hono } from "hono";
import type { Child } from "hono/jsx";
import { api } from "../api/routes.ts";
import { totalUsage } from "../core/usage.ts";
import { Empty, Figures, Heading } from "./parts/basics.tsx";
import { callApi, may, type PageEnv } from "./parts/context.ts";
import { page } from "./parts/layout.tsx";
import { Table } from "./parts/table.tsx";
import { usageFigures, usageMeasures } from "./parts/usage-figures.ts";
import { runPath } from "./runs/run.tsx";

/** Jobs, audits and the demo spend under names with a colon, which no run's name has. */
function spender(run: string): Child {
  const [kind, id] = run.split(":");
  if (run === "") return <span class="muted">No run</span>;
  if (id === undefined) return <a href={runPath(run)}>{run}</a>;
  return kind === "demo" ? `The demo, ${id}` : <a href={`/${id.startsWith("job_") ? "jobs" : "audits"}/${id}`}>{id}</a>;
}

export const usagePages = new Hono<PageEnv>().get("/", async (c) => {
  const { usage } = await callApi(c, api.listUsage);
  const keys = may(c, "admin") ? (await callApi(c, api.listKeys)).keys : [];
  const names = new Map(keys.map(({ id, name }) => [id, name]));
  return page(
    c,
    "Usage",
    <>
      <Heading title="Usage">What has been spent, by run and key. Costs are at the prices in the settings.</Heading>
      {usage.length === 0 ? (
        <Empty command="rubricate score examples/fever.jsonl">Nothing has been spent yet. Score something:</Empty>
      ) : (
        <>
          <Figures of={usageFigures(totalUsage(usage))} />
          <Table
            label="Usage by run and key"
            rows={usage}
            text={{
              "Spent on": ({ run }) => spender(run),
              Key: ({ key_id }) => names.get(key_id) ?? key_id,
            }}
            numbers={usageMeasures}
          />
        </>
      )}
    </>,
  );
});
