import type { MethodName } from "../scoring/methods.ts";
import type { Message } from "../transcript/conversation.ts";
import type { Graded } from "../transcript/policy-part.ts";
import type { Usage } from "../usage.ts";
import type { Constants } from "./constants.ts";
import type { Member } from "./totals.ts";

export const keptResponses = 16;
/** What the monitor is told of one scored group, or of the piece of one that a request held. */
export interface Observation {
  step: number;
  byCount: boolean;
  /** Equal for the pieces of a group. */
  group: string;
  /** Set for a whole group, and equal when it is sent again. */
  whole?: string;
  size?: number;
  members: Member[];
  usage: Usage;
  rubric?: string;
  method: MethodName;
  constants: Constants;
  /** JSON, which crosses to the monitor faster than objects do. Only a few groups' is ever read. */
  responses?: string;
  probes?: { prompt: Message[]; answers: Graded[] };
}
