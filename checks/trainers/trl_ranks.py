"""One rank of a GRPO step and an evaluation, with a tiny random model whose answers are replaced by a script."""

import json
import sys
from pathlib import Path

from datasets import Dataset
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM
from trl import GRPOConfig, GRPOTrainer

from harness import BREAKS, PROMPT
from rollouts import CHAT, MODEL, RUBRIC
from rubricate.trl import AsyncRubricReward, RubricReward

# By rank. In training the two make one group of four; in evaluation, a group of two.
ANSWERS = {"train": [[BREAKS, "pear"], ["plum", "apple pear plum"]], "eval": [[BREAKS], ["plum"]]}


def main(style: str, run: str, folder: str) -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)

    def answer(prompts, trainer):
        texts = ANSWERS["train" if trainer.model.training else "eval"][trainer.accelerator.process_index]
        completions = [[*tokenizer.encode(text), tokenizer.eos_token_id] for text in texts]
        logprobs = [[0.0] * len(each) for each in completions]
        return {
            "prompt_ids": [tokenizer.encode(PROMPT)] * len(prompts),
            "completion_ids": completions,
            "logprobs": logprobs,
        }

    shape = LlamaConfig(
        vocab_size=len(tokenizer), hidden_size=16, intermediate_size=16, num_hidden_layers=1, num_attention_heads=2
    )
    prompt, reward = (CHAT, RubricReward) if style == "conversational" else (PROMPT, AsyncRubricReward)
    rows = Dataset.from_list([{"prompt": prompt, "rubric": RUBRIC}])
    config = GRPOConfig(
        output_dir=folder,
        max_steps=1,
        num_generations=4,
        per_device_train_batch_size=2,
        num_generations_eval=2,
        per_device_eval_batch_size=1,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        use_cpu=True,
        bf16=False,
        ddp_backend="gloo",
    )
    trainer = GRPOTrainer(
        LlamaForCausalLM(shape),
        reward_funcs=reward(run=run, deadline_s=30),
        args=config,
        train_dataset=rows,
        eval_dataset=rows,
        processing_class=tokenizer,
        rollout_func=answer,
    )
    trainer.train()
    seen = {"rewards": list(trainer._logs["rewards"]["rubricate"]), "advantages": list(trainer._logs["advantages"])}
    trainer.evaluate()
    if trainer.is_world_process_zero():
        logs = {name: value for entry in trainer.state.log_history for name, value in entry.items()}
        Path(folder, "seen.json").write_text(json.dumps({**seen, "logs": logs}))


if __name__ == "__main__":
    main(*sys.argv[1:])
