"""What this process counts for `/metrics`.

These are plain numbers, so that counting costs next to nothing and one node can send its own to another. A label is
always one of a fixed set of words, such as a tool's name or a refusal's code, and never a caller's text.
"""

from bisect import bisect_left
from collections import defaultdict
from typing import Literal

from msgspec import Struct

ALL: "dict[str, Metric]" = {}


class Report(Struct):
    """One node's part of a scrape."""

    node: str
    about: dict[str, str]
    values: dict[str, dict[str, float]]


class Metric:
    def __init__(
        self, kind: Literal["counter", "gauge", "histogram"], name: str, meaning: str, label: str | None = None
    ) -> None:
        self.kind, self.name, self.meaning, self.label = kind, name, meaning, label
        self.values: defaultdict[str, float] = defaultdict(float, {} if label else {"": 0})
        ALL[name] = self

    def add(self, label: str = "", amount: float = 1) -> None:
        self.values[label] += amount


class Timings(Metric):
    """Its values are a count for each bound, and the sum under the empty label."""

    BOUNDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)
    LABELS = (*map(str, BOUNDS), "+Inf")

    def __init__(self, name: str, meaning: str) -> None:
        super().__init__("histogram", name, meaning)

    def observe(self, seconds: float) -> None:
        self.values[self.LABELS[bisect_left(self.BOUNDS, seconds)]] += 1
        self.values[""] += seconds


APPEND_SECONDS = Timings("append_seconds", "From sending an append to its being stored.")
WRITER_STOPS = Metric("counter", "writer_stops", "Failures after which a canvas had to be loaded again.", "cause")
EVENTS = Metric("counter", "events", "Events stored in canvases.")
CALLS = Metric("counter", "calls", "Tool calls answered.", "tool")
REFUSALS = Metric("counter", "refusals", "Calls, requests and sockets that were refused.", "code")
SOCKETS = Metric("gauge", "sockets", "Sync sockets of the canvases that this node holds.")
DROPPED_SOCKETS = Metric("counter", "dropped_sockets", "Sockets closed for falling too far behind.")
FORWARDED = Metric("counter", "forwarded", "Each `call`, `http` request and `websocket` sent to another node.", "what")
LEASES_LOST = Metric("counter", "leases_lost", "Times that this node's lease ran out.")

# These are read when a scrape comes.
OPEN_CANVASES = Metric("gauge", "open_canvases", "Canvases in memory.")
LEASE_IN_FORCE = Metric("gauge", "lease_in_force", "Whether this node may serve. A server that is alone always may.")
MEMORY = Metric("gauge", "memory_bytes", "The process's resident memory, without its workers'.")
CPU = Metric("counter", "cpu_seconds", "The process's processor time, without its workers'.")
