import { z } from "zod";
import { type Metadata, real, text, whole } from "./gguf.ts";

const count = z.int().positive();
const rope = z
  .looseObject({ rope_type: z.string(), type: z.string(), rope_theta: z.number(), partial_rotary_factor: z.number() })
  .partial()
  .nullish();

/** Where a field is absent, its default is the one that Transformers takes. */
const configSchema = z.object({
  vocab_size: count,
  hidden_size: count,
  intermediate_size: count,
  num_hidden_layers: count,
  num_attention_heads: count,
  num_key_value_heads: count.nullish(),
  head_dim: count.nullish(),
  max_position_embeddings: count,
  rms_norm_eps: z.number().default(1e-6),
  tie_word_embeddings: z.boolean().optional(),
  hidden_act: z.string().default("silu"),
  attention_bias: z.boolean().nullish(),
  mlp_bias: z.boolean().nullish(),
  rope_theta: z.number().nullish(),
  rope_scaling: rope,
  rope_parameters: rope,
  partial_rotary_factor: z.number().nullish(),
  use_sliding_window: z.boolean().nullish(),
  layer_types: z.array(z.string()).nullish(),
  no_rope_layers: z.array(z.coerce.boolean()).nullish(),
  no_rope_layer_interval: count.default(4),
  attention_multiplier: z.number().positive().default(1),
  embedding_multiplier: z.number().positive().default(1),
  residual_multiplier: z.number().positive().default(1),
  logits_scaling: z.number().positive().default(1),
});
type Config = z.infer<typeof configSchema>;

interface Architecture {
  /** llama.cpp's name for it. */
  name: string;
  defaults: { rope_theta: number; tie_word_embeddings: boolean; num_key_value_heads?: number };
  unsupported?(config: Config): string | false;
  metadata?(config: Config): Metadata;
}

/** Add one only when checks/conversion.ts passes on a real model of it. */
const architectures: Record<string, Architecture> = {
  LlamaForCausalLM: { name: "llama", defaults: { rope_theta: 10_000, tie_word_embeddings: false } },
  SmolLM3ForCausalLM: {
    name: "smollm3",
    defaults: { rope_theta: 2_000_000, tie_word_embeddings: true, num_key_value_heads: 4 },
    // llama.cpp leaves RoPE out of every fourth layer, and has no setting for it.
    unsupported: ({ no_rope_layers, no_rope_layer_interval }) =>
      no_rope_layers
        ? no_rope_layers.some((hasRope, layer) => hasRope === (layer % 4 === 3)) &&
          "no_rope_layers other than every fourth"
        : no_rope_layer_interval !== 4 && "a no_rope_layer_interval other than 4",
  },
  GraniteForCausalLM: {
    name: "granite",
    defaults: { rope_theta: 10_000, tie_word_embeddings: false },
    metadata: (config) => ({
      "attention.scale": real(config.attention_multiplier),
      embedding_scale: real(config.embedding_multiplier),
      residual_scale: real(config.residual_multiplier),
      logit_scale: real(config.logits_scaling),
    }),
  },
};

export interface Weight {
  /** Its name in the safetensors, and in GGUF. */
  source: string;
  name: string;
  shape: number[];
  /** Set where RoPE applies to its output: the rows of one head. */
  rotaryRows?: number;
  /** A tied output layer is the embedding, unless the files have one of its own. */
  isOptional?: boolean;
}

export interface Network {
  metadata: Metadata;
  weights: Weight[];
  vocabularySize: number;
}

