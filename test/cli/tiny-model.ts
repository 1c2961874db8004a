import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";

const width = 64;
/** Enough that the first shard is more than the parser reads for its header. */
const rows = 2100;
const special = ["<|user|>", "<|end|>"];

/** Byte-level BPE spells each byte as a printable character. */
function byteTokens() {
  let moved = 256;
  return Array.from({ length: 256 }, (_, byte) =>
    String.fromCodePoint((byte > 32 && byte < 127) || (byte > 160 && byte !== 173) ? byte : moved++),
  );
}

/** Every value is a multiple of 1/64 below 2, which each stored type holds exactly. */
export function valuesOf(name, length, seed = 0) {
  const bytes = createHash("shake256", { outputLength: length }).update(`${name} ${seed}`).digest();
  return Float32Array.from(bytes, (byte) => (byte - 128) / 64);
}

const halfBits = (bits) =>
  bits << 1 === 0 ? 0 : ((bits >>> 16) & 0x8000) | (((bits & 0x7fffffff) >>> 13) - (112 << 10));

function safetensors(tensors) {
  const header = {};
  let offset = 0;
  const data = tensors.map(([name, { shape, dtype, values }]) => {
    const bits = new Uint32Array(values.buffer);
    const stored = dtype === "F32" ? bits : Uint16Array.from(bits, dtype === "F16" ? halfBits : (each) => each >>> 16);
    header[name] = { dtype, shape, data_offsets: [offset, offset + stored.byteLength] };
    offset += stored.byteLength;
    return Buffer.from(stored.buffer);
  });
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...data]);
}

/** The files of a one-layer Llama with arbitrary weights, in two shards. `edit` may change its tensors. */
export function tinyModel({ config = {}, tokenizer = {}, dtype = "BF16", seed = 0, edit = () => {} } = {}) {
  const vocabulary = [...byteTokens(), "ab"];
  const shapes = {
    "model.embed_tokens": [rows, width],
    "model.layers.0.input_layernorm": [width],
    "model.layers.0.self_attn.q_proj": [width, width],
    "model.layers.0.self_attn.k_proj": [width / 2, width],
    "model.layers.0.self_attn.v_proj": [width / 2, width],
    "model.layers.0.self_attn.o_proj": [width, width],
    "model.layers.0.post_attention_layernorm": [width],
    "model.layers.0.mlp.gate_proj": [40, width],
    "model.layers.0.mlp.up_proj": [40, width],
    "model.layers.0.mlp.down_proj": [width, 40],
    "model.norm": [width],
  };
  const tensors = Object.fromEntries(
    Object.entries(shapes).map(([name, shape]) => [
      `${name}.weight`,
      { shape, dtype, values: valuesOf(name, shape[0] * (shape[1] ?? 1), seed) },
    ]),
  );
  edit(tensors);
  const shards = {
    "model-00001-of-00002.safetensors": Object.entries(tensors).slice(0, 4),
    "model-00002-of-00002.safetensors": Object.entries(tensors).slice(4),
  };
  const documents = {
    "config.json": {
      architectures: ["LlamaForCausalLM"],
      vocab_size: rows,
      hidden_size: width,
      intermediate_size: 40,
      num_hidden_layers: 1,
      num_attention_heads: 2,
      num_key_value_heads: 1,
      max_position_embeddings: 8192,
      tie_word_embeddings: true,
      ...config,
    },
    "tokenizer.json": {
      model: {
        type: "BPE",
        vocab: Object.fromEntries(vocabulary.map((token, id) => [token, id])),
        merges: [["a", "b"]],
      },
      added_tokens: special.map((content, at) => ({ id: vocabulary.length + at, content, special: true })),
      pre_tokenizer: { type: "ByteLevel", add_prefix_space: false, use_regex: true },
      ...tokenizer,
    },
    "tokenizer_config.json": {
      eos_token: "<|end|>",
      chat_template:
        "{% for message in messages %}<|user|>{{ message.role }}: {{ message.content }}<|end|>{% endfor %}{% if add_generation_prompt %}<|user|>assistant: {% endif %}",
    },
    "model.safetensors.index.json": {
      weight_map: Object.fromEntries(
        Object.entries(shards).flatMap(([file, held]) => held.map(([name]) => [name, file])),
      ),
    },
  };
  return Object.fromEntries([
    ...Object.entries(documents).map(([name, value]) => [name, Buffer.from(JSON.stringify(value))]),
    ...Object.entries(shards).map(([name, held]) => [name, safetensors(held)]),
  ]);
}

export function writeModel(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) if (content) writeFileSync(join(folder, name), content);
  return folder;
}

/** A model hub on loopback, which refuses any repository but those given. `intercept` returns true if it has answered. */
export async function startHub(repositories) {
  const hub = { url: "", requests: [], intercept: () => false };
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, hub.url).pathname);
    const [, name, revision, file] = /^(?:\/api\/models)?\/([^/]+\/[^/]+)\/\w+\/([^/]+)\/?(.*)/.exec(path);
    const files = repositories[revision === "main" ? name : `${name}@${revision}`];
    const [start = 0, last = Number.POSITIVE_INFINITY] = request.headers.range?.match(/\d+/g).map(Number) ?? [];
    const asked = { name, file, start, body: files?.[file]?.subarray(start, last + 1), ...request.headers };
    hub.requests.push(asked);
    if (hub.intercept(asked, response)) return;
    if (!files) return response.writeHead(403).end();
    if (file) return response.writeHead(request.headers.range ? 206 : 200).end(asked.body);
    const listing = Object.entries(files).map(([path, content]) => {
      const oid = createHash("sha256").update(content).digest("hex");
      return { type: "file", path, size: content.length, oid, ...(!path.endsWith(".json") && { lfs: { oid } }) };
    });
    response.end(JSON.stringify(listing));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  hub.url = `http://127.0.0.1:${server.address().port}`;
  return hub;
}
