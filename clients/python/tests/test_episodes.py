"""What each adapter sends of an episode. checks/trainers has the trainers' own loops produce them."""

import asyncio
import base64
import json
from types import SimpleNamespace as Bag

import pytest

from harness import PROMPT, Message, TaskData
from rubricate import slime, trl, verifiers, verl
from rubricate._connection import Connection
from rubricate.openrlhf import rubric_reward

CHAT = [{"role": "user", "content": PROMPT}]
TEMPLATED = f"<|im_start|>user\n{PROMPT}<|im_end|>\n<|im_start|>assistant\n"
RUBRIC = {"criteria": [{"text": "Looks", "weight": 1, "rule": {"type": "tool_call", "name": "look", "min": 1}}]}
PENALTY = {"start": 1000, "end": 2000, "max": 0.5}

WORDS = [
    "<|im_end|>",
    TEMPLATED,
    '<tool_call>\n{"name": "look", "arguments": {}}\n</tool_call>',
    "\n<|im_start|>user\n<tool_response>\nplum\n</tool_response><|im_end|>\n<|im_start|>assistant\n",
    "A plum.",
]
END, OPENING, CALL, RESULT, ANSWER = range(len(WORDS))
IDS, MASK = [CALL, END, RESULT, ANSWER, END], [1, 1, 0, 1, 1]
TURNS = [
    {"role": "assistant", "content": WORDS[CALL] + WORDS[END]},
    {"role": "environment", "content": WORDS[RESULT]},
    {"role": "assistant", "content": WORDS[ANSWER] + WORDS[END]},
]
CUT_TURNS = [*TURNS[:2], {"role": "assistant", "content": WORDS[ANSWER], "finish_reason": "length"}]


class Tokenizer:
    eos_token_id = pad_token_id = END
    all_special_ids = (END,)

    def decode(self, ids, skip_special_tokens):
        assert not skip_special_tokens
        return "".join(WORDS[each] for each in ids)


class Image:
    __module__ = "PIL.Image"

    def __init__(self, mode="RGB"):
        self.mode = mode

    def convert(self, mode):
        return Image(mode)

    def save(self, file, format):
        file.write(f"{format} {self.mode}".encode())


def picture(mode="RGB"):
    return {"type": "image", "image": f"data:image/png;base64,{base64.b64encode(f'PNG {mode}'.encode()).decode()}"}


@pytest.fixture
def sent(monkeypatch):
    """The last rollout that went to the service."""
    last, send = Bag(), Connection.send

    def record(self, method, path, content, **keywords):
        body = json.loads(content)
        if "groups" in body:
            [group] = body["groups"]
            body = {**group, "response": group["responses"][0], "length": (group["lengths"] or [None])[0]}
        vars(last).update(body)
        return send(self, method, path, content, **keywords)

    monkeypatch.setattr(Connection, "send", record)
    return last


class Trainer:
    processing_class = Tokenizer()

    def __init__(self, limit):
        self.max_completion_length = limit

    def log_metric(self, _name, _value):
        pass

    def _get_tool_suffix_ids(self, messages):
        return [RESULT] * len(messages)

    def score(self, options, completion, ids, prompt=CHAT, **columns):
        reward = trl.RubricReward(length_penalty=PENALTY, **options)
        [score] = reward(
            [prompt], [completion], completion_ids=[ids], rubric=[RUBRIC], log_metric=self.log_metric, **columns
        )
        return score


def through_trl(options, ids, mask, _patch):
    return Trainer(4).score({**options, "mask_column": "mask"}, "unused", ids, mask=[mask])


def through_verl(options, ids, mask, _patch, prompt=CHAT, images=None):
    output = Bag(response_ids=ids, response_mask=mask, multi_modal_data={"images": images}, extra_fields={})
    assert asyncio.run(verl.EpisodeLoop(f"{__name__}.Loop", output=output).run({}, raw_prompt=prompt)) is output
    return verl.compute_score_blocking("", "unused", RUBRIC, output.extra_fields, length_penalty=PENALTY, **options)[
        "score"
    ]


