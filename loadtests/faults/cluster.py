"""Three NATS servers, PostgreSQL, a projector and the nodes, with a link that can be cut wherever NATS is reached."""

import os
import signal
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from impasto.tether import tethered
from loadtests.faults import disks
from loadtests.faults.agents import PATIENCE_SECONDS
from loadtests.faults.network import Link, Network
from tests.support.cluster import NatsCluster, Postgres
from tests.support.server import COMMAND, Server, eventually

SERVERS = range(3)


class Cluster:
    def __init__(self, folder: Path, nodes: int, lease: float | None, stack: ExitStack) -> None:
        self.folder = folder
        self._network = Network()
        self._links: dict[tuple[Server | int, int], Link] = {}
        self.nats = NatsCluster(folder / "nats", len(SERVERS), through=self._link)
        self.postgres_disk = folder / "postgres"
        for disk in (*map(self.nats.store_of, SERVERS), self.postgres_disk):
            disks.mount(disk)
            stack.callback(disks.unmount, disk)
        self.postgres = Postgres(self.postgres_disk)
        stack.callback(self.nats.stop)
        stack.callback(self.postgres.close)
        self.nats.start()
        self.postgres.start()
        self._environment = {"IMPASTO_POSTGRES": self.postgres.url, "IMPASTO_SNAPSHOT_SECONDS": "5"}
        self._environment |= {"IMPASTO_LEASE_SECONDS": str(lease)} if lease else {}
        self.nodes = [Server(folder / f"node{number}", "--no-projector") for number in range(nodes)]
        for node in self.nodes:
            node.environment = self._environment | {"IMPASTO_NATS": self.nats.url_for(node)}
            stack.callback(_end, node)
            node.start()
        self.start_projector()
        stack.callback(self.kill_projector)

    def start_projector(self) -> None:
        command = tethered([*COMMAND, "projector", "--nats", self.nats.url], signal.SIGKILL)
        with (self.folder / "projector.log").open("ab") as log:
            self._projector = subprocess.Popen(command, env=os.environ | self._environment, stdout=log, stderr=log)

    def kill_projector(self) -> None:
        self._projector.kill()
        self._projector.wait()

    def links_of(self, node: Server) -> list[Link]:
        return [self._links[node, server] for server in SERVERS]

    def routes_of(self, server: int) -> list[Link]:
        """Between a NATS server and its peers."""
        return [link for ends, link in self._links.items() if server in ends and ends[0] in SERVERS]

    def postgres_pids(self) -> list[int]:
        first = psutil.Process(int(next(self.postgres_disk.glob("*/postmaster.pid")).read_text().split()[0]))
        return [process.pid for process in (first, *first.children())]

    def wait_for_replicas(self) -> None:
        """Until each stream has a leader whose followers are up to date, so that one more server may fail."""

        def are_whole() -> bool:
            streams = [(server, *held) for server in SERVERS for held in self.nats.streams(server).items()]
            whole = {
                name
                for server, name, about in streams
                if (group := about.get("cluster", {})).get("leader") == f"n{server}"
                and sum(replica["current"] for replica in group.get("replicas", ())) == len(SERVERS) - 1
            }
            assert whole, "NATS has no stream with all its replicas"
            assert not (behind := {name for _, name, _ in streams} - whole), f"NATS lacks replicas of {behind}"
            return True

        eventually(are_whole, PATIENCE_SECONDS)

    def errors(self) -> list[str]:
        return [f"{node.path.name} logged {line:.200} … {line[-300:]}" for node in self.nodes for line in node.errors()]

    def _link(self, source: Server | int, target: int, port: int) -> int:
        self._links[source, target] = link = Link(self._network, port)
        return link.port


def _end(node: Server) -> None:
    if node.process is not None:
        with suppress(psutil.NoSuchProcess):
            node.kill(everything=True)
