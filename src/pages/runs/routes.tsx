import { Hono } from "hono";
import { api } from "../../api/routes.ts";
import { Empty, Heading } from "../parts/basics.tsx";
import { callApi, type PageContext, type PageEnv } from "../parts/context.ts";
import { count, day, money } from "../parts/format.ts";
import { page } from "../parts/layout.tsx";
import { Table } from "../parts/table.tsx";
import { groupPage } from "./groups.tsx";
import { runPage, runPath, scorerInWords } from "./run.tsx";

export const runPages = new Hono<PageEnv>().get("/", listPage).get("/:name", runPage).get("/:name/groups", groupPage);

async function listPage(c: PageContext): Promise<Response> {
  const { runs } = await callApi(c, api.listRuns);
  return page(
    c,
    "Runs",
    <>
      <Heading title="Runs">Each training that has asked for rewards under a name.</Heading>
      {runs.length === 0 ? (
        <Empty command={`rubricate score examples/fever.jsonl --options '{"run": "first-try"}'`}>
          No runs yet. Give a request a run's name:
        </Empty>
      ) : (
        <Table
          label="Runs"
          rows={runs}
          text={{ Name: ({ name }) => <a href={runPath(name)}>{name}</a>, Scorer: scorerInWords }}
          numbers={{
            "Judge calls": ({ usage }) => count(usage.judge_calls),
            Cost: ({ usage }) => money(usage.cost),
            Started: ({ created_at }) => day(created_at),
          }}
        />
      )}
    </>,
  );
}
