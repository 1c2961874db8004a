import { expect, it } from "vitest";
import { refuseScorerChange } from "../../../src/core/runs/scorer-change.ts";

const asked = { id: "new", settings: { method: "protocol", wording: "b", generator: "g", rules: {} } };
const after = (settings) => () => refuseScorerChange({ name: "r", scorers: [{ id: "old", settings }] }, asked, false);

it("lets a run of format 1 go on, unless a setting that it recorded has changed", () => {
  expect(after({ method: "protocol" })).not.toThrow();
  expect(after({ method: "explicit" })).toThrow('method was "explicit"');
});

it("refuses other wording", () => {
  expect(after({ ...asked.settings, wording: "a" })).toThrow('wording was "a" and is now "b"');
});
