"""Two nodes and two projectors on three NATS servers and one PostgreSQL. The tests run in order, and share them."""

import asyncio
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from psycopg.conninfo import make_conninfo

from impasto.projections import database, writing
from tests.support.archives import fails, succeeds
from tests.support.cluster import NatsCluster, Postgres
from tests.support.operations import box, data_url, png, update
from tests.support.outside import font_service
from tests.support.server import COMMAND, Server, User, eventually, run_async
from tests.support.stores import snapshot_now, sql

PROVIDERS = "/api/assistant/providers"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with ExitStack() as stack:
        nats, postgres = stack.enter_context(NatsCluster(folder / "nats")), stack.enter_context(Postgres(folder / "pg"))
        fonts, asked = stack.enter_context(font_service())
        urls = ("--nats", nats.url, "--postgres", postgres.url)
        logs = [folder / f"projector-{number}.log" for number in (0, 1)]
        projectors = [
            subprocess.Popen([*COMMAND, "projector", *urls], stderr=stack.enter_context(log.open("wb"))) for log in logs
        ]
        for projector in projectors:
            stack.callback(projector.wait)
            stack.callback(projector.kill)
        options, settings = (*urls, "--no-projector", "--idle-seconds", "0.2"), {"IMPASTO_FONTS_URL": fonts}
        nodes = [
            Server(folder / "a", *options, environment=settings | {"IMPASTO_SECRET_KEY": os.urandom(16).hex()}),
            Server(folder / "b", *options, environment=settings),
        ]
        for node in nodes:
            stack.callback(lambda node=node: node.process and node.process.poll() is None and node.stop())
        with ThreadPoolExecutor() as pool:
            list(pool.map(Server.start, nodes))
        yield SimpleNamespace(
            nats_url=nats.url,
            postgres_url=postgres.url,
            postgres=postgres,
            nodes=nodes,
            projectors=projectors,
            logs=logs,
            fonts_asked=asked,
        )
        assert [node.errors() for node in nodes] == [[], []]


def through(node, canvas):
    return User(node, node.token, canvas=canvas.id)


def test_what_one_node_stores_the_other_has_at_once_and_no_change_is_lost(site):
    a, b = site.nodes
    canvases = [node.owner.create() for node in site.nodes]
    text = {"op": "add", "id": "t", "kind": "text", "text": "Wide enough", "fontFamily": "Lobster"}
    canvases[0].edit(text)
    assert len(b.http.get(f"{b.url}/fonts/fetched/lobster/cuts.json").json()) == 1
    canvases[1].edit(text)
    assert canvases[0].elements()["t"]["width"] == canvases[1].elements()["t"]["width"]
    assert len(site.fonts_asked) == 2

    form = {"kind": "compatible", "baseUrl": "http://127.0.0.1:9/v1", "model": "never-called"}

    def save(number):
        canvas = canvases[number % 2]
        assert canvas.post(PROVIDERS, form | {"name": str(number)})["ok"]
        canvas.call("save_brand_logo", name=str(number), src=data_url(png()))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(save, range(6)))
    assert len(a.owner.get(PROVIDERS)["providers"]) == 6
    assert len(canvases[1].call("update_brand_kit", name="Acme")["brandKit"]["logos"]) == 6

    assert "IMPASTO_SECRET_KEY" in b.owner.post(PROVIDERS, form | {"key": "a-key"})["hint"]
    assert a.owner.post(PROVIDERS, form | {"key": "a-key"})["ok"]
    assert [node.owner.get(PROVIDERS)["providers"][-1]["key"] for node in site.nodes] == ["saved", "unreadable"]


def test_nodes_that_start_together_can_each_reset_the_read_models(site):
    async def together():
        url = make_conninfo(site.postgres_url, dbname="fresh")
        async with await database.connect(url) as first, await database.connect(url) as second:
            await database.migrate(first)
            await asyncio.gather(writing.reset(first, "log"), writing.reset(second, "log"))
            return await writing.position(first, "log")

    sql(site, "CREATE DATABASE fresh")
    assert run_async(together()) == 0