class Loop:
    tokenizer, rollout_config = Tokenizer(), Bag(response_length=4)

    def __init__(self, output):
        self.output = output

    async def run(self, _sampling_params, **_):
        return self.output


def through_slime(options, ids, mask, patch, images=None, **flags):
    patch.setattr(slime, "_tokenizer", lambda _: Tokenizer())
    sample = Bag(
        prompt=TEMPLATED,
        label=RUBRIC,
        group_index=None,
        tokens=[OPENING, *ids],
        response=Tokenizer().decode(ids, False),
        response_length=len(ids),
        loss_mask=mask,
        status=Bag(value="completed" if ids[-1] == END else "truncated"),
        multimodal_inputs={"images": images},
    )
    return asyncio.run(slime.reward(Bag(rubricate=options, hf_checkpoint="model", **flags), sample))


def openrlhf_output(options, ids, prompt=TEMPLATED, **fields):
    @rubric_reward(**options)
    class Executor:
        async def execute(self, prompt, *_, **__):
            tokens = {"observation_tokens": [OPENING, *ids], "action_ranges": [(1, 3), (4, len(ids) + 1)]}
            return {"prompt": prompt, "truncated": ids[-1] != END, "reward": None, **tokens, **fields}

    return asyncio.run(Executor().execute(prompt, RUBRIC, None, 64, Tokenizer(), None))


def through_openrlhf(options, ids, _mask, _patch):
    return openrlhf_output(options, ids)["reward"]


by_tokens = pytest.mark.parametrize("through", [through_trl, through_verl, through_slime, through_openrlhf])


@by_tokens
def test_a_mask_becomes_turns_and_only_the_policys_tokens_count(through, options, sent, monkeypatch):
    assert through(options, IDS, MASK, monkeypatch) == 1
    assert (sent.response, sent.length) == (TURNS, 4)


@by_tokens
def test_an_episode_that_hit_the_limit_is_marked(through, options, sent, monkeypatch):
    through(options, IDS[:-1], MASK[:-1], monkeypatch)
    assert sent.response == CUT_TURNS


@pytest.mark.parametrize(
    ("ids", "cut"),
    [([ANSWER, ANSWER], True), ([ANSWER, END], False), ([ANSWER], False)],
    ids=["cut", "ends at the limit", "stop string"],
)
def test_trl_wraps_a_string_only_when_it_was_cut(options, sent, ids, cut):
    Trainer(2).score(options, "plum", ids)
    assert sent.response == ([{"role": "assistant", "content": "plum", "finish_reason": "length"}] if cut else "plum")


def test_trl_leaves_tool_results_out_of_the_length_and_its_own_messages_unchanged(options, sent):
    call = {"role": "assistant", "tool_calls": [{"type": "function", "function": {"name": "look", "arguments": {}}}]}
    completion = [call, {"role": "tool", "name": "look", "content": "plum"}]
    assert Trainer(3).score(options, completion, IDS[:3]) == 1
    assert (sent.length, sent.response[0]["finish_reason"]) == (2, "length")
    assert "finish_reason" not in call


@pytest.mark.parametrize(("mode", "saved"), [("RGBA", "RGBA"), ("CMYK", "RGB")])
def test_an_image_becomes_a_data_url(options, sent, mode, saved):
    prompt = [{"role": "user", "content": [{"type": "image", "image": Image(mode)}, {"type": "text", "text": PROMPT}]}]
    Trainer(9).score(options, "plum", [END], prompt)
    assert sent.prompt[0]["content"][0] == picture(saved)


def test_verl_sends_the_images_that_it_loaded_for_the_prompt_and_for_tools(options, sent):
    text = {"type": "text", "text": PROMPT}
    prompt = [{"role": "user", "content": [{"type": "image", "bytes": b"raw", "path": "plum.jpg"}, text]}]
    through_verl(options, IDS, MASK, None, prompt, [Image(), Image("L")])
    assert sent.prompt[0]["content"] == [picture(), text]
    assert sent.response == [*TURNS, {"role": "environment", "content": [picture("L")]}]


