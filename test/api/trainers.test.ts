import { describe, expect, it } from "vitest";
import { failure } from "../support/scripted-judge.ts";
import { criteriaOf, fresh, judge, post, quarters } from "../support/service.ts";

const chatMl = (question) => `<|im_start|>user\n${question}<|im_end|>\n<|im_start|>assistant\n`;

function openRlhf(
  response,
  { prompt = chatMl(fresh()), label = JSON.stringify({ rubric: quarters }), query = "" } = {},
) {
  const body = { query: [prompt + response], prompts: [prompt], labels: [label] };
  return post(`/v1/trainers/openrlhf?method=explicit&${query}`, body);
}

function slime(response, { prompt = chatMl(fresh()), label = { rubric: quarters }, query = "method=explicit" } = {}) {
  return post(`/v1/trainers/slime?${query}`, { prompt, response, label });
}

describe("OpenRLHF", () => {
  it("gets floats, never integers", async () => {
    const { text } = await openRlhf("ant bee cow dog<|im_end|>");
    expect(text).toContain(
      '{"rewards":[1.0],"scores":[1.0],"extra_logs":{"judge_failed":[0.0],"fill_approximate":[0.0],"empty_answer":[0.0],',
    );
  });

  it("gets the same numeric keys for a success, a failure and an empty response", async () => {
    judge.script = ({ answer }) => (answer === "BREAK" ? failure(500) : undefined);
    const options = { prompt: chatMl(fresh()), query: `group_size=3&run=${fresh()}` };
    const replies = await Promise.all(
      ["ant bee", "BREAK", "<|im_end|>"].map((response) => openRlhf(response, options)),
    );
    expect(replies.map(({ body }) => [body.rewards, ...Object.values(body.extra_logs)].flat())).toEqual([
      [0.5, 0, 0, 0, 0, 0, 0, 0],
      [0.25, 1, 0, 0, 0, 0, 0, 0],
      [0, 0, 0, 1, 0, 0, 0, 0],
    ]);
  });

  it("earns nothing from a prompt that holds the answer", async () => {
    expect((await openRlhf("", { prompt: chatMl("ant bee cow dog") })).body.rewards).toEqual([0]);
    expect(judge.calls).toEqual([]);
  });

  it("gets rewards on the float32 grid", async () => {
    const { body } = await openRlhf("ant", { label: JSON.stringify(criteriaOf({ ant: 7, bee: 13 })) });
    expect(body.rewards).toEqual([Math.round(0.35 * 65536) / 65536]);
  });

  it("is answered for empty lists", async () => {
    expect((await post("/v1/trainers/openrlhf", { query: [], prompts: [], labels: [] })).body.rewards).toEqual([]);
  });

  it("is told when the label is missing", async () => {
    expect((await openRlhf("ant", { label: "" })).body).toMatchObject({ status: 422, pointer: "/labels/0" });
  });
});

describe("slime", () => {
  it("gets a bare float, or an object when it asks", async () => {
    expect((await slime("none")).text).toBe("0.0");
    expect((await slime("ant", { query: "method=explicit&reply=object" })).body).toMatchObject({
      reward: 0.25,
      judge_failed: 0,
      fill_approximate: 0,
      empty_answer: 0,
    });
  });

  it("may send untemplated messages, and any form of label", async () => {
    const prompt = [{ role: "user", content: fresh() }];
    const { id } = (await post("/v1/rubrics", { prompt, rubric: quarters })).body;
    for (const label of [
      quarters,
      JSON.stringify(quarters),
      id,
      { rubric: id },
      { prompt, rubric: JSON.stringify(quarters) },
    ]) {
      expect((await slime("ant", { prompt, label })).body).toBe(0.25);
    }
    expect(judge.calls).toHaveLength(1);
  });

  it("has thinking removed when the template opened it", async () => {
    const prompt = `${chatMl(fresh())}<think>\n`;
    expect((await slime("ant bee</think>cow", { prompt })).body).toBe(0.25);
    expect((await slime("ant bee cow", { prompt })).body).toBe(0);
    expect((await slime("ant bee", { prompt: `${prompt}\n</think>\n\n` })).body).toBe(0.5);
  });

  it("is refused an unknown template, unless the label has the prompt", async () => {
    const prompt = "<|user|>\nName animals.<|end|>\n<|assistant|>";
    expect((await slime("ant", { prompt })).body).toMatchObject({ code: "template_unclear", pointer: "/prompt" });
    expect((await slime("ant", { prompt, label: { prompt: fresh(), rubric: quarters } })).body).toBe(0.25);
  });

  it("is told of a misspelt field in its label", async () => {
    expect((await slime("ant", { label: { criteria: quarters, dimension: [] } })).body.pointer).toBe(
      "/label/dimension",
    );
  });

  it("takes options in the query, with no commas", async () => {
    const query =
      "method=explicit&run=2027&categories=optional&categories=pitfall&length_penalty.unit=characters&length_penalty.start=0&length_penalty.end=12";
    expect((await slime("ant", { query })).body).toBe(0.125);
    expect((await slime("ant", { query: "metod=explicit" })).body.detail).toContain('Did you mean "method"');
    expect((await slime("ant", { query: "on_failure=null" })).status).toBe(422);
  });

  it("gets errors and no reward with the judge down", async () => {
    judge.script = () => Promise.reject(new Error("Connection refused"));
    expect((await slime("ant", { query: `method=explicit&run=${fresh()}` })).body).toMatchObject({
      status: 502,
      retryable: true,
    });
  });
});