def test_a_standby_takes_over_from_a_paused_projector_which_then_stands_by(site):
    [standby] = eventually(lambda: [n for n, log in enumerate(site.logs) if "standing_by" in log.read_text()])
    working = 1 - standby
    paused, owner = site.projectors[working], site.nodes[0].owner
    paused.send_signal(signal.SIGSTOP)
    owner.create("While paused")
    assert len(owner.call("list_canvases", query="While paused")["canvases"]) == 1
    paused.send_signal(signal.SIGCONT)
    eventually(lambda: "standing_by" in site.logs[working].read_text())
    site.projectors[standby].kill()
    owner.create("After a kill")
    assert len(owner.call("list_canvases", query="After a kill")["canvases"]) == 1


def test_canvases_load_and_take_every_write_while_postgresql_is_away_and_it_catches_up(site):
    a, b = site.nodes
    canvas = a.owner.create()
    first, second = canvas.edit(box("a"), requestId="old"), canvas.edit(box("b"))
    snapshot_now(site, canvas)
    assert b.stop() == 0
    eventually(lambda: a.owner.get("/api/status")["openCanvases"] == 0)
    with ThreadPoolExecutor() as pool:
        # It keeps the canvas open, with nothing from before the snapshot in memory.
        waiting = pool.submit(canvas.call, "get_changes", since=3, waitSeconds=60)
        eventually(lambda: a.owner.get("/api/status")["openCanvases"] == 1)
        site.postgres.pause()
        starting = pool.submit(b.start)
        assert canvas.edit(box("a"), requestId="old") == first
        assert canvas.attempt("list_canvases")["code"] == "READ_MODELS_UNAVAILABLE"
        assert canvas.edit(update("a", x=9), turnId=first["turnId"], requestId="new")["turnId"] == first["turnId"]
        canvas.undo(second)
        waiting.result()
        site.postgres.stop()
        starting.result()
    eventually(lambda: a.owner.get("/api/status")["openCanvases"] == 0)
    assert set(through(b, canvas).elements()) == {"a"}
    assert [canvas.edit(box("c"))["revision"], b.owner.create().edit(box("c"))["revision"]] == [6, 2]
    site.postgres.start()
    eventually(lambda: canvas.attempt("list_canvases")["ok"])
    assert sql(site, "SELECT revision FROM canvases WHERE id = %s", canvas.id) == [(6,)]


def test_erase_rebuild_verify_and_backup_work_beside_the_nodes_and_restore_waits_for_them(site, tmp_path):
    a, b = site.nodes
    kept, erased = a.owner.create("Kept"), a.owner.create("Erased")
    for canvas in (kept, erased):
        canvas.edit({"op": "add", "id": "logo", "kind": "image", "src": data_url(png())})
    assert "1 file" in succeeds(b.path, "erase", erased.id, "--yes")
    assert {through(node, erased).attempt("read_canvas")["code"] for node in site.nodes} == {"UNKNOWN_CANVAS"}
    backup = tmp_path / "backup.zip"
    restore = (tmp_path / "nowhere", "restore", backup, "--replace", "--nats", site.nats_url)
    with ThreadPoolExecutor(1) as in_turn:
        checks = [in_turn.submit(succeeds, b.path, command) for command in ("rebuild", "verify")]
        succeeds(b.path, "backup", backup)
        assert "are using that NATS" in fails(*restore)
    assert "All is well" in [check.result() for check in checks][1]
    kept.edit(box("later"))

    for process in (*site.projectors, a.process, b.process):
        process.terminate()
    assert [a.stop(), b.stop()] == [0, 0]
    succeeds(*restore)
    a.options = a.options[:4]
    assert set(through(a.start(), kept).elements()) == {"logo"}
    assert len(a.owner.call("list_canvases", query="Kept")["canvases"]) == 1
