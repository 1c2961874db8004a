import { animals, until } from "./local.ts";

const prompt = "Name some <animals>, 请用中文.";

/** Stores one of everything. */
export async function fill(client) {
  const { key } = await client.createKey({ name: "trainer" });
  const { id } = await client.createSet({ name: "animals" });
  const rows = [
    { id: "one", prompt, rubric: animals, reference: "An ant.", tags: ["small"] },
    { prompt: "Name a plant." },
  ];
  await client.putRows(id, { start: 0, rows });
  await client.finishSet(id, { items: 2 });
  const job = await client.startJob({ set: id, kind: "generate", compile: true });
  await until(async () => (await client.getJob(job.id)).status === "done");
  await client.createShare({ set: id, with_references: true });

  await client.setBudget("run", { calls: 100 });
  await client.setMonitor("run", { keep_text: true });
  const responses = Array.from({ length: 8 }, (_, index) => `ant${" bee cow dog".repeat(index % 2)} ${index}`);
  const [{ rubric_id, results }] = (
    await client.rewards({
      method: "protocol",
      run: "run",
      step: 1,
      reasons: true,
      groups: [{ prompt, rubric: animals, responses }],
    })
  ).groups;
  const audit = await client.openAudit({
    task: { kind: "edits", edits: ["paste-criteria", "name-items"] },
    set: id,
    rows: [{ id: "one", responses: ["An ant."] }],
  });
  await until(async () => (await client.getAudit(audit.id)).status === "done");
  await until(async () => (await client.getSteps("run")).steps.length > 0);
  return { key, judged: { rubric: rubric_id, response_ids: results.map(({ response_id }) => response_id) } };
}

/** Reads it all back, through the API and with no judge. */
export async function contents({ client, url }, { key, judged }) {
  const [{ audits }, { jobs }, { shares }] = await Promise.all([
    client.listAudits(),
    client.listJobs(),
    client.listShares(),
  ]);
  const { usage: _, usage_by_key: __, ...run } = await client.getRun("run");
  return {
    // Rescoring, below, counts outside any run.
    usage: (await client.listUsage()).usage.filter(({ run }) => run),
    keys: await client.listKeys(),
    trainer: (await fetch(`${url}/v1/judges`, { headers: { authorization: `Bearer ${key}` } })).status,
    rubrics: await client.listRubrics(),
    set: await client.getSet("animals"),
    rows: await client.getRows("animals"),
    shared: (await (await fetch(url + shares[0].path)).text()).trim().split("\n").map(JSON.parse),
    job: await client.getJob(jobs[0].id),
    audit: await client.getAudit(audits[0].id),
    audited: await client.getAuditRows(audits[0].id),
    run,
    steps: await client.getSteps("run"),
    criteria: await client.getRunCriteria("run"),
    groups: await client.getRunGroups("run"),
    verdicts: (await client.rescore({ reasons: true, groups: [judged] })).groups,
  };
}
