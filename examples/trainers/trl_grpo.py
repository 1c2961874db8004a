"""
Trains a small instruct model on the CPU with TRL's GRPO, with rewards from Rubricate.

    export RUBRICATE_URL=http://127.0.0.1:8787 RUBRICATE_KEY=...
    python trl_grpo.py                             # rule-checked criteria, so no judge is called
    python trl_grpo.py --judge default --steps 3   # a judge grades the dimensions, under `protocol`
"""

import argparse

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from rubricate.trl import RubricReward

TOPICS = [
    "rain", "ice", "thunder", "rust", "wind", "fog", "sleep", "hunger",
    "fire", "snow", "smoke", "dew", "frost", "pain", "fever", "lightning",
]  # fmt: skip


def prompt_about(topic: str) -> list[dict]:
    # Some answers must finish within the token limit from the start, or there is nothing to learn from.
    return [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": f"In one short sentence, what causes {topic}?"},
    ]


def ruled_rubric(topic: str) -> dict:
    def criterion(text: str, weight: int, **rule: object) -> dict:
        return {"text": text, "weight": weight, "rule": rule}

    return {
        "criteria": [
            criterion(f"Names {topic}.", 2, type="contains", value=topic, ignore_case=True),
            criterion("Gives a cause.", 3, type="regex", pattern=r"\b(because|caused by|due to|when)\b"),
            criterion("Ends on a finished sentence.", 2, type="regex", pattern=r"[a-z]\.$"),
            criterion("Is 5 to 16 words long.", 3, type="length", unit="words", min=5, max=16),
        ]
    }


def judged_rubric(topic: str) -> dict:
    return {
        "criteria": [
            {"text": f"Gives a correct cause of {topic}.", "weight": 3},
            {"text": "Uses plain words.", "weight": 1},
        ],
        "dimensions": [
            {
                "name": "Cause",
                "description": f"The answer gives a correct cause of {topic}.",
                "failure_clause": "It fails if it only describes the thing.",
                "criteria": [0],
            },
            {
                "name": "Plainness",
                "description": "A child could follow the answer.",
                "failure_clause": "It fails if it leans on jargon.",
                "criteria": [1],
            },
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--judge", help="the name of a judge in the service's settings")
    parser.add_argument("--steps", type=int, default=24)
    parser.add_argument("--prompts-per-step", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", default="build/trl-grpo", help="where trainer_state.json goes")
    args = parser.parse_args()

    if args.judge:
        rubric_of, reward = judged_rubric, RubricReward(run="trl-judged", method="protocol", judge=args.judge)
    else:
        rubric_of, reward = ruled_rubric, RubricReward(run="trl-ruled", method="explicit")
    rows = [{"prompt": prompt_about(topic), "rubric": rubric_of(topic)} for topic in TOPICS]
    config = GRPOConfig(
        output_dir=args.output,
        max_steps=args.steps,
        num_generations=8,
        per_device_train_batch_size=8 * args.prompts_per_step,
        max_completion_length=24,
        learning_rate=3e-5,
        lr_scheduler_type="constant",
        seed=args.seed,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        model_init_kwargs={"dtype": "float32"},
    )
    trainer = GRPOTrainer(args.model, reward_funcs=reward, args=config, train_dataset=Dataset.from_list(rows))
    trainer.train()
    trainer.save_state()


if __name__ == "__main__":
    main()
