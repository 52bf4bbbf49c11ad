"""Agents that write through any node, and note what they are told."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from loadtests.faults.calling import Envelope, may_be_stored, over_http
from loadtests.faults.ledger import Ledger, Write
from tests.support.operations import data_url, png
from tests.support.server import Server

PATIENCE_SECONDS = 120
"""What has not happened by then is taken never to happen."""

_WAITS = (0.01, 2, 2, 2, 20)
"""An agent that gives up at once sends its repeat while the first attempt is still under way."""
_ANY_URL = {"url": None}
"""With no public URL, each node gives its own."""


@dataclass
class Agent:
    ledger: Ledger
    token: str
    canvas: str
    random: Random
    transport: Callable[..., Envelope] = over_http
    images: float = 0
    """The share of its writes that add an image, which goes to the object store first."""

    def write_once(self, nodes: Sequence[Server], seconds: float = 20) -> Envelope:
        """With no `requestId`, so it must not be repeated."""
        write = self.ledger.begin(self.canvas)
        return self._attempt(write, "edit_canvas", self._addition(write), nodes, seconds)

    def write_until_stored(self, nodes: Sequence[Server], waits: Sequence[float] = _WAITS) -> None:
        write = self.ledger.begin(self.canvas)
        self._insist(write, "edit_canvas", self._addition(write), nodes, waits)

    def create_canvas(self, nodes: Sequence[Server]) -> None:
        write = self.ledger.begin(None)
        self._insist(write, "create_canvas", {"name": write.mark}, nodes, _WAITS)

    def _addition(self, write: Write) -> Envelope:
        """The server chooses the id, so nothing but the `requestId` keeps a repeat from making a second element."""
        x, y = self.random.randrange(10**5), self.random.randrange(10**5)
        operation = {"op": "add", "kind": "shape", "name": write.mark, "x": x, "y": y, "width": 120, "height": 60}
        if self.random.random() < self.images:
            operation |= {"kind": "image", "src": data_url(png(f"#{self.random.randrange(2**24):06x}"))}
        return {"canvasId": self.canvas, "operations": [operation]}

    def _insist(
        self, write: Write, tool: str, arguments: Envelope, nodes: Sequence[Server], waits: Sequence[float]
    ) -> None:
        arguments = arguments | {"requestId": write.mark.strip("~")}
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (answer := self._attempt(write, tool, arguments, nodes, self.random.choice(waits)))["ok"]:
            assert answer["kind"] == "failed", f"{write} is refused for good: {answer}"
            assert time.monotonic() < deadline, f"{write} is still not stored: {answer}"
            time.sleep(0.2)
        if waits is _WAITS and self.random.random() < 0.1:  # As if the answer had been lost on its way here.
            again = self.transport(self.random.choice(nodes), self.token, tool, arguments)
            if again["ok"] or again["kind"] != "failed":
                is_same = again | _ANY_URL == answer | _ANY_URL
                self.ledger.expect("a repeat gets the first answer", is_same, f"{again} after {answer}")

    def _attempt(
        self, write: Write, tool: str, arguments: Envelope, nodes: Sequence[Server], seconds: float
    ) -> Envelope:
        answer = self.transport(self.random.choice(nodes), self.token, tool, arguments, seconds)
        if answer["ok"]:
            write.revision, write.element = answer["revision"], answer.get("ids", [None])[0]
            self.ledger.acknowledge(write)
            return answer
        self.ledger.refusals[answer["code"]] += 1
        if may_be_stored(answer):
            write.outcome = "unsure"
        if answer["kind"] != "failed" and answer["code"] != "UI_LOCKED":
            self.ledger.problems.append(f"a sound write is refused: {write}: {answer}")
        return answer
