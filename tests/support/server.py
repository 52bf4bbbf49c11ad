"""A real Impasto server in a folder of its own, and clients for it."""

import asyncio
import gc
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil

from impasto.embedded.folder import DataFolder

COMMAND = [sys.executable, "-m", "impasto"]
OFFLINE = {"IMPASTO_OFFLINE": "1"}
"""So that a test reaches no host but the mocks that it names in IMPASTO_TRUSTED_HOSTS."""


def run_async(coroutine):
    """In a thread of its own, because Playwright keeps a loop running in this one."""
    gc.collect()  # y-py's objects may only be freed by the thread that made them.
    gc.freeze()  # Or each collection would walk all that the tests have ever loaded.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def eventually(check, seconds=30):
    """Poll until `check` gives something true without raising."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            result = check()
            assert result, f"{check} stayed false"
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.03)
        else:
            return result


def cli(data, *arguments, **options):
    command = [*COMMAND, *map(str, arguments), "--data", str(data)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, check=False, **options)


class Server:
    def __init__(self, path, *options, environment=None):
        self.path, self.options, self.environment = Path(path), options, environment or {}
        self.log = self.path.with_suffix(".log")
        self.port = 0
        self.process = None
        self.holder = None
        """Another node, which makes the canvases and so comes to hold them."""
        self.http = httpx.Client(timeout=120, trust_env=False)

    def start(self):
        command = [*COMMAND, "serve", "--data", str(self.path), "--port", str(self.port), *self.options]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=os.environ | OFFLINE | self.environment
            )
        self.banner = self.process.stdout.readline().decode()
        assert "ready" in self.banner, self.log.read_text()
        info = json.loads((self.path / "connection.json").read_text())
        self.url, self.grpc, self.token = info["url"], info["grpc"], info["token"]
        self.port = int(self.url.rsplit(":", 1)[1])
        self.owner = User(self, self.token)
        return self

    def stop(self):
        self.process.terminate()
        self.process.stdout.close()
        return self.process.wait(60)

    def kill(self, everything=False):
        """kill -9 the server and, if asked, every process under it."""
        descendants = psutil.Process(self.process.pid).children(recursive=True) if everything else []
        self.process.kill()
        for process in descendants:
            try:
                process.kill()
            except psutil.NoSuchProcess:
                continue
        self.process.stdout.close()
        self.process.wait()

    def restart(self):
        self.kill()
        return self.start()

    def child(self, name):
        return DataFolder(self.path).run().children[name].find()

    def user(self, name="Editor", kind="human", **grant):
        return self.owner.issue(name, kind, **grant)

    def agent(self, name="Agent", **grant):
        return self.user(name, "agent", **grant)

    @property
    def nats_url(self):
        return DataFolder(self.path).run().stores[0]

    @property
    def postgres_url(self):
        return DataFolder(self.path).run().stores[1]

    def errors(self):
        return [line for line in self.log.read_text().splitlines() if '"level":"error"' in line.replace(" ", "")]


def start_forwarding(folder):
    """A server whose canvases are held by another node, so that it forwards nearly all that it is asked."""
    shared = {"IMPASTO_SECRET_KEY": "shared by the nodes"}
    front = Server(folder / "data", "--workers", "2", environment=shared).start()
    options = ("--nats", front.nats_url, "--postgres", front.postgres_url, "--no-projector", "--public-url", front.url)
    front.holder = Server(folder / "holder", *options, environment=shared).start()
    return front


class User:
    """A token, optionally aimed at one canvas."""

    def __init__(self, server, token, token_id=None, canvas=None):
        self.server, self.token, self.token_id, self.id = server, token, token_id, canvas

    def on(self, canvas):
        return User(self.server, self.token, self.token_id, getattr(canvas, "id", canvas))

    def request(self, method, path, headers=None, **options):
        headers = {"authorization": f"Bearer {self.token}", **(headers or {})}
        return self.server.http.request(method, self.server.url + path, headers=headers, **options)

    def get(self, path, **params):
        return self.request("GET", path, params=params).json()

    def post(self, path, body=None):
        return self.request("POST", path, json=body).json()

    def attempt(self, tool, /, **arguments):
        return self.post(f"/api/tools/{tool}", ({"canvasId": self.id} if self.id else {}) | arguments)

    def call(self, tool, /, **arguments):
        answer = self.attempt(tool, **arguments)
        assert answer["ok"], answer
        return answer

    def create(self, name="Test", **arguments):
        maker = User(self.server.holder or self.server, self.token, self.token_id, self.id)
        return self.on(maker.call("create_canvas", name=name, **arguments)["canvasId"])

    def imported(self, content, name="test.excalidraw"):
        return self.on(self.call("import_file", name=name, content=content)["canvasId"])

    def issue(self, name, kind, role="editor", **grant):
        """A new user, whose issuer this one is."""
        made = self.post("/api/tokens", {"name": name, "kind": kind, "role": role, **grant})
        assert made["ok"], made
        return User(self.server, made["token"], made["id"])

    def edit(self, *operations, **arguments):
        return self.call("edit_canvas", operations=operations, **arguments)

    def try_edit(self, *operations, **arguments):
        return self.attempt("edit_canvas", operations=operations, **arguments)

    def undo(self, turn):
        return self.call("undo_turn", turnId=turn["turnId"] if isinstance(turn, dict) else turn)

    def try_download(self, file_format, **query):
        return self.request("GET", f"/api/canvases/{self.id}/export.{file_format}", params=query)

    def download(self, file_format, **query):
        response = self.try_download(file_format, **query)
        assert response.status_code == 200, response.text
        return response.content

    def export(self):
        return self.get(f"/api/canvases/{self.id}/export.json")

    def elements(self):
        return {element["id"]: element for element in self.export()["elements"]}

    def revision(self):
        return self.call("read_canvas", ids=[])["revision"]

    def turns(self):
        return self.get(f"/api/canvases/{self.id}/turns", limit=1000)["turns"]

    def decide(self, proposal, accept):
        return self.post(f"/api/canvases/{self.id}/proposals/{proposal['proposalId']}", {"accept": accept})

    @property
    def link(self):
        return f"{self.server.url}/c/{self.id}#token={self.token}"
