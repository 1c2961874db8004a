import {
  afterName,
  asDeepSeekTags,
  asGlmTags,
  asJson,
  asQwenTags,
  type CallSyntax,
  gemmaToJson,
} from "./tool-calls.ts";

export interface Speaker {
  role: string;
  /** Harmony's, which says whether a turn is thinking. */
  channel?: string;
  /** The tool that the whole turn calls. */
  recipient?: string;
}

/** `opening` starts a turn, which lasts until the next one starts. */
interface TurnMarker {
  opening: RegExp;
  speaker(match: RegExpExecArray): Speaker;
}

/** Encloses another speaker's text, within a turn. */
interface SpeakerMarker {
  opening: RegExp;
  closing: RegExp;
  role: string;
  /** Set where the opening alone could be ordinary words. */
  mustClose?: true;
}

interface CallMarker {
  opening: RegExp;
  closing: RegExp;
  syntax: CallSyntax;
}

export type Marker = TurnMarker | SpeakerMarker | CallMarker;

const roles = new Map(
  Object.entries({
    model: "assistant",
    "/inst": "assistant",
    inst: "user",
    system_prompt: "system",
    available_tools: "system",
    ipython: "tool",
    observation: "tool",
  }),
);

function turn(opening: RegExp): TurnMarker {
  return { opening, speaker: ([, role = ""]) => ({ role: roles.get(role.toLowerCase()) ?? role.toLowerCase() }) };
}

const result = (opening: RegExp, closing: RegExp): SpeakerMarker => ({ opening, closing, role: "tool" });
const call = (opening: RegExp, closing: RegExp, ...syntaxes: CallSyntax[]): CallMarker => ({
  opening,
  closing,
  syntax: (body) => syntaxes.reduce<ReturnType<CallSyntax>>((calls, read) => calls ?? read(body), undefined),
});

/** The first header of a response lacks its start, which is in the prompt. */
const harmonyTurn: TurnMarker = {
  opening:
    /(?:<\|start\|>([\w.-]{1,128})|(?:^|<\|end\|>)(?=<\|channel\|>| ?to=\S{1,128}<\|channel\|>))(?: ?to=([\w.-]{1,128}))?(?:<\|channel\|>(analysis|commentary|final))?(?: to=([\w.-]{1,128}))? ?(?:(?:<\|constrain\|>)?(?:json|code))?(?:<\|message\|>|$)/,
  speaker([, role = "assistant", before, channel, after]) {
    if (role !== "assistant") return { role: /^(functions\.|browser|python$)/.test(role) ? "tool" : role };
    return { role, channel: channel ?? "final", recipient: (before ?? after)?.replace(/^functions\./, "") };
  },
};

