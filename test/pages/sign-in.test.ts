import { env } from "cloudflare:workers";
import { expect, it, vi } from "vitest";
import { seal } from "../../src/features/keys/seal.ts";
import app from "../../src/index.ts";
import { hashSecret } from "../../src/store/keys.ts";
import { keyWith, signedIn, visitor } from "../support/pages.ts";
import { get, send } from "../support/service.ts";
import { makeSet } from "../support/sets.ts";

const statuses = async (who, paths) => (await Promise.all(paths.map(who.open))).map(({ status }) => status);

it("sets a cookie that scripts cannot read and that does not hold the key", async () => {
  const request = {
    method: "POST",
    body: new URLSearchParams({ key: "admin-key" }),
    headers: { origin: "https://a.test" },
  };
  const cookie = (await app.request("https://a.test/sign-in", request, env)).headers.get("set-cookie");
  expect(cookie).toMatch(/^__Host-rubricate=.*; HttpOnly; Secure; SameSite=Lax$/);
  expect(atob(cookie.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).not.toContain("admin-key");
});

it("refuses a wrong key without showing it again, and returns only to its own pages", async () => {
  const refused = await visitor().submit("/sign-in", { key: "rk_wrong" });
  expect([refused.status, refused.headers.has("set-cookie"), refused.text.includes("rk_wrong")]).toEqual([
    401,
    false,
    false,
  ]);
  const after = async (next) =>
    (await visitor().submit("/sign-in", { key: "admin-key", next })).headers.get("location");
  const nexts = ["/sets?page=2", "//other.test", "/\\other.test", "https://other.test"];
  expect(await Promise.all(nexts.map(after))).toEqual(["/sets?page=2", "/", "/", "/"]);
});

it("takes a link for 15 minutes and a cookie for a week, and neither as the other", async () => {
  const sealed = (use, minutesAgo) => {
    const then = Date.now() - minutesAgo * 60_000;
    vi.spyOn(Date, "now").mockReturnValueOnce(then);
    return seal(use, hashSecret("admin-key"), "admin-key");
  };
  const asLink = async (...token) => (await visitor().submit("/sign-in", { link: await sealed(...token) })).status;
  const asCookie = async (...token) =>
    (await visitor({ headers: { cookie: `rubricate=${await sealed(...token)}` } }).open("/keys")).status;
  const week = 7 * 24 * 60;
  expect([await asLink("link", 10), await asLink("link", 16), await asLink("cookie", 0)]).toEqual([303, 401, 401]);
  expect([await asCookie("cookie", week - 5), await asCookie("cookie", week + 1), await asCookie("link", 0)]).toEqual([
    200, 401, 401,
  ]);
});

it("ends a key's sign-ins when it is revoked, and all of them when the first key changes", async () => {
  const { id, key } = await keyWith("read");
  const reader = await signedIn(key);
  const elsewhere = await signedIn(key, { ...env, RUBRICATE_ADMIN_KEY: "another" });
  expect([...(await statuses(reader, ["/sets"])), ...(await statuses(elsewhere, ["/sets"]))]).toEqual([200, 401]);
  await send("DELETE", `/v1/keys/${id}`);
  expect(await statuses(reader, ["/sets"])).toEqual([401]);
});

it("shows and allows only what the key's scopes do", async () => {
  const set = await makeSet(["Why?"]);
  const { path } = (await send("POST", "/v1/shares", { set })).body;
  const [trainer, reader] = [await signedIn((await keyWith("score")).key), await signedIn((await keyWith("read")).key)];
  const paths = ["/sets", `/sets/${set}`, `/sets/${set}/rubrics.jsonl`, "/usage", "/keys"];
  expect(await statuses(trainer, paths)).toEqual([403, 403, 403, 403, 403]);
  expect(await statuses(reader, paths)).toEqual([200, 200, 200, 200, 403]);
  expect((await reader.open(`/sets/${set}`)).text).not.toContain(path);
  for (const form of [`/sets/${set}/jobs`, `/sets/${set}/shares`, "/keys"])
    expect((await reader.submit(form, { kind: "generate", name: "mine", scopes: "admin" })).status).toBe(403);
});

it("refuses a form from another site, and never takes the cookie at the API", async () => {
  const owner = await signedIn();
  const foreign = { origin: "http://service.test:9999", "sec-fetch-site": "same-site" };
  expect((await owner.submit("/keys", { name: "planted", scopes: "admin" }, foreign)).status).toBe(403);
  expect((await owner.submit("/sign-in", { key: "admin-key" }, foreign)).status).toBe(403);
  expect((await get("/v1/keys")).text).not.toContain("planted");
  expect((await owner.open("/v1/keys")).body.code).toBe("unauthorized");
});
