"""Metrics, `impasto doctor` and the files in infra/. `just bench behind_proxy` runs the whole topology."""

import asyncio
import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from impasto.cli.doctor import stores
from impasto.cli.doctor.examining import examine
from impasto.cli.doctor.findings import cause
from impasto.embedded import nats_server
from impasto.embedded.folder import DataFolder
from impasto.eventlog.log import EventLog
from infra.topology import HERE, Topology
from tests.support.cluster import NatsCluster
from tests.support.metrics import total
from tests.support.operations import box
from tests.support.server import User, cli, eventually, run_async
from tests.support.stores import eventually_projected
from tests.support.yjs import Client


def troubles(path, port=0, public_url=None, nats=None, postgres=None, monitors=()):
    """The status of each check that is a warning or a fault, and all that was said."""
    with ThreadPoolExecutor(1) as pool:  # Playwright keeps a loop running in this thread.
        findings = pool.submit(list, examine(DataFolder(path), port, public_url, nats, postgres, monitors)).result()
    bad = [finding for finding in findings if finding.status in ("warning", "fault")]
    assert all(finding.advice for finding in bad)
    return {f.check: f.status for f in bad if f.check not in ("disk", "open files")}, repr(findings)


def test_metrics_count_for_all_workers_and_the_doctor_finds_what_is_wrong(own_server, monkeypatch):
    server = own_server("--workers", "2", environment={"IMPASTO_METRICS_TOKEN": "for-the-scraper"})
    server.http = httpx.Client(timeout=120, trust_env=False, headers={"connection": "close"})
    scraper, canvases = User(server, "for-the-scraper"), [server.owner.create("Secret plans") for _ in range(6)]
    for canvas in canvases:
        canvas.edit(box("a"))
        assert not canvas.try_edit(box("a"))["ok"]
    assert not server.owner.attempt("secret_tool")["ok"]
    client = Client(canvases[0]).connect()
    eventually_projected(server)

    def counts_all():
        text = scraper.request("GET", "/metrics").text
        assert not any(word in text for word in ("Secret", "secret", "imp_", *(canvas.id for canvas in canvases)))
        expected = {"nodes": 2, "open_canvases": 6, "sockets": 1, "projection_lag_messages": 0, "lease_in_force": 2}
        assert {name: total(text, f"impasto_{name}") for name in expected} == expected
        assert total(text, "impasto_calls_total", tool="edit_canvas") == 12
        assert total(text, "impasto_refusals_total", code="DUPLICATE_ID") == 6
        assert total(text, "impasto_append_seconds_bucket", le="+Inf") == total(text, "impasto_events_total") >= 12
        return True

    eventually(counts_all)
    client.disconnect()
    users = (server.owner, server.user(role="owner"), User(server, "wrong"))
    assert [user.request("GET", "/metrics").status_code for user in users] == [200, 403, 401]
    assert scraper.request("GET", "/api/status").status_code == 401

    done = cli(server.path, "doctor", "--json")
    checked = {finding["check"] for finding in json.loads(done.stdout)["findings"] if finding["status"] == "ok"}
    assert checked >= {"folder", "server", "nodes", "public URL", "NATS", "PostgreSQL", "projector", "fsync", "clock"}
    assert done.returncode == 0
    assert not any(secret in done.stdout for secret in (server.token, server.nats_url.split(":")[2].split("@")[0]))

    monkeypatch.setattr(stores, "_PROJECTOR_SECONDS", 0.2)
    server.child("projector").suspend()
    server.path.chmod(0o755)
    (server.path / "connection.json").chmod(0o644)
    canvases[0].edit(box("b"))
    found = troubles(server.path, public_url=f"{server.url}/impasto")[0]
    assert found == {"folder": "fault", "projector": "fault", "public URL": "fault"}
    assert total(scraper.request("GET", "/metrics").text, "impasto_projection_lag_messages") >= 1
    server.path.chmod(0o700)

    assert server.stop() == 0
    before = {path: path.stat().st_mtime_ns for path in server.path.rglob("*")}
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert troubles(server.path, taken.getsockname()[1])[0] == {"ports": "fault"}
    assert {path: path.stat().st_mtime_ns for path in server.path.rglob("*")} == before


