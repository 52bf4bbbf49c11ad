"""Several nodes on one log. The fault suite in loadtests/faults does the same under load, and at random."""

import io
import itertools
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psutil
import pytest
from PIL import Image

from impasto.sync.protocol import RECONNECT, presence
from impasto.sync.wire import block, number
from tests.support import mcp
from tests.support.cluster import NatsCluster, Postgres
from tests.support.grpc import Grpc
from tests.support.operations import box, grid, remove, update
from tests.support.presenting import listening
from tests.support.server import Server, User, eventually
from tests.support.stores import check_l7
from tests.support.yjs import Client


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nodes")
    with NatsCluster(folder / "nats", 1) as nats, Postgres(folder / "postgres") as postgres:
        options, short = ("--nats", nats.url, "--postgres", postgres.url), {"IMPASTO_LEASE_SECONDS": "3"}
        pair = (
            Server(folder / "a", *options, "--no-projector", environment=short).start(),
            Server(folder / "b", *options, environment=short).start(),
        )
        yield pair
        assert [(node.stop(), node.errors()) for node in pair] == [(0, []), (0, [])]


def through(node, user):
    return User(node, user.token, user.token_id, user.id)


def is_held_by(node, canvas):
    status = node.owner.get("/api/status", canvas=canvas.id)
    return status["holder"] == status["node"]


def test_any_node_takes_any_call_or_request(nodes):
    a, b = nodes
    made = a.owner.call("create_canvas", name="Shared", requestId="make")
    assert through(b, a.owner).call("create_canvas", name="Shared", requestId="make")["revision"] == 1
    here = a.owner.on(made["canvasId"])
    far, agent = through(b, here), through(b, a.agent().on(here))

    far.edit(box("a", text="Drawn by hand"))
    assert agent.edit(*grid(300), requestId="once") == through(a, agent).edit(*grid(300), requestId="once")
    assert here.revision() == far.revision() == 3
    assert [found["revision"] for found in far.call("list_canvases", query="drawn by hand")["canvases"]] == [3]
    assert agent.try_edit(update("nothing", x=1))["code"] == "UNKNOWN_ID"

    watch = Grpc(agent).invoke("WatchEvents", afterRevision=3)
    with mcp.over_http(agent, f"?canvas={here.id}") as client:
        turn = client.call("edit_canvas", operations=[update("b1", x=7)])
    assert next(watch).turn_id == turn["turnId"]
    watch.cancel()

    proposal = agent.try_edit(remove("a"))
    assert [found["id"] for found in far.get("/api/proposals")["proposals"]] == [proposal["proposalId"]]
    assert far.decide(proposal, accept=True)["ok"]

    noise = io.BytesIO()  # Larger than a NATS message, and than a channel's window.
    Image.frombytes("RGB", (900, 900), random.Random(1).randbytes(900 * 900 * 3)).save(noise, "PNG")
    src = far.request("POST", f"/api/canvases/{far.id}/files", content=noise.getvalue()).json()["src"]
    fetched = [user.request("GET", f"/api/canvases/{far.id}/files/{src}").content for user in (here, far)]
    assert fetched[0] == fetched[1]
    assert len(fetched[0]) > 2_000_000
    assert far.export() == here.export()

    copy = far.call("duplicate_canvas", requestId="copy")
    assert here.call("duplicate_canvas", requestId="copy")["canvasId"] == copy["canvasId"]
    tools = [call["tool"] for call in far.get("/api/audit", canvasId=far.id, outcome="refused")["calls"]]
    assert tools == ["edit_canvas", "edit_canvas"]
    assert is_held_by(a, here)
    check_l7(here)


def test_a4_a_write_to_no_canvas_runs_once_when_it_reaches_two_nodes_at_once(nodes):
    agent = nodes[0].agent()
    logo = '<svg viewBox="0 0 40 20"><rect width="40" height="20"/></svg>'

    def on_both(tool, **arguments):
        with ThreadPoolExecutor() as pool:
            first, *others = pool.map(lambda node: through(node, agent).call(tool, **arguments), nodes * 2)
        return first, others

    for request in ("one", "two", "three"):
        first, others = on_both("save_brand_logo", name=request, svg=logo, requestId=request)
        assert others == [first] * 3
        first, others = on_both("create_canvas", name=request, requestId=request)
        assert {(other["canvasId"], other["revision"]) for other in others} == {(first["canvasId"], 1)}
    assert len(agent.call("get_brand_kit")["logos"]) == 3


def test_a_session_is_presented_to_and_followed_from_any_node(nodes):
    a, b = nodes
    agent = a.agent()
    with listening(through(b, agent), session_id="run") as listener:
        shown = agent.call("present_markdown", content="First", session_id="run")
        assert listener.until("canvas:present")[-1]["data"]["canvas_id"] == shown["canvas_id"]
        changes = {"canvas_id": shown["canvas_id"], "updates": {"content": "Second"}, "session_id": "run"}
        through(b, agent).post(f"/api/tools/update_canvas?canvas={b.owner.create().id}", changes)
        assert listener.until("canvas:update")[-1]["data"]["updates"] == {"content": "Second"}


def test_sockets_on_different_nodes_share_edits_and_presence(nodes):
    a, b = nodes
    canvas = a.owner.create()
    canvas.edit(box("a"))
    near, *far = (Client(through(node, canvas), "notices").connect() for node in (a, b, b))
    far[0].set("a", fill="#ff0000")
    near.type("a", "Hello")
    through(b, canvas).edit(box("b", 300))
    far[0].socket.send(presence(number(1) + number(7) + number(1) + block(b'{"name":"Far"}')))
    for client in (near, *far):
        eventually(lambda client=client: any(b"Far" in seen for seen in client.settle().presence))
        assert client.records() == near.records()
    assert (near.elements["a"]["fill"], str(far[1].elements["a"]["text"])) == ("#ff0000", "Hello")
    assert any(notice["type"] == "stored" for notice in far[0].notices)
    for client in (near, *far):
        client.disconnect()


