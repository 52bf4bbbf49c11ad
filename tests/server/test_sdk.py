import asyncio
import inspect
import os
import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from impasto.client import AsyncCanvas, AsyncClient, Canvas, Client, Refused
from impasto.client.tools import Tools
from impasto.tools.registry import TOOLS
from tests.support.operations import box
from tests.support.server import run_async


@pytest.fixture
def client(server, agent):
    with Client(server.url, agent.token) as made:
        yield made


@contextmanager
def losing_answers(server, count):
    """A proxy that passes each request on, and hangs up in place of the first `count` answers."""
    listener, requests = socket.create_server(("127.0.0.1", 0)), []

    def relay():
        while True:
            try:
                near, _ = listener.accept()
            except OSError:
                return
            with near, socket.create_connection(("127.0.0.1", server.port)) as far:
                request = b""
                while not request.endswith(b"}"):
                    request += near.recv(65536)
                requests.append(request)
                far.sendall(request.replace(b"\r\n", b"\r\nconnection: close\r\n", 1))
                answer = far.makefile("rb").read()
                if len(requests) > count:
                    near.sendall(answer)

    threading.Thread(target=relay, daemon=True).start()
    with listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", requests
        listener.shutdown(socket.SHUT_RDWR)


def test_importing_it_loads_no_server_code():
    script = "import sys; from impasto.client import *; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "impasto.client.tools" in loaded
    assert [name for name in loaded if name.startswith("impasto.") and not name.startswith("impasto.client")] == []
    assert not {"litestar", "nats", "psycopg", "pycrdt", "grpc", "PIL"} & set(loaded)


def test_every_tool_is_a_typed_method_that_nothing_hides():
    for name in TOOLS:
        method = getattr(Tools, name)
        assert all(getattr(kind, name) is method for kind in (Client, AsyncClient, Canvas, AsyncCanvas)), name
        _, *parameters = inspect.signature(method).parameters.values()
        assert all(parameter.annotation is not parameter.empty for parameter in parameters)


def test_a_turn_is_undone_as_one_and_a_picture_shows_in_a_notebook(client, canvas):
    drawing = client.canvas(canvas.id)
    with drawing.turn("Two boxes") as turn:
        drawing.edit_canvas(operations=[box("a")])
        copy = drawing.duplicate_canvas()
        drawing.edit_canvas(operations=[box("b")])
    drawing.edit_canvas(operations=[box("c")])
    assert [(t.get("label"), t["added"]) for t in canvas.turns()[:2]] == [(None, 1), ("Two boxes", 2)]
    assert client.canvas(copy).read_canvas(detail="full").elements[0]["id"] == "a"
    drawing.undo_turn(turn_id=turn.id)
    assert list(canvas.elements()) == ["c"]

    snapshot = drawing.get_canvas_snapshot(max_size=200)
    assert snapshot.data.startswith(b"\x89PNG")
    assert snapshot._repr_mimebundle_() == {"image/png": snapshot["image"]}
    assert len(repr(snapshot)) < 300
    assert "image/png" in drawing._repr_mimebundle_()
    assert "<svg" in drawing.download("svg")._repr_mimebundle_()["image/svg+xml"]


def test_a_refusal_is_raised_and_events_report_edits_and_decisions(client, canvas, person):
    drawing = client.canvas(canvas.id)
    events = drawing.events(quiet_seconds=0.2)
    person.edit(box("theirs"))
    with pytest.raises(Refused, match="APPROVAL_REQUIRED") as refused:
        drawing.edit_canvas(operations=[{"op": "remove", "id": "theirs"}])
    person.decide(refused.value.answer, accept=False)
    change, decision = events
    assert (change.type, change.actor, change.id) == ("change", "Designer", "theirs")
    assert (decision.proposal_id, decision.outcome) == (refused.value.answer.proposal_id, "rejected")

    person.edit(*(box(f"n{number}", x=number * 200, y=500) for number in range(300)))
    paged = [event.id for event in drawing.events(2, quiet_seconds=0) if event.type == "change"]
    assert paged == [f"n{number}" for number in range(300)]


def test_a_lost_answer_is_asked_for_again_and_makes_no_twin(server, agent, canvas):
    with losing_answers(server, 2) as (url, requests), Client(url, agent.token) as client:
        answer = client.edit_canvas(canvas_id=canvas.id, operations=[{"op": "add", "kind": "shape"}])
    assert len(requests) == 3
    assert list(canvas.elements()) == answer.ids

    operations = [{"op": "add", "kind": "text", "text": "once"}]
    with losing_answers(server, 1) as (url, _), Client(url, agent.token, retry_seconds=0) as client:
        with pytest.raises(Refused, match="OUTCOME_UNKNOWN") as unknown:
            client.edit_canvas(canvas_id=canvas.id, operations=operations)
        client.edit_canvas(canvas_id=canvas.id, operations=operations, request_id=unknown.value.answer.request_id)
    assert len(canvas.elements()) == 2


def test_a4_a_write_that_stores_no_event_repeats_its_first_answer_too(server):
    with Client(server.url, server.user().token) as client:
        first = client.update_brand_kit(name="House", request_id="kit")
        client.update_brand_kit(name="Later")
        assert client.update_brand_kit(name="House", request_id="kit") == first
        assert client.get_brand_kit()["name"] == "Later"
        with pytest.raises(Refused, match="REQUEST_ID_REUSED"):
            client.update_brand_kit(name="Other", request_id="kit")


def test_tasks_that_write_together_share_a_turn_and_others_keep_theirs(server, agent, canvas):
    async def work():
        async with AsyncClient(server.url, agent.token) as client:
            drawing = client.canvas(canvas.id)

            async def draw(label):
                async with drawing.turn(label):
                    await asyncio.gather(*(drawing.edit_canvas(operations=[box(f"{label}{n}")]) for n in range(4)))

            await asyncio.gather(draw("left"), draw("right"))
            return [event async for event in drawing.events(1, quiet_seconds=0)]

    assert len(run_async(work())) == 8
    assert sorted((turn["label"], turn["added"]) for turn in canvas.turns()[:2]) == [("left", 4), ("right", 4)]


def test_a_data_folder_gives_a_supervised_agent_and_never_the_owner(server, tmp_path):
    with Client(data=server.path) as client:
        assert (client.session().kind, client.session().maturity) == ("agent", "SUPERVISED")
    with pytest.raises(Refused, match="impasto serve"):
        Client(data=tmp_path)
    with pytest.raises(ValueError, match="needs a token"):
        Client(server.url, data=server.path)


def test_the_examples_in_the_docs_run(server, agent):
    manual = "".join(page.read_text() for page in sorted(Path(__file__).parents[2].glob("docs/*.md")))
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    environment = os.environ | {"IMPASTO_URL": server.url, "IMPASTO_TOKEN": agent.token}
    printed = subprocess.check_output([sys.executable, "-c", "\n".join(examples)], env=environment, text=True)
    link, *events = printed.splitlines()
    assert link.startswith(f"{server.url}/c/")
    assert [line.split()[:2] for line in events] == [[revision, "Agent"] for revision in "234"]