def test_the_doctor_looks_at_stores_of_your_own_and_makes_nothing(tmp_path):
    with NatsCluster(tmp_path / "nats", 1, config={"jetstream": {"sync_interval": "2m"}}) as nats:
        monitors, data = [f"http://127.0.0.1:{nats.monitor_ports[0]}"], tmp_path / "data"
        assert troubles(data, nats=nats.url, monitors=monitors)[0] == {"fsync": "fault"}
        assert nats.streams(0) == {}
        wrong, nowhere = nats.url.replace(nats.password, "hunter2"), f"postgresql://me:hunter2%zz@/db?host={tmp_path}"
        found, said = troubles(data, nats=wrong, postgres=nowhere)
    assert found == {"NATS": "fault", "PostgreSQL": "fault", "fsync": "warning"}
    assert "hunter2" not in said
    assert not data.exists()


@pytest.mark.parametrize(
    "url", ["postgresql://me:hun@ter2@db/x", "postgresql//me:hun,ter2@db", "host=db password='hun ter2'", "hun.ter2@db"]
)
def test_no_piece_of_a_password_is_repeated(url):
    assert cause(OSError("No host ter2@db for hun"), url) == "No host ***@db for ***"


def test_the_compose_file_has_no_default_secret_and_nats_takes_its_configuration(tmp_path):
    files = [tmp_path / "a.env", tmp_path / "b.env"]
    runs = [[HERE / "configure", "https://canvas.example.com/", file] for file in (*files, files[0])]
    assert [subprocess.run(command, capture_output=True, check=False).returncode for command in runs] == [0, 0, 1]
    first, second = (dict(line.split("=") for line in file.read_text().split()) for file in files)
    same = {name for name in first if first[name] == second[name]}
    assert same == {"IMPASTO_PUBLIC_URL", "IMPASTO_NATS_MAX_GB", "NATS_MAX_STORE"}
    assert files[0].stat().st_mode & 0o077 == 0

    # NATS would take this password for a number, if it were not quoted.
    topology = Topology(first | {"NATS_PASSWORD": "1e5" + "0" * 61}, tmp_path, 20_000)
    services = topology.services()
    assert [service.image for service in services] == [*["nats"] * 3, "postgres", "impasto", "impasto", "caddy"]
    assert topology.ports["impasto1:7825"] == topology.ports["impasto1:7824"] + 1
    for nats in services[:3]:
        command = [nats_server.program() if word == "nats-server" else word for word in nats.command]
        subprocess.run([*command, "-t"], env=nats.environment, check=True)


def test_the_memory_of_nats_is_limited_and_the_limit_grows_with_its_index(server, tmp_path, monkeypatch):
    def limit(**environment):
        command = nats_server.limited(store, "printenv", "GOMEMLIMIT")
        return subprocess.check_output(command, env=environment, text=True).strip()

    async def add_subjects(url):
        log = await EventLog.open(url)
        await asyncio.gather(*(log.append_calls(f"{number:012}", b"") for number in range(1000)))
        await log.close()

    store = tmp_path / "a $store"
    assert int(limit()) == int(server.child("nats").environ()["GOMEMLIMIT"]) == 96 * 2**20
    with NatsCluster(tmp_path / "nats", 1, config={"jetstream": {"sync_interval": "2m"}}) as nats:
        run_async(add_subjects(nats.url))
        monitors = [f"http://127.0.0.1:{nats.monitor_ports[0]}"]
        assert "outgrown" not in repr(list(stores.check_fsync(monitors)))
        monkeypatch.setattr(stores, "_BYTES_PER_SUBJECT", 200_000)
        assert "outgrown" in repr(list(stores.check_fsync(monitors)))
        nats.processes[0].terminate()
        nats.processes[0].wait()
    nats.store_of(0).rename(store)
    assert 400 < (int(limit()) - 96 * 2**20) / 1000 < 2000
    assert limit(GOMEMLIMIT="2GiB") == "2GiB"
