"""What each client was told about its writes, and the verdict on that. Every write carries a mark of its own."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

MARK = re.compile(r"~[a-z]+\d*\.\d+~")

Outcome = Literal["acknowledged", "held", "unsure", "refused"]
"""`held` is a person's edit that no notice has confirmed. Its client holds it until the server has it (rule P1)."""

_TIMES_STORED = {"acknowledged": {1}, "held": {1}, "unsure": {0, 1}, "refused": {0}}


@dataclass
class Write:
    mark: str
    canvas: str | None
    outcome: Outcome
    element: str | None = None
    revision: int | None = None


@dataclass
class Stored:
    """A canvas at the end."""

    revisions: list[int]
    """Of its events, in the log's order."""
    marked: dict[str, int]
    """The revision that brought each mark of a tool call."""
    content: str


@dataclass
class Ledger:
    writes: dict[str, Write] = field(default_factory=dict)
    latest: dict[str | None, Write] = field(default_factory=dict)
    """The write that was last acknowledged on each canvas."""
    problems: list[str] = field(default_factory=list)
    checks: Counter[str] = field(default_factory=Counter)
    """How many times each check that is made during the run got a verdict."""
    refusals: Counter[str] = field(default_factory=Counter)
    _numbers: Iterator[int] = field(default_factory=count)

    def begin(self, canvas: str | None) -> Write:
        """A tool call's write. It counts as refused until an attempt may have been stored."""
        return self.add(Write(f"~call.{next(self._numbers)}~", canvas, "refused"))

    def add(self, write: Write) -> Write:
        self.writes[write.mark] = write
        return write

    def acknowledge(self, write: Write) -> None:
        write.outcome = "acknowledged"
        self.latest[write.canvas] = write

    def expect(self, check: str, holds: object, otherwise: str) -> None:
        self.checks[check] += 1
        if not holds:
            self.problems.append(f"{check}: {otherwise}")


def broken_promises(writes: list[Write], canvases: dict[str, Stored]) -> Iterator[str]:
    times = Counter(mark for canvas in canvases.values() for mark in MARK.findall(canvas.content))
    revisions = {mark: revision for canvas in canvases.values() for mark, revision in canvas.marked.items()}
    for write in writes:
        if (found := times[write.mark]) not in _TIMES_STORED[write.outcome]:
            yield f"{('lost', 'stored', 'doubled')[min(found, 2)]}: {write}"
        elif write.revision not in (None, revisions.get(write.mark)):
            yield f"at revision {revisions.get(write.mark)}: {write}"
    for name, canvas in canvases.items():
        for expected, revision in enumerate(canvas.revisions, 1):
            if revision != expected:
                yield f"canvas {name} has revision {revision} in place of {expected}"
                break
