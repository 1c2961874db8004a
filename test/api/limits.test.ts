import { expect, it, vi } from "vitest";
import { admit } from "../../src/api/admission.ts";
import { Capacity } from "../../src/core/async/capacity.ts";
import { limits } from "../../src/core/limits.ts";
import { retried } from "../../src/features/retried.ts";
import { failure } from "../support/scripted-judge.ts";
import { fresh, get, holdJudge, judge, pause, post, score } from "../support/service.ts";

it.each([
  ["nesting", `{"groups":[{"rubric":${"[".repeat(100_000)}`, "nested 64 deep"],
  [
    "nesting inside a string",
    JSON.stringify({ groups: [{ prompt: "?", responses: ["a"], rubric: "[".repeat(100) }] }),
    "nested 64 deep",
  ],
  ["values", `{"groups":[${"[],".repeat(600_000)}[]]}`, "1000000 values"],
])("refuses too much %s before parsing it", async (_, body, words) => {
  expect((await post("/v1/rewards", body)).body).toMatchObject({ status: 413, detail: expect.stringContaining(words) });
});

it.each([
  [{ responses: Array(limits.responsesPerGroup + 1).fill("a") }, "responses: may hold 256 items."],
  [{ reference: "a".repeat(limits.responseCharacters + 1) }, "reference: may hold 400000 characters."],
  [{ rubric: ["a".repeat(limits.criterionCharacters + 1)] }, "A criterion may hold 20000 characters."],
])("gives limit %# as too_large, with its number", async (group, words) => {
  const { body } = await score({ responses: ["a"], ...group });
  expect(body).toMatchObject({ code: "too_large", detail: expect.stringContaining(words) });
});

it("answers 429 with Retry-After while it is full, and takes the request once it is not", async () => {
  const open = holdJudge();
  const large = () => score({ responses: ["ant"] }, {}, { headers: { "content-length": String(limits.bodyBytes) } });
  const held = [large(), large()];
  while (judge.calls.length < 2) await pause(5);
  const refused = await large();
  expect([refused.body, refused.headers.get("retry-after")]).toMatchObject([
    { status: 429, code: "overloaded", retryable: true },
    "5",
  ]);
  open();
  expect((await Promise.all(held)).map(({ status }) => status)).toEqual([200, 200]);
  expect((await large()).status).toBe(200);
});

it("frees the share of a request that was dropped", async () => {
  const capacity = new Capacity();
  const dropped = Promise.withResolvers();
  void capacity.hold(10, 10, () => dropped.promise);
  await expect(capacity.hold(1, 10, async () => "in")).rejects.toThrow("as much work");
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 31_000);
  expect(await capacity.hold(1, 10, async () => "in")).toBe("in");
  dropped.resolve();
});

it("limits each key's rate by itself", async () => {
  const now = vi.spyOn(Date, "now").mockReturnValue(0);
  const request = new Request("http://service.test");
  const ask = async (key) => admit({}, key, request, async () => "in");
  for (let count = 0; count < limits.requestsInTenSeconds; count++) await ask("busy");
  await expect(ask("busy")).rejects.toMatchObject({ code: "too_many_requests" });
  expect(await ask("other")).toBe("in");
  now.mockReturnValue(10_000);
  expect(await ask("busy")).toBe("in");
});

it("repeats a call to a restarted object, and not to an overloaded one", async () => {
  const failing = (fields) =>
    vi
      .fn()
      .mockRejectedValueOnce(Object.assign(new Error("reset"), fields))
      .mockResolvedValue("done");
  expect(await retried(failing({ retryable: true }))).toBe("done");
  await expect(retried(failing({ retryable: true, overloaded: true }))).rejects.toThrow("reset");
});

it("logs faults under the request's id, with no text, key or link", async () => {
  const lines = vi.spyOn(console, "log").mockImplementation(() => {}).mock.calls;
  const secret = fresh();
  judge.script = () => failure(400, `Cannot read ${secret}`);
  const replies = [
    await score({ prompt: secret, responses: [secret] }),
    await get(`/s/${secret}?q=${secret}`, { key: secret }),
    await post("/v1/rewards", `{"groups": ${secret}`),
    await get(`/${secret}`),
  ];
  expect(lines.map(([line]) => JSON.parse(line))).toMatchObject(
    [
      { event: "scored_with_faults", unscored: 1, codes: "judge_rejected" },
      { event: "request", route: "/s/:token", status: 404 },
      { event: "request", route: "/v1/rewards", code: "malformed_json" },
      { event: "request", code: "not_found" },
    ].map((line, index) => ({ ...line, request_id: replies[index].headers.get("x-request-id") })),
  );
  expect(lines.join()).not.toMatch(new RegExp(`${secret}|admin-key`));
});
