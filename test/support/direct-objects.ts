// The pool wraps each Durable Object so that it can reload it. Its wrapper asks Vite for the Worker's module on every
// call, and stacks one more Proxy on its prototype for each object made. That took most of these tests' time.
import { createRequire } from "node:module";
import * as worker from "../../src/index.ts";

const wrappers = createRequire("/index.mjs")("./__VITEST_POOL_WORKERS_USER_OBJECT");

for (const [name, Wrapper] of Object.entries(wrappers)) {
  const Real = Reflect.get(worker, name);
  const { prototype } = Wrapper;
  const key = Object.getOwnPropertySymbols(prototype).find(({ description }) => description === "kEnsureInstance");
  if (!key) throw new Error("The pool's wrapper has changed. See whether the tests are as quick without this file.");
  const instances = new WeakMap();
  prototype[key] = async function () {
    Wrapper.prototype = prototype;
    if (!instances.has(this)) instances.set(this, new Real(this.ctx, this.env));
    return { instanceCtor: Real, instance: instances.get(this) };
  };
}
