import json
import sys

import pytest

from rubricate._connection import Connection


@pytest.fixture(autouse=True)
def fresh_slime_session():
    """slime keeps one HTTP session for ever, and each check has an event loop of its own."""
    if hub := sys.modules.get("slime.rollout.rm_hub"):
        hub._shared_session = None


@pytest.fixture
def sent(monkeypatch) -> list[dict]:
    """Each response that an adapter sends to the service, with its length if it has one."""
    seen, send = [], Connection.send

    def record(self, method, path, content, **keywords):
        body = json.loads(content)
        for group in body.get("groups") or [{"responses": [body["response"]], "lengths": [body["length"]]}]:
            for index, response in enumerate(group["responses"]):
                seen.append({"response": response, "length": group["lengths"] and group["lengths"][index]})
        return send(self, method, path, content, **keywords)

    monkeypatch.setattr(Connection, "send", record)
    return seen
