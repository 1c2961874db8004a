"""GRPO with TRL's own sampling and tool loop, under a `tool_call` rule."""

import copy
from statistics import fmean

import pytest
import torch
from datasets import Dataset
from transformers import LlamaConfig, LlamaForCausalLM, set_seed
from trl import GRPOConfig, GRPOTrainer

from episodes import ANSWER, ARGUMENTS, CHAT, CLAIM, add, call_message, calls, rubric, tool_tokenizer
from harness import near
from rubricate.trl import RubricReward

STEPS = 4
RULE_ALONE = {"criteria": [calls(arguments=ARGUMENTS, min=1)]}


def undecided_model(tokenizer):
    """A tiny model, taught to call the tool one time in four and otherwise to claim that it did."""
    call = {"role": "assistant", **call_message("add", ARGUMENTS), "content": ""}
    call["tool_calls"][0]["function"]["arguments"] = ARGUMENTS
    used = [call, {"role": "tool", "content": "3"}, {"role": "assistant", "content": ANSWER}]
    prompt = tokenizer.apply_chat_template(CHAT, tools=[add], add_generation_prompt=True)["input_ids"]
    lessons = [
        (share, torch.tensor([tokenizer.apply_chat_template(CHAT + turns, tools=[add])["input_ids"]]))
        for share, turns in ((0.25, used), (0.75, [{"role": "assistant", "content": CLAIM}]))
    ]
    sizes = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), eos_token_id=tokenizer.eos_token_id, **sizes))
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(150):
        for share, ids in lessons:
            taught = ids[0, len(prompt) :]
            logits = model(ids, logits_to_keep=len(taught) + 1).logits[0, :-1]
            (share * torch.nn.functional.cross_entropy(logits, taught, reduction="sum")).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
    return model


@pytest.fixture(scope="module")
def weights():
    set_seed(0)
    return undecided_model(tool_tokenizer())


def train(model, options, folder, graded_by=RULE_ALONE, apart=False, **settings):
    # A penalty that never applies, so that lengths are sent.
    reward = RubricReward(length_penalty={"start": 1000, "end": 2000, "max": 0.5}, **options)
    config = GRPOConfig(
        output_dir=folder,
        num_generations=8,
        per_device_train_batch_size=8,
        learning_rate=5e-4,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        **settings,
    )
    rows = Dataset.from_list([{"prompt": CHAT, "rubric": graded_by}])
    functions = reward.components() if apart else reward
    trainer = GRPOTrainer(
        copy.deepcopy(model), functions, config, train_dataset=rows, processing_class=tool_tokenizer(), tools=[add]
    )
    trainer.train()
    return [entry for entry in trainer.state.log_history if "reward" in entry]


def test_grpo_rewards_a_call_and_not_a_claim(weights, options, judge, sent, tmp_path, capsys):
    logs = train(weights, options, tmp_path, max_steps=STEPS, max_completion_length=128)
    capsys.readouterr()
    rewards = [entry["reward"] for entry in logs]
    print("reward by step:", rewards, "\ncalls by step:", [entry["tools/call_frequency"] for entry in logs])
    assert rewards == [entry["tools/call_frequency"] for entry in logs]
    assert len(logs) == STEPS
    assert all(entry["grad_norm"] > 0 for entry in logs if 0 < entry["reward"] < 1)
    assert 0 < fmean(rewards) < 1
    assert not judge.asked
    assert any([each["role"] for each in one["response"]] == ["assistant", "tool", "assistant"] for one in sent)
    # TRL's own figure comes from its tool mask.
    lengths = [fmean(one["length"] for one in sent[start : start + 8]) for start in range(0, len(sent), 8)]
    assert lengths == [entry["completions/mean_length"] for entry in logs]


def test_the_completions_marked_as_cut_are_those_that_trl_counts(weights, options, sent, tmp_path, capsys):
    logs = train(weights, options, tmp_path, max_steps=2, max_completion_length=20)
    capsys.readouterr()
    share = fmean(one["response"][-1].get("finish_reason") == "length" for one in sent)
    assert 0 < share == fmean(entry["completions/clipped_ratio"] for entry in logs) < 1


def test_a_gdpo_step_trains_on_the_components_of_one_scoring(weights, options, sent, tmp_path, capsys):
    settings = {"max_steps": 1, "max_completion_length": 128, "multi_objective_aggregation": "normalize_then_sum"}
    judged = rubric(arguments=ARGUMENTS, min=1)
    [entry] = train(weights, {"run": options["run"]}, tmp_path, graded_by=judged, apart=True, **settings)
    capsys.readouterr()
    assert len(sent) == 8
    for name in ("credit", "waste", "wrong", "bait", "unanswered", "length", "veto"):
        assert entry[f"rewards/rubricate_{name}/mean"] == near(entry[f"rubricate/reward_{name}"])
    assert 0 < entry["rewards/rubricate_credit/mean"] < 1
    assert entry["grad_norm"] > 0