/** Reads config.json, and refuses whatever in it the converted model would not do. */
export function readNetwork(given: Record<string, unknown>): Network {
  const className = String([given.architectures ?? given.model_type ?? "(none is stated)"].flat()[0]);
  const architecture = Object.hasOwn(architectures, className) && architectures[className];
  if (!architecture) {
    const known = Object.keys(architectures).join(", ");
    throw new Error(`The architecture ${className} is not supported, only ${known}. Give a GGUF of it instead.`);
  }
  if (given.quantization_config || given.quantization)
    throw new Error("Quantised weights (quantization_config) are not supported. Give BF16, F16 or F32 weights.");
  const { data: config, error } = configSchema.safeParse({ ...architecture.defaults, ...given });
  if (!config) throw new Error(`Its config.json, ${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}.`);
  const feature =
    (Boolean(given.auto_map) && "custom code (auto_map)") ||
    unsupportedFeature(config) ||
    architecture.unsupported?.(config);
  if (feature) throw new Error(`Its config.json has ${feature}, which is not supported. Give a GGUF of it instead.`);

  const heads = config.num_attention_heads;
  const keyHeads = config.num_key_value_heads ?? heads;
  const headSize = config.head_dim ?? Math.floor(config.hidden_size / heads);
  const ropeBase = (config.rope_scaling ?? config.rope_parameters)?.rope_theta ?? config.rope_theta;
  const own = {
    vocab_size: whole(config.vocab_size),
    context_length: whole(config.max_position_embeddings),
    embedding_length: whole(config.hidden_size),
    feed_forward_length: whole(config.intermediate_size),
    block_count: whole(config.num_hidden_layers),
    "attention.head_count": whole(heads),
    "attention.head_count_kv": whole(keyHeads),
    "attention.key_length": whole(headSize),
    "attention.value_length": whole(headSize),
    "attention.layer_norm_rms_epsilon": real(config.rms_norm_eps),
    "rope.dimension_count": whole(headSize),
    "rope.freq_base": real(ropeBase ?? architecture.defaults.rope_theta),
    ...architecture.metadata?.(config),
  };
  return {
    metadata: {
      "general.architecture": text(architecture.name),
      ...Object.fromEntries(Object.entries(own).map(([key, value]) => [`${architecture.name}.${key}`, value])),
    },
    weights: weightsOf(config, heads * headSize, keyHeads * headSize, headSize),
    vocabularySize: config.vocab_size,
  };
}

function unsupportedFeature(config: Config): string | false {
  const ropes = [config.rope_scaling, config.rope_parameters];
  const scaling = ropes.map((each) => each?.rope_type ?? each?.type).find((type) => type && type !== "default");
  if (scaling) return `rope scaling (${scaling})`;
  if ([config, ...ropes].some((each) => (each?.partial_rotary_factor ?? 1) !== 1)) return "a partial_rotary_factor";
  if (config.hidden_act !== "silu") return `the activation ${config.hidden_act}`;
  if (config.attention_bias) return "attention_bias";
  if (config.mlp_bias) return "mlp_bias";
  const slides = config.use_sliding_window || config.layer_types?.some((type) => type !== "full_attention");
  return slides ? "sliding-window attention" : false;
}

function weightsOf(config: Config, queries: number, keys: number, headSize: number): Weight[] {
  const { hidden_size: width, intermediate_size: inner, vocab_size: tokens } = config;
  const weight = (source: string, name: string, shape: number[], rotaryRows?: number) => ({
    source: `${source}.weight`,
    name: `${name}.weight`,
    shape,
    rotaryRows,
  });
  const layers = Array.from({ length: config.num_hidden_layers }, (_, layer) => {
    const [from, to] = [`model.layers.${layer}`, `blk.${layer}`];
    return [
      weight(`${from}.input_layernorm`, `${to}.attn_norm`, [width]),
      weight(`${from}.self_attn.q_proj`, `${to}.attn_q`, [queries, width], headSize),
      weight(`${from}.self_attn.k_proj`, `${to}.attn_k`, [keys, width], headSize),
      weight(`${from}.self_attn.v_proj`, `${to}.attn_v`, [keys, width]),
      weight(`${from}.self_attn.o_proj`, `${to}.attn_output`, [width, queries]),
      weight(`${from}.post_attention_layernorm`, `${to}.ffn_norm`, [width]),
      weight(`${from}.mlp.gate_proj`, `${to}.ffn_gate`, [inner, width]),
      weight(`${from}.mlp.up_proj`, `${to}.ffn_up`, [inner, width]),
      weight(`${from}.mlp.down_proj`, `${to}.ffn_down`, [width, inner]),
    ];
  });
  return [
    weight("model.embed_tokens", "token_embd", [tokens, width]),
    ...layers.flat(),
    weight("model.norm", "output_norm", [width]),
    { ...weight("lm_head", "output", [tokens, width]), isOptional: config.tie_word_embeddings },
  ];
}
