"""Fixtures that run the real service against a scripted judge on loopback. checks/trainers uses them too."""

import json
import os
import re
import subprocess
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

CLI = os.environ.get("RUBRICATE_CLI") or str(Path(__file__).parents[3] / "dist/cli.js")
KEY = "key-for-the-python-tests"

PROMPT = "Name some fruit."
RUBRIC = {
    "criteria": [
        {"text": "Names [[apple]]", "weight": 7},
        {"text": "Names [[pear]]", "weight": 3},
        {"text": "Names [[plum]]", "weight": 10},
    ]
}
# The judge answers 500 to any response that holds this word.
BREAKS = "BREAKS"


def near(expected):
    """Equal but for the service's rounding to 1/65536."""
    return pytest.approx(expected, abs=2**-16)


class Message(SimpleNamespace):
    def model_dump(self):
        return vars(self)


class TaskData(SimpleNamespace):
    def __iter__(self):
        return iter(vars(self).items())


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        reply = self.server.answer(self, body)
        if reply is None:
            self.close_connection = True
            return
        status, content_type, text = reply
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 512


@contextmanager
def serving(answer) -> Iterator[str]:
    """Serves `answer(request, body)`, which gives (status, content type, text), or None to hang up."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.answer = answer
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def verdict_on(item, response):
    """An item is met when the response holds its [[bracketed]] word. Only WASTES is charged for."""
    if item.startswith("[fault]"):
        return {"at": [1], "verdict": 5 * ("Waste" in item and "WASTES" in response)}
    return any(word in response for word in re.findall(r"\[\[(\w+)]]", item))


class Judge:
    def __init__(self):
        self.reset()

    def reset(self):
        self.status = 200
        self.delay_s = 0
        self.asked: list[str] = []
        self.graded: list[str] = []

    def __call__(self, _request, body):
        question = json.loads(body)["messages"][-1]["content"]
        response = re.search(r"<(response-\w+)>\n(.*)\n</\1>", question, re.S)[2]
        self.asked.append(question)
        self.graded.append(re.sub(r"¶\d+ ", "", response))
        time.sleep(self.delay_s)
        status = 500 if BREAKS in response else self.status
        if status != 200:
            return status, "application/json", '{"error": {"message": "scripted failure"}}'
        items = re.split(r"^\d+\. ", question.split("<response-")[0].split("Items:")[-1], flags=re.M)[1:]
        verdicts = {number: verdict_on(item, response) for number, item in enumerate(items, 1)}
        chunk = {"choices": [{"delta": {"content": json.dumps(verdicts)}, "finish_reason": "stop"}]}
        return 200, "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


@pytest.fixture(scope="session")
def _judge():
    return Judge()


@pytest.fixture(scope="session")
def service(_judge, tmp_path_factory) -> Iterator[str]:
    """The service's URL. RUBRICATE_URL and RUBRICATE_KEY are set to match."""
    if not Path(CLI).exists():
        pytest.exit(f"{CLI} is missing. Run `npm run build`.", returncode=1)
    # A developer's own judge settings must not reach the service under test.
    env = {name: value for name, value in os.environ.items() if not name.startswith(("JUDGE", "GENERATOR"))}
    command = ["node", CLI, "serve", "--port", "0", "--data", str(tmp_path_factory.mktemp("data"))]
    with serving(_judge) as judge_url, pytest.MonkeyPatch.context() as patch:
        env.update(RUBRICATE_ADMIN_KEY=KEY, JUDGE_BASE_URL=judge_url, JUDGE_MODEL="scripted", JUDGE_RETRY_DELAY_MS="1")
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
            try:
                url = re.search(r"http://[\d.:]+", process.stdout.readline())
                assert url, "the service did not start"
                # A full pipe would block the service's log.
                threading.Thread(target=process.stdout.read, daemon=True).start()
                patch.setenv("RUBRICATE_URL", url[0])
                patch.setenv("RUBRICATE_KEY", KEY)
                yield url[0]
            finally:
                process.terminate()


@pytest.fixture
def judge(service, _judge) -> Judge:
    _judge.reset()
    return _judge


@pytest.fixture
def options(judge) -> dict:
    """A run of its own, so that one test's failures and siblings do not reach the next."""
    return {"method": "explicit", "run": uuid.uuid4().hex}


def unique(response: str) -> str:
    """A response that has no stored verdict, so the judge is really asked."""
    return f"{response} {uuid.uuid4().hex}"