/** The first marker of each tells its prompts from the others'. */
export const chatTemplates: Record<string, [Marker, ...Marker[]]> = {
  ChatML: [
    turn(/<\|im_start\|>(\w{1,32})(?:\n|<\|im_sep\|>|$)/),
    call(/<tool_call>/, /<\/tool_call>/, asQwenTags, asGlmTags, asJson),
    // The bare roles are what is left once verl has stripped special tokens.
    result(/(?:(?<=[\n>])user\n)?<tool_response>/, /<\/tool_response>(?:\n?assistant\n)?/),
  ],
  Llama: [
    turn(/<\|start_header_id\|>(\w{1,32})<\|end_header_id\|>/),
    call(/<\|python_tag\|>/, /<\|eo[mt]_id\|>|$/, asJson, afterName(/^(\w{1,128})\.call(?=\()/)),
    call(/(?<=^|<\|end_header_id\|>\n\n)(?=\{"name": ?"[\w.-]{1,128}", ?"parameters")/, /<\|eo[mt]_id\|>/, asJson),
    call(/<function=(?=[\w.-]{1,128}>\{)/, /<\/function>/, afterName(/^([\w.-]+)>/)),
  ],
  Gemma: [
    turn(/(?:<start_of_turn>|<\|turn>)(\w{1,32})(?:\n|$)/),
    call(/<\|tool_call>/, /<tool_call\|>/, afterName(/^call:([\w.-]{1,128})/, gemmaToJson)),
    result(/<\|tool_response>/, /<tool_response\|>/),
    { ...result(/```tool_output\n/, /\n```/), mustClose: true },
  ],
  DeepSeek: [
    turn(/<｜(User|Assistant)｜>/),
    call(
      /<｜tool▁call▁begin｜>/,
      /<｜tool▁call▁end｜>/,
      afterName(/^function<｜tool▁sep｜>([\w.-]{1,128})\n```json/, (rest) => rest.replace(/```$/, "")),
      afterName(/^([\w.-]{1,128})<｜tool▁sep｜>/),
    ),
    call(/<｜DSML｜ ?invoke /, /<\/｜DSML｜ ?invoke>/, asDeepSeekTags),
    result(/<｜tool▁output▁begin｜>/, /<｜tool▁output▁end｜>/),
    { ...result(/<tool_result>/, /<\/tool_result>/), mustClose: true },
  ],
  Mistral: [
    turn(/\[(\/?INST|SYSTEM_PROMPT|AVAILABLE_TOOLS)\]/),
    call(
      /\[TOOL_CALLS\]/,
      /<\/s>|(?=\[TOOL_(?:CALLS|RESULTS)\])|$/,
      afterName(/^([\w.-]{1,128})(?:\[CALL_ID\](\w{9}))?\[ARGS\]/),
      asJson,
    ),
    result(/\[TOOL_RESULTS\]/, /\[\/TOOL_RESULTS\]/),
  ],
  Harmony: [harmonyTurn],
};

/** Text that follows a prompt does not say which template it is in. The last two are GLM's turns and Mistral's user. */
export const everyMarker: Marker[] = [
  ...Object.values(chatTemplates)
    .flat()
    // Its bare brackets could be ordinary words, unless they come as a pair.
    .filter((marker) => marker !== chatTemplates.Mistral?.[0]),
  turn(/<\|(user|assistant|observation)\|>/),
  { opening: /\[INST\]/, closing: /\[\/INST\]/, role: "user", mustClose: true },
];

/** Also takes what is left of a user's turn in ChatML once its special tokens are stripped. */
export const responseMarkers: Marker[] = [
  ...everyMarker,
  { opening: /\nuser\n(?!assistant\n|<tool_response>)/, closing: /\nassistant\n/, role: "user", mustClose: true },
];

/** Only known tokens: a pattern for anything like `<|…|>` would let a policy hide words inside one. */
const templateTokens = new RegExp(
  [
    /<\|(?:im_start|im_end|im_sep|endoftext|end|call|return)\|>/,
    /<\|(?:begin_of_text|end_of_text|eot_id|eom_id|start_header_id|end_header_id|finetune_right_pad_id)\|>/,
    /<(?:start_of_turn|end_of_turn|bos|eos|pad|turn\||tool_response\|)>/,
    /<｜(?:begin▁of▁sentence|end▁of▁sentence|▁pad▁|tool▁(?:calls|outputs)▁(?:begin|end))｜>/,
    /<\/?｜DSML｜ ?(?:function_|tool_)?calls>/,
    /<\/s>(?=\s*$)|\[\/(?:SYSTEM_PROMPT|AVAILABLE_TOOLS)\]/,
  ]
    .map((family) => family.source)
    .join("|"),
  "g",
);

export function withoutTemplateTokens(text: string): string {
  return text.replace(templateTokens, "").trim();
}

const strippedHeader =
  /(functions\.[\w-]{1,128}) to=assistant(?:commentary|analysis)|(?:^|assistant)( to=[\w.-]{1,128}?)?(analysis|commentary|final)(?:( to=[\w.-]{1,128})(?: json| code)?|(?<= to=\S{1,140}) json)?/g;

/** Puts back the tokens of Harmony that verl strips. No ordinary text both starts like this and runs these words together. */
export function withHarmonyTokens(text: string): string {
  if (!/^(analysis|commentary to=)/.test(text) || !/assistant(final|commentary|analysis)/.test(text)) return text;
  return text.replace(strippedHeader, (_, tool, before = "", channel, after = "") =>
    tool ? `<|start|>${tool}<|message|>` : `<|start|>assistant${before}<|channel|>${channel}${after}<|message|>`,
  );
}
