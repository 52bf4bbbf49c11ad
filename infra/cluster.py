"""Run the services of compose.yaml as processes of this machine, on loopback, until Ctrl+C."""

import argparse
import signal
import socket
import ssl
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
from platformdirs import user_data_path

from impasto.canvas.refusal import Refusal, failed
from impasto.embedded import nats_server
from impasto.embedded.children import Child, Children
from impasto.embedded.folder import DataFolder
from impasto.embedded.postgres import start_postgres
from impasto.embedded.postgres_install import installed_programs
from infra.topology import HERE, Service, Topology

_START_SECONDS = 180
_RESTART_SECONDS = 5
"""As a container would be, a process that ends is started again. The pause shows the others carrying on."""


class Cluster:
    def __init__(self, path: Path, port: int, stack: ExitStack) -> None:
        self.folder, self.url, self._port = DataFolder(path), f"https://localhost:{port}", port
        stack.enter_context(self.folder.locked())
        # Two groups, so that the nodes have stopped before their stores do.
        self._stores, self._front = (self._group(name, stack) for name in ("stores", "front"))
        self.topology = Topology(self._settings(), self.folder.path, port + 2)
        self.authority = self.folder.path / "proxy/caddy/pki/authorities/local/root.crt"
        self.nodes: list[DataFolder] = []
        for wanted in (port, port + 1, *self.topology.ports.values()):
            _check_free(wanted)

    def start(self) -> None:
        services = self.topology.services()
        for service in services:
            if service.image == "nats":
                command = [nats_server.program() if word == "nats-server" else word for word in service.command]
                self._stores.start(Child(service.name, command, service.environment))
            elif service.image == "postgres":
                listening = ["--listen_addresses=127.0.0.1", f"--port={self.topology.first_port_of(service)}"]
                start_postgres(self._stores, service.command + listening, service.environment["POSTGRES_PASSWORD"])
        self._wait_for("the stores", lambda: all(map(self._is_up, services)))
        for service in services:
            if service.image == "impasto":
                self._start_node(service)
            elif service.image == "caddy":
                self._start_proxy(service)
        self._wait_for("the nodes", lambda: all(node.running() for node in self.nodes))
        self._wait_for("the proxy", self._proxy_answers)

    def supervise(self) -> None:
        while True:
            time.sleep(0.2)
            for group in (self._stores, self._front):
                for child in group.exited():
                    print(f"{child.name} has ended, and starts again in {_RESTART_SECONDS} s.", file=sys.stderr)
                    time.sleep(_RESTART_SECONDS)
                    group.start(child)

    def _group(self, name: str, stack: ExitStack) -> Children:
        folder = DataFolder(self.folder.path / name)
        folder.logs = self.folder.logs
        folder.create()
        children = Children(folder)
        stack.callback(children.stop)
        return children

    def _settings(self) -> dict[str, str]:
        file = self.folder.path / "settings.env"
        if not file.exists():
            subprocess.run([HERE / "configure", "https://localhost", file], check=True, capture_output=True)
        return dict(line.split("=", 1) for line in file.read_text().split()) | {"IMPASTO_PUBLIC_URL": self.url}

    def _start_node(self, service: Service) -> None:
        self.nodes.append(node := DataFolder(self.folder.path / service.name))
        local = ["--data", str(node.path), "--host", "127.0.0.1", "--port", str(self.topology.first_port_of(service))]
        command = [sys.executable, "-P", "-m", "impasto", *service.command, *local]
        self._front.start(Child(service.name, command, service.environment))

    def _start_proxy(self, service: Service) -> None:
        name, *arguments = service.command
        local = {"PROXY_BIND": "127.0.0.1", "PROXY_HTTP_PORT": str(self._port + 1)}
        program = installed_programs(service.image, service.tag) / name
        self._front.start(Child(service.name, [str(program), *arguments], service.environment | local))

    def _is_up(self, service: Service) -> bool:
        with suppress(OSError, httpx.TransportError):
            if service.image == "nats":
                return httpx.get(f"http://{service.environment['NATS_MONITOR']}/healthz", trust_env=False).is_success
            if service.image == "postgres":
                socket.create_connection(("127.0.0.1", self.topology.first_port_of(service))).close()
            return True
        return False

    def _proxy_answers(self) -> bool:
        with suppress(OSError, httpx.TransportError):
            trust = ssl.create_default_context(cafile=self.authority)
            return httpx.get(f"{self.url}/readyz", verify=trust, trust_env=False).is_success
        return False

    def _wait_for(self, what: str, is_ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not is_ready():
            for child in self._stores.exited() + self._front.exited():
                raise failed("NOT_READY", f"{child.name} did not start.", f"See {self._front.log_of(child.name)}.")
            if time.monotonic() > deadline:
                raise failed("NOT_READY", f"Gave up waiting for {what}.", f"See {self.folder.logs}.")
            time.sleep(0.2)


def _check_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise failed("NO_PORT", f"Cannot listen on port {port}: {error.strerror}.", "Choose another --port.") from None


def _leave(*_: object) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)  # A second Ctrl+C must not cut the stop short.
    sys.exit(0)


def main() -> None:
    parser = argparse.ArgumentParser("just cluster", description=__doc__)
    parser.add_argument("--data", type=Path, default=user_data_path("impasto-cluster"), help="default: %(default)s")
    parser.add_argument("--port", type=int, default=7843, help="the proxy's; the 15 after it are taken too")
    options = parser.parse_args()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _leave)
    try:
        with ExitStack() as stack:
            cluster = Cluster(options.data, options.port, stack)
            cluster.start()
            owner = cluster.nodes[0].connection()
            assert owner is not None
            print(f"The cluster is ready: {cluster.url}/#token={owner.token}")
            print(f"Its certificate is signed by {cluster.authority}")
            print(
                f"Its logs are in {cluster.folder.logs}, and commands take --data {cluster.nodes[0].path}", flush=True
            )
            cluster.supervise()
    except Refusal as refusal:
        sys.exit(f"cluster: {refusal}")


if __name__ == "__main__":
    main()
