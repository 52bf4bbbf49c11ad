"""A model provider on loopback that follows a script, and a person's side of a chat."""

import json
import re
import threading
import time
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.provider_formats import Anthropic, Gemini, OpenAi, Responses
from tests.support.server import eventually

KEY = "sk-test-9f3b7c1d5e8a2046-not-a-real-key"
MODELS = {
    "reasoning": "gpt-5.6",
    "anthropic": "claude-sonnet-4-5",
    "gemini": "gemini-3-pro-preview",
    "openrouter": "google/gemini-2.5-pro",
}


@dataclass
class Say:
    text: str | list = ""
    """It is sent word by word, or in these pieces."""
    calls: list = field(default_factory=list)
    """Each is a name, with arguments as an object or as the text to send."""
    gate: threading.Event | None = None
    """The stream waits for it after the first word."""
    cut: str | None = None
    """Before the closing events, "drop" breaks the connection and "end" ends the body as if all were well.
    "inside" ends it in the middle of the first of them."""
    is_too_long: bool = False
    pause: float = 0


@dataclass
class Fail:
    status: int
    message: str = "No."
    headers: dict = field(default_factory=dict)


def use(name, /, **arguments):
    return Say(calls=[(name, arguments)])


def draw(*operations, **arguments):
    return use("edit_canvas", operations=operations, **arguments)


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.admits():
            self.answer(200, self.server.api.models([self.server.model, "other"]))

    def do_POST(self):
        mock, body = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not self.admits():
            return
        mock.requests.append(body)
        try:
            assert re.search(
                r"^/v1/(messages|responses|chat/completions)|^/v1beta/models/.+:streamGenerateContent", self.path
            )
            mock.api.check(body)
            step = mock.script.popleft()
        except Exception as error:
            mock.problems.append(repr(error))
            step = Fail(400, repr(error))
        if isinstance(step, Fail):
            self.answer(*mock.api.error(step.status, step.message), step.headers)
        else:
            with suppress(OSError):
                self.stream(step)

    def admits(self):
        key = self.server.api.key(self.headers)
        self.server.keys.append(key)
        if self.server.key not in (None, key):
            self.answer(*self.server.api.error(401, f"API key not valid: {key}"))
        return self.server.key in (None, key)

    def answer(self, status, body, headers=()):
        encoded = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(encoded),
            **dict(headers),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(encoded)

    def stream(self, say):
        mock = self.server
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        pieces = re.findall(r"\s*\S+", say.text) if isinstance(say.text, str) else say.text
        events = list(mock.api.stream(pieces, say.calls, len(mock.requests), say.is_too_long))
        if say.cut:
            (_, closing), events = events[-mock.api.closing], events[: -mock.api.closing]
            events += [("", closing[: len(closing) // 2])] * (say.cut == "inside")
        for word, text in events:
            if word:
                time.sleep(say.pause)
                mock.sent.append(time.time())
            self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))
            if word and say.gate:
                say.gate.wait(120)
        self.close_connection = say.cut == "drop"
        if not self.close_connection:
            self.wfile.write(b"0\r\n\r\n")


class MockProvider(ThreadingHTTPServer):
    block_on_close = False

    def __init__(self, kind, key=KEY):
        """The kind "reasoning" is OpenAI with a model that is asked through the Responses API."""
        super().__init__(("127.0.0.1", 0), Handler)
        self.kind, self.key, self.model = "openai" if kind == "reasoning" else kind, key, MODELS.get(kind, "gpt-4.1")
        self.api = {"anthropic": Anthropic, "gemini": Gemini, "reasoning": Responses}.get(kind, OpenAi)()
        self.url = f"http://127.0.0.1:{self.server_port}{self.api.base}"
        self.script, self.requests, self.keys, self.problems, self.sent = deque(), [], [], [], []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, *_):
        """A client that is stopped drops its connection."""

    def __exit__(self, *failure):
        self.shutdown()
        self.server_close()
        assert self.problems == []

    @property
    def form(self):
        return {"kind": self.kind, "baseUrl": self.url, "model": self.model, "key": self.key}

    @property
    def last(self):
        return json.dumps(self.requests[-1], ensure_ascii=False)

    def will(self, *steps):
        self.script = deque(Say(step) if isinstance(step, str) else step for step in steps)


def save_provider(server, form):
    """The base URL is always given, so that no test can reach a preset's address."""
    assert form["baseUrl"].startswith("http://127.0.0.1:")
    saved = server.owner.post("/api/assistant/providers", form)
    assert saved["ok"], saved
    return saved["id"]


def remove_providers(server):
    for row in server.owner.get("/api/assistant/providers")["providers"]:
        server.owner.request("DELETE", f"/api/assistant/providers/{row['id']}")


@contextmanager
def provider(server, kind="openai", key=KEY, **form):
    """A mock that is the server's default for a while."""
    with MockProvider(kind, key) as mock:
        mock.id = save_provider(server, mock.form | {"default": True} | form)
        try:
            yield mock
        finally:
            server.owner.request("DELETE", f"/api/assistant/providers/{mock.id}")


class Chat:
    def __init__(self, person, chat_id=None):
        self.person, self.id = person, chat_id

    @property
    def path(self):
        return f"/api/canvases/{self.person.id}/chats/{self.id}"

    def send(self, text="Draw it", **fields):
        sent = self.person.post(f"/api/canvases/{self.person.id}/chats", {"text": text, "chatId": self.id} | fields)
        assert sent["ok"], sent
        self.id = sent["chatId"]
        return self

    def exchanges(self):
        return self.person.get(self.path)["exchanges"]

    def finished(self):
        eventually(lambda: not self.person.get(self.path)["running"], 150)
        return self.exchanges()[-1]

    def ask(self, text="Draw it", **fields):
        return self.send(text, **fields).finished()

    def retry(self):
        assert self.person.post(f"{self.path}/retry", {})["ok"]
        return self.finished()
