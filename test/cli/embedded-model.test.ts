import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { GGMLQuantizationType, gguf } from "@huggingface/gguf";
import { afterAll, beforeEach, describe, expect, it, vi } from "vitest";
import { cachedModel } from "../../src/cli/embedded/cache.ts";
import { chooseModel, firstChoice, secondChoice } from "../../src/cli/embedded/choice.ts";
import { modelsFolder, readSource } from "../../src/cli/embedded/source.ts";
import { startHub, tinyModel, valuesOf, writeModel } from "./tiny-model.ts";

vi.mock("../../src/cli/files/user-folders.ts", () => ({
  userFolders: { cache: mkdtempSync(join(tmpdir(), "rubricate-test-")) },
}));

const root = dirname(modelsFolder);
// A mock whose file has moved does nothing, and these tests would then delete the user's own models.
if (!basename(root).startsWith("rubricate-test-")) throw new Error(`${root} is not a temporary folder.`);
const said = vi.spyOn(console, "error");
beforeEach(() => {
  rmSync(modelsFolder, { recursive: true, force: true });
  vi.stubEnv("HF_TOKEN", "");
  said.mockClear();
});
afterAll(() => rmSync(root, { recursive: true }));

const get = async (model) => cachedModel(readSource(model));
const inFolder = (files) => writeModel(mkdtempSync(join(root, "model-")), files);
const firstShard = "model-00001-of-00002.safetensors";
/** The parser's reads of a header have a range, and a download from the start has none. */
const isDownload = ({ file, range }) => file === firstShard && !range;

async function useHub(repositories) {
  const hub = await startHub(repositories);
  vi.stubEnv("HF_ENDPOINT", hub.url);
  return hub;
}

