"""Starting, stopping, and the commands that start a server themselves."""

import json
import os
import shutil
import socket
import stat
import subprocess

import psutil
import pytest

from impasto.embedded.folder import DataFolder, ProcessId
from tests.support.drawings import PIPELINE
from tests.support.mcp import over_stdio
from tests.support.operations import box
from tests.support.server import COMMAND, cli, eventually


def descendants(server):
    return [ProcessId.of(child.pid) for child in psutil.Process(server.process.pid).children(recursive=True)]


def test_it_listens_on_loopback_guards_its_files_and_stops_all_that_it_started(own_server):
    server = own_server(name="a folder with spaces, ü and a name too long for the path of a socket " + "x" * 60)
    assert f"{server.url}/#token={server.token}" in server.banner
    assert [stat.S_IMODE((server.path / name).stat().st_mode) for name in ("", "connection.json", "nats.conf")] == [
        0o700,
        0o600,
        0o600,
    ]
    server.owner.create().call("get_canvas_snapshot")
    processes = [psutil.Process(server.process.pid), *filter(None, (child.find() for child in descendants(server)))]
    listeners = {c.laddr.ip for process in processes for c in process.net_connections() if c.status == "LISTEN"}
    assert listeners - {"::ffff:127.0.0.1"} == {"127.0.0.1"}
    started = descendants(server)
    assert server.stop() == 0
    assert not any(process.find() for process in started)


def test_a_second_server_on_a_folder_or_a_port_is_refused(server, tmp_path):
    second = cli(server.path, "serve", "--port", 0)
    assert (second.returncode, "already using" in second.stderr) == (1, True)
    clash = cli(tmp_path / "other", "serve", "--port", server.port)
    assert (clash.returncode, "--port" in clash.stderr) == (1, True)
    assert server.owner.get("/readyz")["ok"]


def test_what_a_kill_leaves_behind_is_cleared_away(own_server):
    server = own_server()
    token, left = server.token, descendants(server)
    for name in ("nats", "postgres"):
        server.child(name).suspend()  # So that they outlive the server.
    server.restart()
    eventually(lambda: not any(process.find() for process in left))
    assert server.token == token


def test_a_store_that_dies_is_started_again(own_server):
    server = own_server()
    canvas = server.owner.create()
    for name in ("nats", "postgres", "projector"):
        server.child(name).kill()
        eventually(lambda name=name: canvas.try_edit(box(name), requestId=name)["ok"])
        eventually(lambda: server.owner.attempt("list_canvases")["ok"])
    assert server.owner.call("list_canvases")["canvases"][0]["elements"] == 3


def test_it_runs_on_a_nats_and_a_postgresql_that_it_did_not_start(own_server, tmp_path):
    stores = own_server()
    canvas = stores.owner.create()
    canvas.edit(box("a"))
    guest = own_server("--nats", stores.nats_url, "--postgres", stores.postgres_url, name="guest")
    assert list(guest.owner.on(canvas).elements()) == ["a"]
    guest.stop()
    for command in (("call", "create_canvas", '{"name": "Lost"}'), ("backup", tmp_path / "stale.zip")):
        refused = cli(guest.path, *command)
        assert (refused.returncode, "a NATS of your own" in refused.stderr) == (1, True)
    assert not (guest.path / "nats").exists()
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"nats://user:hunter2@127.0.0.1:{unused.getsockname()[1]}"
        failure = cli(tmp_path / "lost", "serve", "--port", 0, "--nats", url, "--postgres", stores.postgres_url)
    assert (failure.returncode, "--nats" in failure.stderr, "hunter2" in failure.stderr) == (1, True, False)


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("setpriv"), reason="It is about running as root.")
def test_root_can_run_it_where_user_namespaces_are_forbidden(own_server, tmp_path):
    (tmp_path / "unshare").symlink_to(shutil.which("false"))
    server = own_server(environment={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert server.child("postgres").username() == "nobody"
    assert server.owner.create().id == server.owner.call("list_canvases")["canvases"][0]["canvasId"]
    assert stat.S_IMODE(tmp_path.stat().st_mode) == stat.S_IMODE(server.path.stat().st_mode) == 0o700


def test_the_stdio_bridge_starts_the_server_and_stop_ends_it(tmp_path):
    data = tmp_path / "data"
    try:
        with over_stdio(data) as mcp:
            canvas = mcp.call("create_canvas", name="From stdio")["canvasId"]
            assert cli(data, "stop").stdout == "Stopped.\n"
            assert mcp.call("edit_canvas", canvasId=canvas, operations=[box("a")])["ok"]
        assert DataFolder(data).running()

        for client in ("claude-code", "claude-desktop", "cursor"):
            config = json.loads(cli(data, "connect", client).stdout)["mcpServers"]["impasto"]
        with over_stdio(**config) as mcp:
            assert "edit_canvas" in {tool.name for tool in mcp.tools()}
            mcp.call("edit_canvas", canvasId=canvas, operations=[box("b")])
        changes = json.loads(cli(data, "call", "get_changes", "-", "--canvas", canvas, input='{"since": 1}').stdout)[
            "changes"
        ]
        assert [change["actor"].split("#")[0] for change in changes] == ["Agent", "Cursor"]
        assert cli(data, "call", "read_canvas", "{broken").returncode == 1
    finally:
        cli(data, "stop")
    assert cli(data, "stop").stdout == "No server is running.\n"


def test_commands_that_start_together_share_one_server(tmp_path):
    data, file = tmp_path / "data", tmp_path / "p.excalidraw"
    file.write_text(PIPELINE)
    try:
        imports = [
            subprocess.Popen([*COMMAND, "import", file, "--data", data], stdout=subprocess.DEVNULL) for _ in range(3)
        ]
        assert [process.wait(200) for process in imports] == [0, 0, 0]
        assert len(json.loads(cli(data, "call", "list_canvases").stdout)["canvases"]) == 3
    finally:
        cli(data, "stop")
