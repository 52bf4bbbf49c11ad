"""API keys, and chats across a crash and a restore."""

import base64
import io
import json
import shutil
import threading
import zipfile

import psutil

from tests.support.operations import box
from tests.support.providers import KEY, Chat, Fail, MockProvider, Say, draw, save_provider
from tests.support.server import cli, eventually

PROVIDERS = "/api/assistant/providers"


def model_processes(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "impasto.models.process" in child.cmdline()]


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def holds_key(content):
    """As it is, as hex, or as base64 at any of its three alignments."""
    key = KEY.encode()
    forms = [key, key.hex().encode(), *(base64.b64encode(key[start:])[:-4] for start in range(3))]
    return any(form in content for form in forms)


def test_l2_a_key_is_in_no_stored_byte_log_line_or_answer_and_chats_outlast_a_crash(own_server, tmp_path):
    server = own_server(environment={"IMPASTO_LOG_LEVEL": "debug", "OPENAI_API_KEY": "from-the-environment"})
    answers = []
    server.http.event_hooks["response"] = [lambda response: answers.append(response.read())]
    canvas = server.owner.create()
    with MockProvider("compatible") as mock, MockProvider("compatible", key=None) as elsewhere:
        saved = save_provider(server, mock.form)
        assert model_processes(server) == []
        assert (server.path / "secret.key").stat().st_mode & 0o777 == 0o600
        assert server.owner.get(PROVIDERS)["providers"][0]["key"] == "saved"
        for other in (server.user(), server.agent(role="owner"), server.user(role="owner", canvasId=canvas.id)):
            for path in (PROVIDERS, "/api/assistant/test", "/api/assistant/models"):
                assert other.post(path, mock.form)["code"] == "FORBIDDEN"
            assert "baseUrl" not in json.dumps(other.get(PROVIDERS).get("providers"))
        for wrong in ({"baseUrl": KEY}, {"baseUrl": f"{mock.url}?key={KEY}"}, {"key": f"{KEY}\nx"}, {"key": [KEY]}):
            assert server.owner.post(PROVIDERS, mock.form | wrong)["code"] == "INVALID_ARGUMENTS"

        # Neither the saved key nor one in the environment goes to another base URL.
        assert server.owner.post("/api/assistant/models", elsewhere.form | {"id": saved})["ok"]
        assert elsewhere.keys == ["none"]

        echo = Say(f"Bad key {KEY}", [("edit_canvas", {"operations": [box("a", text=KEY)]})])
        mock.will(echo, Fail(400, f"Bad header: Bearer {KEY}"))
        assert "Bearer [key]" in Chat(canvas).ask(f"My key is {KEY}")["problem"]["reason"]

        gate = threading.Event()
        mock.will(draw(box("b")), Say("Never ending", gate=gate))
        chat = Chat(canvas).send()
        eventually(lambda: len(chat.exchanges()[0]["parts"]) == 2)
        (process,) = model_processes(server)
        server.restart()
        eventually(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)
        gate.set()
        interrupted = chat.finished()
        assert interrupted["problem"]["code"] == "INTERRUPTED"
        canvas.undo(interrupted)
        assert set(canvas.elements()) == {"a"}
        assert server.owner.get(PROVIDERS)["providers"][0]["key"] == "saved"

    bundle = canvas.request("GET", f"/api/canvases/{canvas.id}/bundle").content
    backup = tmp_path / "backup.zip"
    assert cli(server.path, "backup", backup).returncode == 0
    server.stop()
    files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    stored = files | {"backup": unzipped(backup.read_bytes()), "bundle": unzipped(bundle), "answers": b"".join(answers)}
    assert [place for place, content in stored.items() if holds_key(content)] == []
    # The search does see what is stored, and a bundle holds no chat.
    with_chat = {place for place, content in stored.items() if b"My key is [key]" in content}
    assert with_chat > {"backup"}
    assert "bundle" not in with_chat
    assert (server.path / "secret.key").read_bytes().strip() not in stored["backup"]

    assert cli(tmp_path / "moved", "restore", backup).returncode == 0
    moved = own_server(name="moved")
    chat = Chat(moved.owner.on(canvas), chat.id)
    assert "save the key again" in chat.retry()["problem"]["hint"]
    assert moved.owner.get(PROVIDERS)["providers"][0]["key"] == "unreadable"
    shutil.copy(server.path / "secret.key", moved.path)
    assert moved.owner.get(PROVIDERS)["providers"][0]["key"] == "saved"
