import asyncio
import json
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from harness import BREAKS, PROMPT, RUBRIC, unique
from rubricate import AsyncClient, Client, RubricateError

RULED = [{"text": "Says yes", "weight": 1, "rule": {"type": "contains", "value": "yes"}}]


def group(*responses, rubric=RUBRIC):
    return {"prompt": PROMPT, "rubric": rubric, "responses": responses}


def rewards_of(reply):
    return [each["rewards"] for each in reply["groups"]]


def test_an_unscored_response_is_none_and_not_zero(options):
    reply = Client().rewards([group("apple", BREAKS, "plum pear")], **options)
    assert rewards_of(reply) == [[0.35, None, 0.65]]
    assert reply["groups"][0]["results"][1]["error"]["code"] == "judge_error"


def test_an_error_keeps_its_fields_through_pickling(options):
    with pytest.raises(RubricateError) as caught:
        Client().rewards([group("apple", rubric=[])], **options)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.status, error.retryable) == ("invalid_rubric", 422, False)
    assert "/groups/0/rubric" in str(error)


def test_a_spent_budget_is_an_error(options):
    client = Client()
    client.request("PUT", f"/v1/runs/{options['run']}/budget", {"calls": 0})
    with pytest.raises(RubricateError, match="budget_spent"):
        client.rewards([group(unique("apple"))], **options)


def test_work_that_outlasts_the_deadline_is_waited_for_and_paid_once(options, judge):
    judge.delay_s = 0.5
    assert rewards_of(Client(retries=0).rewards([group(unique("plum"))], deadline_s=0.1, **options)) == [[0.5]]
    assert len(judge.asked) == 1


def test_more_groups_than_a_request_holds_come_back_in_order(service):
    groups = [group("yes" if index % 3 else "no", rubric=RULED) for index in range(1030)]
    assert rewards_of(Client().rewards(groups, method="explicit")) == [[int(index % 3 > 0)] for index in range(1030)]


def test_more_bytes_than_a_request_holds_are_split_and_their_usage_added(options):
    long = [group("界" * 390_000 + word, rubric=RULED) for word in ["yes", "no"] * 7]
    reply = Client().rewards([group(unique("plum")), *long, group(unique("plum"))], **options)
    assert rewards_of(reply) == [[0.5], *[[1], [0]] * 7, [0.5]]
    assert reply["usage"]["judge_calls"] == 2


def test_an_error_in_a_later_request_points_into_the_callers_list(service):
    with pytest.raises(RubricateError) as caught:
        Client().rewards([group("yes", rubric=RULED)] * 1025 + [group("yes", rubric=[])], method="explicit")
    assert caught.value.pointer == "/groups/1025/rubric"


def test_a_group_that_fits_no_request_is_refused(service):
    with pytest.raises(RubricateError, match=r"too_large.*/groups/1"):
        Client().rewards([group("yes"), group(*["x" * 400_000] * 40)])


RAGGED = [{**RUBRIC["criteria"][0], "tags": ["fruit"]}, *RUBRIC["criteria"][1:]]
TABLE = pa.Table.from_pylist([{"rubric": {"criteria": RAGGED}}])
COLUMNS = {
    "arrow scalar": TABLE["rubric"][0],
    "arrow to python": TABLE.to_pylist()[0]["rubric"],
    "arrow to pandas": TABLE.to_pandas()["rubric"][0],
    "NaN for a missing field": pd.DataFrame(RAGGED).to_dict("records"),
    "NA for a missing field": [{**each, "category": pd.NA} for each in RAGGED],
    "numpy scalars": [{"text": np.str_(each["text"]), "weight": np.float32(each["weight"])} for each in RAGGED],
    "dict of arrays": {name: np.array([each[name] for each in RAGGED]) for name in ("text", "weight")},
    "JSON string": json.dumps(RUBRIC),
}


@pytest.mark.parametrize("form", COLUMNS)
def test_reads_what_arrow_and_pandas_make_of_a_rubric(options, form):
    assert rewards_of(Client().rewards([group("apple", rubric=COLUMNS[form])], **options)) == [[0.35]]


def test_a_cut_token_is_sent(options):
    assert rewards_of(Client().rewards([group("apple \ud83d")], **options)) == [[0.35]]


def test_a_value_with_no_json_form_is_named(options):
    with pytest.raises(TypeError, match="A set cannot be sent"):
        Client().rewards([group("apple", rubric={"apple"})], **options)


def score_on_a_new_loop(client):
    return rewards_of(asyncio.run(client.rewards([group("apple")], method="explicit")))


def test_one_async_client_serves_many_loops_in_turn_and_at_once(service):
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(score_on_a_new_loop, [AsyncClient()] * 9)) == [[[0.35]]] * 9


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_used_client_works_pickled_into_a_fork_and_still_in_the_parent(service):
    client = AsyncClient()
    before = score_on_a_new_loop(client)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        in_children = pool.map_async(score_on_a_new_loop, [client] * 4).get(timeout=20)
    assert [before, *in_children, score_on_a_new_loop(client)] == [[[0.35]]] * 6


def test_the_blocking_client_works_inside_a_running_loop(options):
    async def as_in_a_notebook():
        return Client().rewards([group("apple")], **options)

    assert rewards_of(asyncio.run(as_in_a_notebook())) == [[0.35]]


def test_a_missing_or_malformed_setting_is_named(monkeypatch):
    monkeypatch.delenv("RUBRICATE_KEY", raising=False)
    with pytest.raises(ValueError, match="RUBRICATE_KEY"):
        Client("http://127.0.0.1:8787")
    with pytest.raises(ValueError, match="URL must be like"):
        Client("localhost:8787", "key")
