"""The running cluster with its canvases and clients, and what a fault can ask of them."""

import threading
import time
import traceback
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from random import Random
from typing import Any

from loadtests.faults.agents import PATIENCE_SECONDS, Agent
from loadtests.faults.calling import Envelope, over_grpc, over_http, request
from loadtests.faults.cluster import Cluster
from loadtests.faults.ledger import Ledger
from loadtests.faults.people import People
from loadtests.faults.probes import Probes
from tests.support.operations import grid, update
from tests.support.server import Server, eventually


class Stage:
    def __init__(self, cluster: Cluster, seed: int, stack: ExitStack) -> None:
        self.cluster, self.nodes, self.ledger = cluster, cluster.nodes, Ledger()
        self.random = Random(seed)
        """For the faults alone. Each client has its own, so that timing does not change what is chosen."""
        self.pool = ThreadPoolExecutor(64)
        self.longest_wait = 0.0
        self._seed, self._stopping, self._threads = seed, threading.Event(), []
        stack.callback(self._stopping.set)

        first = self.nodes[0]
        self.owner = first.token
        self.canvases = [self.nodes[number % len(self.nodes)].owner.create().id for number in range(3)]
        old, _, self._locked = self.canvases
        # Enough changes for a snapshot, so that one canvas is loaded that way.
        first.owner.on(old).edit(*grid(100))
        for x in range(1, 11):
            first.owner.on(old).edit(*(update(f"b{number}", x=x) for number in range(100)))

        self._agent, rival, person = first.agent().token, first.agent("Rival").token, first.user().token
        self._hold_lock()
        self._witnesses = [self._agent_on(canvas, f"witness {n}") for n, canvas in enumerate(self.canvases)]
        self.expect_service(self.nodes)
        on_locked = Agent(self.ledger, rival, self._locked, self._random_for("rival"))
        self.probes = Probes(self.ledger, self.owner, self.canvases, on_locked, self._random_for("probes"))
        self.probes.replace_token(self.nodes)
        self.people = People(self.ledger, self.nodes, person, self.canvases[:2], seed)
        stack.callback(self.people.close)
        self._start_clients()
        assert self.people.have_saved.wait(PATIENCE_SECONDS), "No Yjs client has saved anything."

    def writer(self) -> Server:
        """The node that writes one of the canvases."""
        canvas = self.random.choice(self.canvases)

        def holding() -> list[Server]:
            answers = {node: self.status(node, canvas) for node in self.nodes}
            return [node for node, status in answers.items() if status["ok"] and status["holder"] == status["node"]]

        return eventually(holding, PATIENCE_SECONDS)[0]

    def status(self, node: Server, canvas: str | None = None) -> Envelope:
        return request(node, self.owner, "GET", "/api/status" + (f"?canvas={canvas}" if canvas else ""), seconds=10)

    def without(self, node: Server) -> list[Server]:
        return [other for other in self.nodes if other is not node]

    def expect_service(self, nodes: Iterable[Server]) -> None:
        """Write to each canvas through each of these nodes, and note how long that takes."""
        started = time.monotonic()
        pairs = [(witness, node) for witness in self._witnesses for node in nodes]
        list(self.pool.map(lambda pair: pair[0].write_until_stored([pair[1]], waits=[2]), pairs))
        self.longest_wait = max(self.longest_wait, time.monotonic() - started)

    def expect_refusals(self) -> None:
        """With no log, a write must fail and say why. It may neither hang nor succeed."""
        witness = self.random.choice(self._witnesses)
        for answer in self.pool.map(lambda node: witness.write_once([node], PATIENCE_SECONDS), self.nodes):
            is_clear = answer.get("kind") == "failed" and answer.get("reason") and answer.get("hint")
            self.ledger.expect("with no log a write fails clearly", is_clear, str(answer))

    def expect_read_models(self) -> None:
        """PostgreSQL catches up with all that is in the log now."""
        started = time.monotonic()
        logged = eventually(lambda: self.status(self.nodes[0]).get("logged"), PATIENCE_SECONDS)

        def has_caught_up() -> bool:
            status = self.status(self.nodes[0])
            assert (status.get("projected") or 0) >= logged, f"PostgreSQL does not catch up with {logged}: {status}"
            return True

        eventually(has_caught_up, PATIENCE_SECONDS)
        self.longest_wait = max(self.longest_wait, time.monotonic() - started)

    def stop_agents(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _start_clients(self) -> None:
        old, new, _ = self.canvases
        for number, (canvas, transport) in enumerate([(old, over_http), (new, over_http), (old, over_grpc)]):
            careful = self._agent_on(canvas, f"careful {number}", transport=transport, images=0.05)
            self._repeat(0.5, partial(careful.write_until_stored, self.nodes))
        for number, (canvas, transport) in enumerate([(old, over_http), (new, over_http), (new, over_grpc)]):
            careless = self._agent_on(canvas, f"careless {number}", transport=transport, images=0.05)
            self._repeat(0.5, partial(careless.write_once, self.nodes))
        self._repeat(20, partial(self._agent_on(new, "creator").create_canvas, self.nodes))
        self._repeat(30, self._hold_lock)
        self._repeat(1, partial(self.probes.replace_token, self.nodes))
        for node in self.nodes:
            choose = self._random_for(node.path.name).choice
            self._repeat(0.3, lambda node=node, choose=choose: choose(self.probes.each())(node))

    def _hold_lock(self) -> None:
        arguments = {"canvasId": self._locked, "locked": True}
        eventually(
            lambda: any(over_http(node, self._agent, "set_ui_lock", arguments)["ok"] for node in self.nodes),
            PATIENCE_SECONDS,
        )

    def _agent_on(self, canvas: str, name: str, **options: Any) -> Agent:
        return Agent(self.ledger, self._agent, canvas, self._random_for(name), **options)

    def _random_for(self, name: str) -> Random:
        return Random(f"{self._seed} {name}")

    def _repeat(self, seconds: float, action: Callable[[], object]) -> None:
        def work() -> None:
            try:
                while not self._stopping.wait(seconds):
                    action()
            except Exception:
                self.ledger.problems.append(traceback.format_exc(limit=-2))

        self._threads.append(threading.Thread(target=work, daemon=True))
        self._threads[-1].start()
