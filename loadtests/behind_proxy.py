"""`just cluster`, used through its TLS proxy by Chromium, MCP and gRPC, while nodes are killed and stopped."""

import os
import re
import signal
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import grpc
import httpx
import psutil
from playwright.sync_api import Browser, expect, sync_playwright
from websockets.sync.client import connect

from impasto.embedded.folder import DataFolder
from infra.topology import Topology
from loadtests.harness import HERE, Row, family, figure
from tests.support import metrics
from tests.support.browser import Tab, launch
from tests.support.grpc import Grpc
from tests.support.mcp import over_http
from tests.support.operations import box, update
from tests.support.server import OFFLINE, User, cli, eventually

_PORT = 7943


class Proxy:
    """Stands where the tests' clients expect a server."""

    holder = None

    def __init__(self, folder: Path, link: str) -> None:
        self.folder, (self.url, self.token) = folder, link.split("/#token=")
        self.authority = folder / "proxy/caddy/pki/authorities/local/root.crt"
        self.trust = ssl.create_default_context(cafile=self.authority)
        self.http = httpx.Client(timeout=60, verify=self.trust, trust_env=False)
        self.address, self.owner = self.url.removeprefix("https://"), User(self, self.token)
        self.settings = dict(line.split("=") for line in (folder / "settings.env").read_text().split())

    @property
    def environment(self) -> dict[str, str]:
        own = {"IMPASTO_URL": self.url, "IMPASTO_TOKEN": self.token, "SSL_CERT_FILE": str(self.authority)}
        ports = Topology(self.settings, self.folder, _PORT + 2).ports
        monitors = " ".join(f"http://127.0.0.1:{port}" for address, port in ports.items() if address.endswith(":8222"))
        return os.environ | own | {"IMPASTO_NATS_MONITOR": monitors}

    def total(self, name: str, **labels: str) -> float:
        text = User(self, self.settings["IMPASTO_METRICS_TOKEN"]).request("GET", "/metrics").text
        return metrics.total(text, name, **labels)

    def node_of(self, canvas: User) -> psutil.Process:
        status = eventually(lambda: (s := canvas.get("/api/status", canvas=canvas.id))["node"] == s["holder"] and s)
        return psutil.Process(status["pid"])

    def wait_for_both(self) -> None:
        eventually(lambda: len({self.owner.get("/api/status").get("node") for _ in range(4)}) == 2, 120)


@contextmanager
def _cluster() -> Iterator[Proxy]:
    with tempfile.TemporaryDirectory(prefix="impasto-bench-") as folder:
        command = [sys.executable, "-m", "infra.cluster", "--data", folder, "--port", str(_PORT)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, cwd=HERE.parent, env=os.environ | OFFLINE
        ) as run:
            try:
                proxy = Proxy(Path(folder), run.stdout.readline().split()[-1])
                yield proxy
            finally:
                processes = family(run.pid)
                run.send_signal(signal.SIGINT)
        assert run.returncode == 0
        assert not psutil.wait_procs(processes, 10)[1]
        logs = "".join(path.read_text() for path in Path(folder, "logs").iterdir())
        assert "/sync/" in logs
        assert not any(secret in logs for secret in ("imp_", *(v for v in proxy.settings.values() if len(v) == 64)))


def _use_programs(proxy: Proxy, canvas: User) -> None:
    """Each twice, since the proxy takes the nodes in turn."""
    credentials = grpc.ssl_channel_credentials(proxy.authority.read_bytes())
    client = Grpc(canvas, grpc.secure_channel(proxy.address, credentials, [("grpc.enable_http_proxy", 0)]))
    for turn in range(2):
        with over_http(canvas, verify=proxy.trust) as mcp:
            added = [box(f"mcp{turn}", 0, 100 * turn, text="By MCP")]
            assert mcp.call("edit_canvas", canvasId=canvas.id, operations=added)["ok"]
            assert "image" in {part.type for part in mcp.result("get_canvas_snapshot", canvasId=canvas.id).content}
            assert mcp.call("create_canvas", name="Another")["url"].startswith(f"{proxy.url}/c/")
        watching = client.invoke("WatchEvents", afterRevision=canvas.revision())
        edited = client.invoke("EditCanvas", operations=[box(f"grpc{turn}", 200, 100 * turn, text="By gRPC")])
        assert next(watching).revision == edited.revision
        watching.cancel()
        for file_format in ("png", "pdf", "excalidraw"):
            url = canvas.call("export_canvas", format=file_format)["url"]
            assert url.startswith(proxy.url)
            assert canvas.request("GET", url.removeprefix(proxy.url)).is_success
        address = f"wss://{proxy.address}/sync/{canvas.id}?token={canvas.token}"
        with connect(address, ssl=proxy.trust, proxy=None) as stock:
            assert stock.recv(30)
    script = "from impasto.client import Client; Client().list_canvases()"
    subprocess.run([sys.executable, "-c", script], env=proxy.environment, check=True)