/** Reads a tensor back, by GGUF's definition of its blocks. */
async function tensorIn(path, name) {
  const { tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  const { dtype, shape, offset } = tensorInfos.find((each) => each.name === name);
  const bytes = readFileSync(path).subarray(Number(tensorDataOffset + offset));
  const type = GGMLQuantizationType[dtype];
  const values = Array.from({ length: Number(shape.reduce((a, b) => a * b)) }, (_, at) => {
    if (type === "F32") return bytes.readFloatLE(4 * at);
    const block = bytes.subarray((at >> 5) * (type === "Q8_0" ? 34 : 18));
    const half = block.readUInt16LE();
    const scale = (half >> 15 ? -1 : 1) * (1024 + (half & 1023)) * 2 ** (((half >> 10) & 31) - 25);
    if (type === "Q8_0") return scale * block.readInt8(2 + (at % 32));
    return scale * (((block[2 + (at % 16)] >> (at % 32 < 16 ? 0 : 4)) & 15) - 8);
  });
  return { type, values };
}

const errors = (found, wanted) => found.map((value, at) => Math.abs(value - wanted[at]));

describe("conversion", () => {
  it.each([
    ["BF16", "Q8_0", 2 / 127],
    ["F16", "Q8_0", 2 / 127],
    ["F32", "Q4_0", 2 / 8],
  ])("keeps %s values to the nearest step of %s", async (dtype, quantisation, step) => {
    const path = await get(`${inFolder(tinyModel({ dtype }))}:${quantisation}`);
    const { type, values } = await tensorIn(path, "blk.0.attn_output.weight");
    const found = errors(values, valuesOf("model.layers.0.self_attn.o_proj", 64 * 64));
    expect(type).toBe(quantisation);
    expect(Math.max(...found)).toBeLessThanOrEqual(step);
    expect(found.reduce((a, b) => a + b) / found.length).toBeLessThan(0.3 * step);
    // Rows of 40 do not fill blocks of 32.
    expect(await tensorIn(path, "blk.0.ffn_down.weight")).toEqual({
      type: "F32",
      values: [...valuesOf("model.layers.0.mlp.down_proj", 64 * 40)],
    });
  });

  it("puts the rows that RoPE pairs next to each other, within each head", async () => {
    const { values } = await tensorIn(await get(inFolder(tinyModel())), "blk.0.attn_q.weight");
    const given = valuesOf("model.layers.0.self_attn.q_proj", 64 * 64);
    const row = (all, at) => all.slice(64 * at, 64 * at + 64);
    for (const [to, from] of Object.entries({ 0: 0, 1: 16, 2: 1, 31: 31, 32: 32, 33: 48 }))
      expect(Math.max(...errors(row(values, to), row(given, from)))).toBeLessThan(0.01);
  });

  it("carries over Granite's multipliers, and RoPE's base as Transformers 5 saves it", async () => {
    const config = {
      architectures: ["GraniteForCausalLM"],
      rope_parameters: { rope_type: "default", rope_theta: 500 },
      attention_multiplier: 0.25,
      embedding_multiplier: 12,
      residual_multiplier: 0.5,
      logits_scaling: 8,
    };
    const { metadata } = await gguf(await get(inFolder(tinyModel({ config }))), { allowLocalFile: true });
    expect(metadata).toMatchObject({
      "granite.rope.freq_base": 500,
      "granite.attention.scale": 0.25,
      "granite.embedding_scale": 12,
      "granite.residual_scale": 0.5,
      "granite.logit_scale": 8,
      "tokenizer.ggml.eos_token_id": 258,
    });
  });

  it("converts a folder once, and again when its weights change though their size and date do not", async () => {
    const folder = inFolder({});
    const save = (seed) => {
      for (const name of readdirSync(writeModel(folder, tinyModel({ seed })))) utimesSync(join(folder, name), 1, 1);
      return readSource(folder);
    };
    const before = save(0);
    const path = await cachedModel(before);
    const [content, made] = [readFileSync(path), statSync(path).mtimeMs];
    expect(statSync(await get(folder)).mtimeMs).toBe(made);

    const after = save(1);
    expect(after.name).not.toBe(before.name);
    expect(readFileSync(await cachedModel(after)).equals(content)).toBe(false);
    expect(readdirSync(modelsFolder)).toEqual([basename(after.cached)]);
    await expect(cachedModel(before)).rejects.toThrow("has changed since the start");
  });

  it("leaves nothing in the cache when a conversion fails part way", async () => {
    const edit = (tensors) => tensors["model.layers.0.mlp.up_proj.weight"].values.fill(Number.NaN, 7, 8);
    await expect(get(inFolder(tinyModel({ edit })))).rejects.toThrow(/up_proj.weight cannot be converted.*NaN/);
    expect(readdirSync(modelsFolder)).toEqual([]);
  });
});

describe("a model that would be converted wrongly", () => {
  const whole = tinyModel();
  const withConfig = (config) => tinyModel({ config });
  const withTokenizer = (tokenizer) => tinyModel({ tokenizer });
  const without = (name) => Object.fromEntries(Object.entries(whole).filter(([each]) => each !== name));
  it.each([
    ["Qwen3ForCausalLM is not supported", withConfig({ architectures: ["Qwen3ForCausalLM"] })],
    ["rope scaling (llama3)", withConfig({ rope_scaling: { rope_type: "llama3" } })],
    ["rope scaling (yarn)", withConfig({ rope_parameters: { rope_type: "yarn" } })],
    ["partial_rotary_factor", withConfig({ partial_rotary_factor: 0.5 })],
    ["the activation gelu", withConfig({ hidden_act: "gelu" })],
    ["attention_bias", withConfig({ attention_bias: true })],
    ["sliding-window", withConfig({ layer_types: ["sliding_attention"] })],
    ["custom code", withConfig({ auto_map: {} })],
    ["no_rope_layers", withConfig({ architectures: ["SmolLM3ForCausalLM"], no_rope_layers: [0] })],
    ["quantization_config", withConfig({ quantization_config: { quant_method: "awq" } })],
    ["config.json, hidden_size", withConfig({ hidden_size: "wide" })],
    ["lacks the tensor lm_head.weight", withConfig({ tie_word_embeddings: false })],
    ["config.json implies [48,64]", withConfig({ intermediate_size: 48 })],
    ["past the vocab_size", withConfig({ vocab_size: 258 })],
    ["is I16", tinyModel({ dtype: "I16" })],
    [
      "score.weight, which is no part",
      tinyModel({ edit: (all) => Object.assign(all, { "score.weight": all["model.norm.weight"] }) }),
    ],
    ["LoRA", { "adapter_config.json": Buffer.from("{}"), "adapter_model.safetensors": whole[firstShard] }],
    ["SentencePiece", { ...without("tokenizer.json"), "tokenizer.model": Buffer.from("pieces") }],
    ["SentencePiece", withTokenizer({ model: { type: "BPE", byte_fallback: true } })],
    ['the pre-tokenizer "Whitespace"', withTokenizer({ pre_tokenizer: { type: "Whitespace" } })],
    ["with a prefix space", withTokenizer({ pre_tokenizer: { type: "ByteLevel", add_prefix_space: true } })],
    ["the normalizer NFC", withTokenizer({ normalizer: { type: "NFC" } })],
    ["no chat template", { ...whole, "tokenizer_config.json": Buffer.from('{"eos_token": "<|end|>"}') }],
    ["config.json is not valid JSON", { ...whole, "config.json": Buffer.from("{") }],
    [`${firstShard}, which is missing`, without(firstShard)],
    [`${firstShard} is cut short`, { ...whole, [firstShard]: whole[firstShard].subarray(0, -2) }],
  ])("is refused before any download: %s", async (message, files) => {
    const hub = await useHub({ "some/judge": files });
    await expect(get("some/judge")).rejects.toThrow(message);
    expect(hub.requests.filter(isDownload)).toEqual([]);
    expect(readdirSync(modelsFolder)).toEqual([]);
  });
});

describe("the hub", () => {
  const files = tinyModel();

  it("is sent the token, gives the revision asked for, and is not needed again", async () => {
    const hub = await useHub({ "some/judge": tinyModel({ seed: 1 }), "some/judge@v2": files });
    vi.stubEnv("HF_TOKEN", "hf_secret");
    const path = await get("hf:some/judge@v2");
    expect(new Set(hub.requests.map(({ authorization }) => authorization))).toEqual(new Set(["Bearer hf_secret"]));
    expect(readdirSync(modelsFolder)).toEqual([basename(dirname(path))]);
    expect(readFileSync(path).equals(readFileSync(await get(inFolder(files))))).toBe(true);

    hub.requests.length = 0;
    expect(await get("some/judge@v2")).toBe(path);
    expect(hub.requests).toEqual([]);
  });

  it("resumes a cut download at once, and on the next run if the hub stays away", async () => {
    const hub = await useHub({ "some/judge": files });
    hub.intercept = (asked, response) => {
      if (asked.start === 20_000) return response.destroy();
      if (!isDownload(asked) && asked.start !== 10_000) return false;
      response.write(asked.body.subarray(0, 10_000));
      return setTimeout(() => response.destroy(), 100);
    };
    await expect(get("some/judge")).rejects.toThrow("again to resume");

    hub.intercept = () => false;
    hub.requests.length = 0;
    const path = await get("some/judge");
    expect(hub.requests.filter(isDownload)).toEqual([]);
    expect(hub.requests.filter(({ start }) => start === 20_000)).toHaveLength(1);
    expect(readFileSync(path).equals(readFileSync(await get(inFolder(files))))).toBe(true);
  });

  it("has a damaged download thrown away", async () => {
    const hub = await useHub({ "some/judge": files });
    hub.intercept = (asked, response) => isDownload(asked) && response.end(Buffer.from(asked.body).fill(1, 9000, 9001));
    await expect(get("some/judge")).rejects.toThrow("arrived damaged");
    hub.intercept = () => false;
    await expect(get("some/judge")).resolves.toMatch(/\.gguf$/);
  });

  it("is asked for the weights once when two want them at the same time", async () => {
    const hub = await useHub({ "some/judge": files });
    const [one, other] = await Promise.all([get("some/judge"), get("some/judge")]);
    expect(one).toBe(other);
    expect(hub.requests.filter(isDownload)).toHaveLength(1);
  });

  it("gives the GGUF of the quantisation asked for, with all its shards", async () => {
    const names = [
      "m-Q4_K_M.gguf",
      "m-IQ8_0.gguf",
      "mmproj-Q8_0.gguf",
      "big/m-q8_0-00001-of-00002.gguf",
      "big/m-q8_0-00002-of-00002.gguf",
    ];
    await useHub({ "some/gguf": Object.fromEntries(names.map((name) => [name, Buffer.from(name)])) });
    const path = await get("hf:some/gguf:Q8_0");
    expect(readFileSync(path, "utf8")).toBe(names[3]);
    expect(readdirSync(dirname(path))).toHaveLength(2);
    expect(readFileSync(await get("hf:some/gguf"), "utf8")).toBe(names[0]);
    expect(readFileSync(await get("hf:some/gguf/m-IQ8_0.gguf"), "utf8")).toBe(names[1]);
    await expect(get("hf:some/gguf:Q2_K")).rejects.toThrow("nor a GGUF for Q2_K");
    await expect(get("some/other")).rejects.toThrow(/status 403.*HF_TOKEN/);
  });
});

describe("the default", () => {
  const [first, second] = [firstChoice, secondChoice].map((each) => readSource(each).repository.name);
  const both = { [first]: { "m-Q4_K_M.gguf": Buffer.from("weights") }, [second]: tinyModel() };

  it.each([
    ["serves it", () => false, firstChoice],
    ["is failing", (_, response) => response.writeHead(503).end(), firstChoice],
    ["lists it, but refuses its file", ({ file }, response) => file && response.writeHead(401).end(), secondChoice],
  ])("where the hub %s", async (_, intercept, wanted) => {
    Object.assign(await useHub(both), { intercept });
    expect((await chooseModel(undefined, true)).name).toBe(wanted);
  });

  it("stays the second once that is in the cache, with no word to the hub", async () => {
    const hub = await useHub(both);
    await get(secondChoice);
    hub.requests.length = 0;
    expect((await chooseModel(undefined, true)).name).toBe(secondChoice);
    expect(hub.requests).toEqual([]);
  });

  it("never stands in for a model that was asked for", async () => {
    await useHub({ [second]: tinyModel() });
    expect((await chooseModel(firstChoice, true)).name).toBe(firstChoice);
  });
});

it.each(["missing.gguf", "models/missing.gguf", "./no/folder", "hf:../up"])("refuses --model %s", (model) => {
  expect(() => readSource(model)).toThrow("is not a file, a folder, or a repository");
});
