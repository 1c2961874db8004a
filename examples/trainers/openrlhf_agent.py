"""
An OpenRLHF agent whose episodes Rubricate scores. Pass this file as `--train.agent_func_path`, in place of
`--reward.remote_url`. Rows are as in openrlhf.sh. The environment adds numbers, for a model with Qwen's tool format.
"""

import json
import os
import re

import torch
from openrlhf.utils.agent import AgentInstanceBase, MultiTurnAgentExecutor

from rubricate.openrlhf import rubric_reward


class Calculator(AgentInstanceBase):
    def __init__(self):
        pass

    async def step(self, states: dict, **_) -> dict:
        call = re.search(r"<tool_call>(.*?)</tool_call>", states["action_text"], re.S)
        if not call:
            return {"rewards": torch.tensor(0.0), "environment_feedback": "", "done": True}
        try:
            result = sum(json.loads(call[1])["arguments"].values())
        except (ValueError, KeyError, TypeError, AttributeError):
            result = "The call is malformed."
        reply = f"\n<|im_start|>user\n<tool_response>\n{result}\n</tool_response><|im_end|>\n<|im_start|>assistant\n"
        return {"rewards": torch.tensor(0.0), "environment_feedback": reply, "done": False}


@rubric_reward(run=os.environ.get("RUN", "my-run"), group_size=8)
class AgentExecutor(MultiTurnAgentExecutor):
    def __init__(self):
        super().__init__(Calculator)
