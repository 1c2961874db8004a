import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach, vi } from "vitest";
import { judge } from "./service.ts";

await applyD1Migrations(env.DB, env.MIGRATIONS);

beforeEach(() => {
  Object.assign(judge, { calls: [], mostActive: 0, script: () => undefined });
  vi.restoreAllMocks();
  vi.spyOn(globalThis, "fetch").mockImplementation((input, init) => judge.fetch(new Request(input, init)));
});