def test_tokens_revocations_and_locks_hold_on_every_node(nodes):
    a, b = nodes
    canvas = a.owner.create()
    holder, other, person = b.agent().on(canvas), b.agent().on(canvas), b.user(canvasId=canvas.id).on(canvas)
    holder.call("set_ui_lock", locked=True)
    assert {through(node, other).try_edit(box("a"))["code"] for node in nodes} == {"UI_LOCKED"}
    holder.call("set_ui_lock", locked=False)

    b.owner.request("PATCH", f"/api/tokens/{other.token_id}", json={"maturity": "STUDENT"})
    assert through(a, other).try_edit(box("a"))["code"] == "FORBIDDEN"
    client = Client(person).connect()
    a.owner.request("DELETE", f"/api/tokens/{person.token_id}")
    assert person.attempt("read_canvas")["code"] == "UNAUTHENTICATED"
    assert client.settle().close_code == 4401


@contextmanager
def writing(user, answers):
    """Four callers, with no request ids, so that nothing hides a write that is lost or doubled. Gives their stop."""
    done, numbers = threading.Event(), itertools.count()

    def write():
        while not done.is_set():
            key = f"w{next(numbers)}"
            answers[key] = user.try_edit(box(key)).get("code", "ok")

    with ThreadPoolExecutor(4) as pool:
        futures = [pool.submit(write) for _ in range(4)]
        try:
            eventually(lambda: len(answers) > 20)
            yield done.set
            count = len(answers)
            eventually(lambda: done.is_set() or len(answers) > count + 20)
        finally:
            done.set()
        for future in futures:
            future.result()


def test_a_stopping_node_hands_its_canvases_over_with_no_write_in_doubt(nodes):
    a, b = nodes
    far, answers = through(b, a.owner.create()), {}
    client = Client(far).connect()
    with ThreadPoolExecutor() as pool:
        watcher, poll = through(a, b.owner.create()), {"since": 1, "waitSeconds": 60}
        waiting = pool.submit(watcher.attempt, "get_changes", **poll)
        delegated = pool.submit(watcher.attempt, "call_tool", name="get_changes", arguments=poll)
        with writing(far, answers):
            assert a.stop() == 0
    assert waiting.result()["code"] == delegated.result()["code"] == "SHUTTING_DOWN"
    assert set(answers.values()) == {"ok"}
    assert far.elements().keys() == answers.keys()
    assert client.settle().close_code == RECONNECT
    assert set(client.connect().disconnect().elements.keys()) == answers.keys()
    assert "node_revoked" not in b.log.read_text()
    a.start()


def test_l4_a_paused_writer_loses_its_canvases_and_serves_nothing_old_when_it_wakes(nodes):
    a, b = nodes
    here = a.owner.create()
    far, doomed = through(b, here), a.agent().on(here)
    far.edit(box("a"))
    client, only_read, answers = Client(here).connect(), a.owner.create(), {}
    with writing(only_read, answers) as stop_writing, ThreadPoolExecutor(2) as pool:
        a.process.send_signal(signal.SIGSTOP)
        try:
            stop_writing()
            assert far.edit(update("a", x=50), requestId="move")["revision"] == 3
            through(b, only_read).revision()  # With no append of the new writer's, the fence stops nothing.
            far.request("DELETE", f"/api/tokens/{doomed.token_id}")
            read, refused = pool.submit(here.revision), pool.submit(doomed.attempt, "read_canvas")
        finally:
            a.process.send_signal(signal.SIGCONT)
        assert (read.result(), refused.result()["code"]) == (3, "UNAUTHENTICATED")
    assert {key for key, code in answers.items() if code == "ok"} <= through(b, only_read).elements().keys()
    eventually(lambda: client.settle().close_code == RECONNECT)
    assert here.edit(update("a", x=60))["revision"] == 4
    assert is_held_by(b, here)
    check_l7(here)


def test_a_dead_writers_canvases_are_served_again(nodes):
    a, b = nodes
    far, answers = through(b, a.owner.create()), {}
    with writing(far, answers):
        a.kill()
    stored = far.elements().keys()
    assert set(answers.values()) <= {"ok", "OUTCOME_UNKNOWN"}
    assert {key for key, code in answers.items() if code == "ok"} <= stored <= answers.keys()
    assert far.revision() == 1 + len(stored)
    a.start()


def test_workers_share_the_ports_and_one_that_dies_is_replaced(own_server):
    server = own_server("--workers", "2")
    canvas, seen, numbers = server.owner.create(), set(), itertools.count()
    first = psutil.Process(server.process.pid)

    def write_through_both():
        with httpx.Client(timeout=60, trust_env=False) as server.http:  # A new connection, for either to accept.
            seen.add(canvas.get("/api/status")["pid"])
            canvas.edit(box(key := f"n{next(numbers)}"), requestId=key)
        return {first.pid, getattr(server.child("worker-1"), "pid", None)} <= seen

    eventually(write_through_both, 100)
    server.child("worker-1").kill()
    eventually(write_through_both, 100)
    server.http, worker = httpx.Client(timeout=60, trust_env=False), server.child("worker-1")
    assert Grpc(canvas).invoke("ReadCanvas").revision == 1 + next(numbers)
    worker.suspend()  # So that it still has the port when the server starts again.
    worker = server.restart().child("worker-1")
    assert server.stop() == 0
    assert not worker.is_running()
