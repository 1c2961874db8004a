import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach } from "vitest";
import "./direct-objects.ts";

await applyD1Migrations(env.DB, env.MIGRATIONS);

// Vitest waits for each line to be acknowledged, and one from an object that is then restarted may never be sent.
const lines = [];
console.log = (...parts) => lines.push(parts.join(" "));
beforeEach(({ onTestFailed }) => {
  lines.length = 0;
  onTestFailed(() => console.info(lines.join("\n")));
});
