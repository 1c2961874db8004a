import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { animals, localSetup, until } from "../support/local.ts";

const eight = (prompt) => ({
  prompt,
  rubric: animals,
  responses: Array.from({ length: 8 }, (_, index) => `${index % 2 ? "ant" : "ant bee"} ${index}`),
});
const isDown = (url) =>
  fetch(`${url}/healthz`).then(
    () => false,
    () => true,
  );

it("pays for 20 identical requests once, and after kill -9 keeps its key, its verdicts and its budget", async () => {
  const { judge, start } = await localSetup();
  const first = await start();
  const request = { method: "explicit", groups: [eight("Name animals.")] };
  const replies = await Promise.all(Array.from({ length: 20 }, () => first.client.rewards(request)));
  expect(judge.calls).toHaveLength(8);

  await first.client.setBudget("capped", { calls: 10 });
  judge.script = () => new Promise(() => {});
  const cutOff = first.client
    .rewards({ ...request, run: "capped", groups: [eight("In flight.")] })
    .catch((error) => error.code);
  await until(() => judge.calls.length === 16);
  await first.stop("SIGKILL");
  expect(await cutOff).toBe("unreachable");
  await until(() => isDown(first.url));

  judge.script = () => undefined;
  const second = await start({}, ["--port", new URL(first.url).port]);
  expect([second.url, second.key]).toEqual([first.url, first.key]);
  replies.push(await second.client.rewards(request));
  expect(judge.calls).toHaveLength(16);
  expect(new Set(replies.map(({ groups }) => groups[0].rewards.join()))).toEqual(
    new Set(["0.5,0.25,0.5,0.25,0.5,0.25,0.5,0.25"]),
  );

  await expect(
    second.client.rewards({ ...request, run: "capped", groups: [eight("In flight.")] }),
  ).rejects.toMatchObject({ code: "budget_spent" });
  expect(judge.calls).toHaveLength(18);
  await second.stop();
  await until(() => isDown(second.url));
});

it("says why it cannot start", async () => {
  const { start, run } = await localSetup();
  const { url } = await start();
  expect((await run(["serve", "--port", "0"])).stderr).toContain(`already served at ${url}`);
  expect((await run(["serve", "--data", "other", "--port", new URL(url).port])).stderr).toContain("is in use");
  expect(await run(["serve", "--data", "other"], { JUDGE_MODEL: "" })).toMatchObject({
    code: 1,
    stderr: "error: JUDGE_MODEL: is required.\n",
  });
});

it("fails a request, and gives no reward, when the embedded model does not load", async () => {
  const { start, write, folder } = await localSetup();
  const { client } = await start({
    JUDGE_BASE_URL: "",
    JUDGE_MODEL: "",
    RUBRICATE_MODEL: `${folder}/${write("broken.gguf", "not a model")}`,
  });
  const judged = client.rewards({ method: "explicit", groups: [eight("Name animals.")] });
  await expect(judged).rejects.toMatchObject({
    code: "judge_not_found",
    message: expect.stringContaining("could not be loaded"),
  });
});

it("answers the requests in hand when it is stopped, and leaves no workerd behind", async () => {
  const { judge, start } = await localSetup();
  const { client, url, pid, stop } = await start();
  const workerd = Number(execFileSync("pgrep", ["-P", String(pid), "workerd"]));
  let isHeld = true;
  judge.script = () => until(() => !isHeld);
  const reply = client.rewards({ method: "explicit", groups: [eight("Still being judged.")] });
  await until(() => judge.calls.length === 8);
  const exit = stop("SIGINT");
  const isDraining = () =>
    fetch(`${url}/healthz`, { signal: AbortSignal.timeout(300) }).then(
      () => false,
      () => true,
    );
  await until(isDraining);
  isHeld = false;
  expect((await reply).summary.scored).toBe(8);
  expect((await exit)[0]).toBe(0);
  expect(() => process.kill(workerd, 0)).toThrow("ESRCH");
});

it("measures its own connections", async () => {
  const { client } = await (await localSetup()).start();
  expect(await client.testConnections()).toEqual({ tried: 16, one_request: 16, one_object: 16, two_objects: 16 });
});
