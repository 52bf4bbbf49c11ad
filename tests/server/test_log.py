"""What the log holds, and how a writer treats it."""

import hashlib
import json
import resource
import signal
from concurrent.futures import ThreadPoolExecutor, wait

import nats

from impasto.canvas.actors import Actor
from impasto.canvas.changes import Change
from impasto.eventlog.events import FORMAT_VERSION, Append, Event
from tests.support.operations import box, update
from tests.support.server import eventually, run_async
from tests.support.stores import appends, check_l7, events, recorded_calls, sql, stores
from tests.support.yjs import UPDATE, Client


def test_l2_a_write_is_an_event_with_all_that_is_known_of_it(agent):
    agent.edit(box("a", text="Hello"))
    operations = [update("a", fill="red", text="Hello you"), {"op": "add", "kind": "shape"}]
    answer = agent.edit(*operations, turnLabel="Greet", agentId="one")
    event = events(agent)[-1]
    assert (event.actor.label, event.turn, event.label, event.tool) == (
        "Agent#one",
        answer["turnId"],
        "Greet",
        "edit_canvas",
    )
    assert json.loads(bytes(event.arguments))["operations"] == operations
    assert (event.outcome, event.generated_ids) == (answer, answer["ids"][1:])
    assert event.milliseconds >= 0
    assert event.changes[0] == Change("a", {"fill": "red"}, {"fill": "#ffffff"}, [(5, "", " you")])


def test_l2_reads_and_refusals_are_recorded_apart_capped_and_without_secrets(server, agent):
    agent.call("read_canvas")
    agent.try_edit(update("nobody", text="\0" + "x" * 50_000))
    agent.attempt("read_canvas", query=agent.token)
    server.http.post(f"{server.url}/api/tools/read_canvas", json={"canvasId": agent.id})
    calls = eventually(lambda: len(found := recorded_calls(server, agent.id)) == 4 and found)
    assert [call.outcome.get("code") for call in calls] == [None, None, "UNKNOWN_ID", None]
    assert all(len(call.arguments) < 3000 and agent.token.encode() not in bytes(call.arguments) for call in calls)
    assert len(events(agent)) == 1


def test_no_token_is_stored_or_logged_in_the_clear(server, agent):
    agent.edit(box("a"))
    Client(agent, f"token={agent.token}").connect().disconnect()
    for path in (server.log, *(server.path / "nats").rglob("*"), *(server.path / "logs").iterdir()):
        assert not path.is_file() or agent.token.encode() not in path.read_bytes(), path


def test_log_lines_carry_canvas_turn_and_request_ids(server, agent):
    turn = agent.edit(box("a"))["turnId"]
    (line,) = [json.loads(line) for line in server.log.read_text().splitlines() if turn in line]
    assert (line["canvas"], line["tool"], len(line["request"])) == (agent.id, "edit_canvas", 12)


def test_l3_nothing_is_answered_broadcast_or_readable_before_it_is_stored(own_server):
    server = own_server()
    assert json.loads((server.path / "nats.conf").read_text())["jetstream"]["sync_interval"] == "always"
    canvas = server.owner.create()
    canvas.edit(box("a"))
    author, watcher = Client(canvas, "notices=1").connect(), Client(canvas).connect()
    acknowledged = len(author.notices)
    server.child("nats").send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        try:
            author.send(UPDATE, author.made(lambda: author.elements["a"].update({"fill": "red"})))
            pending = [pool.submit(canvas.edit, box("b")), pool.submit(author.receive), pool.submit(watcher.receive)]
            assert wait(pending, timeout=0.5).done == set()
            pending.append(pool.submit(canvas.elements))
            assert wait(pending, timeout=0.5).done == set()
        finally:
            server.child("nats").send_signal(signal.SIGCONT)
    assert pending[-1].result()["a"]["fill"] == "red"
    assert author.settle().notices[acknowledged]["type"] == "stored"
    for client in (author, watcher):
        client.disconnect()

    # As on a full disk: after one failed write, NATS stores nothing until it is restarted.
    server.child("nats").rlimit(resource.RLIMIT_FSIZE, (0, 0))
    eventually(lambda: canvas.try_edit(box("c"), requestId="c")["ok"], 90)
    assert set(canvas.elements()) == {"a", "b", "c"}