def test_slime_sends_a_templated_prompts_images_before_the_first_turn(options, sent, monkeypatch):
    through_slime(options, IDS, MASK, monkeypatch, [Image()])
    assert sent.response == [{"role": "environment", "content": [picture()]}, *TURNS]


@pytest.mark.parametrize(
    ("mask", "flags"),
    [
        (None, {}),
        ([0] * 5, {}),
        ([0, 0, 0, 1, 1], {"partial_rollout": True, "mask_offpolicy_in_partial_rollout": True}),
    ],
    ids=["no mask", "masked whole", "resumed"],
)
def test_slime_sends_flat_text_when_its_mask_does_not_tell_who_wrote_what(options, sent, monkeypatch, mask, flags):
    through_slime(options, IDS, mask, monkeypatch, **flags)
    assert sent.response == Tokenizer().decode(IDS, False)


def test_openrlhf_adds_to_the_environments_reward_and_logs(options):
    output = openrlhf_output(options, IDS, reward=0.5, scores=2, extra_logs={"moves": 3})
    assert (output["reward"], output["scores"]) == (1.5, 3)
    assert output["extra_logs"].items() >= {"moves": 3, "judge_failed": 0}.items()


def test_openrlhf_shows_a_first_observation_that_is_not_the_prompt(options, sent):
    openrlhf_output(options, IDS, prompt=TEMPLATED.replace("fruit", "trees"))
    assert sent.response == [{"role": "environment", "content": TEMPLATED}, *TURNS]


def through_verifiers(options, nodes, reason="stop", stop_condition=None):
    """A node is (parent, role, text). The role `policy` is a sampled assistant turn."""
    trace = Bag(
        nodes=[
            Bag(
                parent=parent,
                sampled=role == "policy",
                message=Message(role=role.replace("policy", "assistant"), content=text),
            )
            for parent, role, text in nodes
        ],
        calls=[Bag(error=None, finish_reason=reason), Bag(error="refused", finish_reason=None)],
        usage=Bag(completion_tokens=7),
        stop_condition=stop_condition,
        root_reply=None,
        record_metrics=lambda _: None,
    )
    reward = verifiers.RubricReward(length_penalty=PENALTY, **options)
    asyncio.run(reward(TaskData(prompt=PROMPT, system_prompt=None, rubric=RUBRIC), trace))


def test_verifiers_sends_each_turn_of_a_branching_trace_once(options, sent):
    nodes = [
        (None, "user", "example question"),
        (0, "assistant", "example answer"),
        (1, "user", PROMPT),
        (2, "policy", "first"),
        (3, "tool", "result"),
        (4, "policy", "second"),
        (2, "assistant", "first, rewritten"),
        (6, "tool", "result"),
        (7, "assistant", "second, rewritten"),
        (8, "user", "go on"),
        (9, "policy", "third"),
        (None, "user", "a summary by the policy"),
        (11, "policy", "fourth"),
        (12, "tool", "last result"),
    ]
    through_verifiers(options, nodes)
    texts = ["first", "result", "second", "go on", "third", "fourth", "last result"]
    assert ([each["content"] for each in sent.response], sent.length) == (texts, 7)


@pytest.mark.parametrize(
    ("reason", "stop_condition", "marked"),
    [("length", None, "length"), ("stop", "max_output_tokens", "length"), ("stop", "max_turns", None)],
)
def test_verifiers_marks_only_token_limits(options, sent, reason, stop_condition, marked):
    through_verifiers(options, [(None, "user", PROMPT), (0, "policy", "plum")], reason, stop_condition)
    assert sent.response[-1].get("finish_reason") == marked


@pytest.mark.parametrize("through", [through_slime, through_openrlhf])
def test_a_templated_episode_is_penalised_by_the_policys_tokens(through, options, monkeypatch):
    penalty = {"start": 2, "end": 6, "max": 0.5}
    assert through({**options, "length_penalty": penalty}, IDS, MASK, monkeypatch) == 0.75
