import sys

import pytest


@pytest.fixture(autouse=True)
def fresh_slime_session():
    """slime keeps one HTTP session for ever, and each check has an event loop of its own."""
    if hub := sys.modules.get("slime.rollout.rm_hub"):
        hub._shared_session = None