def test_l4_events_that_arrive_meanwhile_share_an_append(agent):
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda index: agent.edit(box(f"b{index}")), range(300)))
    assert sorted(answer["revision"] for answer in answers) == list(range(2, 302))
    assert len(appends(agent)) < 300


def test_l4_a_writer_that_is_fenced_out_reloads_and_goes_on(server, canvas):
    canvas.edit(box("a"))
    client = Client(canvas).connect()
    head = appends(canvas)[-1].head
    change = Change("a", {"fill": "red"}, {"fill": "#ffffff"})
    event = Event(
        FORMAT_VERSION, "edited", 0, Actor("x", "Other node", "human"), 3, "elsewhere", True, changes=[change]
    )

    async def write_behind_its_back():
        async with stores(server) as (log, _):
            await log.append(canvas.id, Append(FORMAT_VERSION, head.hash, [event]), head.sequence)

    run_async(write_behind_its_back())
    assert canvas.edit(update("a", x=5))["revision"] == 4
    assert client.settle().close_code == 1012
    assert (client.connect().disconnect().elements["a"]["fill"], canvas.elements()["a"]["x"]) == ("red", 5)


def test_l6_each_append_has_a_version_and_the_hash_of_the_one_before(server, canvas):
    canvas.edit(box("a"))
    canvas.edit(box("b"))
    sequences = [stored.head.sequence for stored in appends(canvas)]

    async def raw_bodies():
        client = await nats.connect(server.nats_url)
        info = await client.jetstream().stream_info("IMPASTO")
        bodies = [(await client.jetstream().get_msg("IMPASTO", sequence)).data for sequence in sequences]
        await client.close()
        return info.config, bodies

    config, bodies = run_async(raw_bodies())
    parsed = [json.loads(body) for body in bodies]
    assert [append["previous"] for append in parsed] == [
        "",
        *(hashlib.sha256(body).hexdigest() for body in bodies[:-1]),
    ]
    assert {append["version"] for append in parsed} == {append["events"][0]["version"] for append in parsed} == {1}
    assert not config.deny_purge


def test_l8_postgresql_holds_the_read_models_and_its_position(server, agent):
    turn = agent.edit(box("a"), {"op": "add_board", "id": "side"})["turnId"]
    check_l7(agent)
    for table, expected in [("elements", "a"), ("boards", "side"), ("pages", "page1")]:
        assert sql(server, f"SELECT id FROM {table} WHERE canvas = %s", agent.id) == [(expected,)]
    assert sql(server, "SELECT revision FROM turns WHERE canvas = %s AND id = %s", agent.id, turn) == [(2,)]
    assert sql(server, "SELECT (SELECT sequence FROM log_position) >= max(sequence) FROM events") == [(True,)]


def test_a_canvas_whose_log_is_damaged_gives_an_error_and_is_never_blank(own_server):
    server = own_server("--idle-seconds", "0.2")
    canvas = server.owner.create()
    canvas.edit(box("a"))
    head = appends(canvas)[-1].head

    async def break_the_chain():
        async with stores(server) as (log, _):
            await log.append(canvas.id, Append(FORMAT_VERSION, "0" * 64, []), head.sequence)

    run_async(break_the_chain())
    eventually(lambda: server.owner.get("/api/status")["openCanvases"] == 0)
    assert canvas.attempt("read_canvas")["code"] == canvas.try_edit(box("b"))["code"] == "DAMAGED_LOG"
    client = Client(canvas).connect()
    assert (client.close_code, len(client.elements)) == (1012, 0)
    assert server.owner.create().revision() == 1
