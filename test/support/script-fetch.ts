import { beforeEach, vi } from "vitest";
import { judge } from "./scoring.ts";

beforeEach(() => {
  Object.assign(judge, { calls: [], mostActive: 0, script: () => undefined });
  vi.restoreAllMocks();
  vi.spyOn(globalThis, "fetch").mockImplementation((input, init) => judge.fetch(new Request(input, init)));
});
