import { get, post } from "./service.ts";

/** Sends what a browser would, with the cookie that it would have. */
export function visitor({ headers: own = {}, bindings } = {}) {
  const options = (more) => ({ key: null, bindings, headers: { accept: "text/html", ...own, ...more } });
  return {
    open: (path) => get(path, options()),
    submit: (path, fields = {}, headers = {}) =>
      post(
        path,
        String(new URLSearchParams(fields)),
        options({ "content-type": "application/x-www-form-urlencoded", origin: "http://service.test", ...headers }),
      ),
  };
}

export async function signedIn(key = "admin-key", bindings) {
  const { headers } = await visitor().submit("/sign-in", { key });
  const [cookie] = headers.get("set-cookie").split(";");
  return { cookie, ...visitor({ headers: { cookie }, bindings }) };
}

export const keyWith = async (...scopes) => (await post("/v1/keys", { name: scopes.join(), scopes })).body;
