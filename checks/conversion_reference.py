"""What Transformers makes of each case on standard input: its tokens, and the next token's probabilities."""

import json
import sys

import torch
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast

name = sys.argv[1]
# This class runs tokenizer.json as it is. AutoTokenizer rebuilds some, and loses SmolLM2's splitting of digits.
tokenizer = PreTrainedTokenizerFast.from_pretrained(name)
model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)


def tokens_of(case):
    if "text" in case:
        return tokenizer.encode(case["text"], add_special_tokens=False)
    return tokenizer.apply_chat_template(
        case["messages"], add_generation_prompt=True, enable_thinking=False, return_dict=False
    )


def reference(case):
    tokens = tokens_of(case)
    with torch.no_grad():
        best = model(torch.tensor([tokens])).logits[0, -1].softmax(-1).topk(20)
    return {"tokens": tokens, "next": list(zip(best.indices.tolist(), best.values.tolist(), strict=True))}


json.dump([reference(case) for case in json.load(sys.stdin)], sys.stdout)