def _open_tab(browser: Browser, proxy: Proxy, canvas: User, *, is_forwarded: bool) -> Tab:
    for attempt in range(20):
        if attempt % 2:  # Or a page's even number of requests would send its socket to the same node each time.
            canvas.get("/healthz")
        before = proxy.total("impasto_forwarded_total", what="websocket")
        tab = Tab(browser, canvas, ignore_https_errors=True)
        if (proxy.total("impasto_forwarded_total", what="websocket") > before) == is_forwarded:
            [cookie] = tab.context.cookies()
            assert cookie["secure"]
            assert cookie["httpOnly"]
            return tab
        tab.context.close()
    raise AssertionError("The proxy always chose the same node.")


def _carry_on(what: str, end: Callable[[psutil.Process], None], proxy: Proxy, canvas: User, tabs: list[Tab]) -> Row:
    """End the canvas's node, edit in both tabs at once and as an agent, and wait until everyone has everything."""
    before, holder = canvas.elements(), proxy.node_of(canvas)

    def edit_as_agent() -> float:
        eventually(lambda: canvas.try_edit(update("grpc0", text=what), requestId=what)["ok"], 60)
        return time.monotonic() - started

    end(holder)
    started = time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        agent = pool.submit(edit_as_agent)
        for index, tab in enumerate(tabs):
            tab.drag(f"mcp{index}", (-30, 0))
    for tab in tabs:
        expect(tab.element("grpc0")).to_contain_text(what)
        tab.wait_for("saved")
    tab_seconds = time.monotonic() - started
    assert all(canvas.elements()[moved]["x"] < before[moved]["x"] for moved in ("mcp0", "mcp1"))
    for moved in ("mcp0", "mcp1"):
        eventually(lambda moved=moved: len({tab.element(moved).get_attribute("style") for tab in tabs}) == 1)
    proxy.wait_for_both()
    return {"the canvas's node": what, "agent, s": figure(agent.result()), "both tabs saved, s": figure(tab_seconds)}


def measure() -> Iterator[Row]:
    with _cluster() as proxy, sync_playwright() as playwright:
        canvas = proxy.owner.create("Behind the proxy")
        _use_programs(proxy, canvas)
        browser = launch(playwright)
        expect.set_options(timeout=60_000)
        tabs = [_open_tab(browser, proxy, canvas, is_forwarded=is_forwarded) for is_forwarded in (False, True)]
        yield _carry_on("killed", psutil.Process.kill, proxy, canvas, tabs)
        yield _carry_on("stopped", psutil.Process.terminate, proxy, canvas, tabs)
        (HERE / "results").mkdir(exist_ok=True)
        for index, tab in enumerate(tabs):
            tab.page.screenshot(path=HERE / "results" / f"behind-proxy-{index}.png")
            assert not tab.problems
        browser.close()
        for command in ("doctor", "verify"):
            done = cli(proxy.folder / "impasto1", command, env=proxy.environment)
            assert done.returncode == 0, done.stdout + done.stderr
            yield {"command": command, "it says": done.stdout.splitlines()[-1]}
        paused = DataFolder(proxy.folder / "stores").run().children["nats3"].find()
        paused.suspend()
        said = eventually(
            lambda: re.search(
                r"This NATS server is not answering: nats3", cli(proxy.folder / "impasto1", "doctor", "--json").stdout
            ),
            120,
        )
        paused.resume()
        yield {"command": "doctor, with a NATS server paused", "it says": said[0]}
