import { Hono } from "hono";
import { hashOf } from "../../core/hash.ts";
import script from "./enhance.js?raw";
import icon from "./icon.svg?raw";
import style from "./style.css?raw";

export const assetFiles = new Hono();

/** The path holds a hash of the text, so a browser may keep it for good. */
function publish(name: string, type: string, text: string): string {
  const path = `/assets/${hashOf(text).slice(0, 10)}-${name}`;
  const headers = { "content-type": `${type}; charset=utf-8`, "cache-control": "public, max-age=31536000, immutable" };
  assetFiles.get(path, (c) => c.body(text, 200, headers));
  return path;
}

export const assets = {
  style: publish("style.css", "text/css", style),
  script: publish("enhance.js", "text/javascript", script),
  icon: publish("icon.svg", "image/svg+xml", icon),
};
