"""A chat, and telling the pages that show it of each change."""

import asyncio
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from impasto.canvas.values import Record

Status = Literal["running", "done", "stopped", "failed"]


class Words(Struct, tag="words"):
    text: str


class Action(Struct, tag="action", omit_defaults=True):
    """A tool call. Its arguments and result are JSON, ending in an ellipsis if they were cut short."""

    tool: str
    arguments: str
    result: str | None = None
    """None while it runs, and if it was stopped."""
    problem: str | None = None
    """The reason of a refusal."""
    code: str | None = None
    milliseconds: float | None = None


class Problem(Struct):
    code: str
    reason: str
    hint: str


class Exchange(Struct, rename="camel"):
    """A person's message and the response to it."""

    text: str
    time: float
    model: str = ""
    parts: list[Words | Action] = []
    status: Status = "running"
    problem: Problem | None = None
    turn_id: str | None = None
    doing: str = ""
    """What is being waited for."""
    is_retry: bool = False
    thread: str | None = None
    """Of the comment that asked, where the reply goes."""


class Chat:
    def __init__(self, key: str, exchanges: list[Exchange]) -> None:
        self.key = key
        self.exchanges = exchanges
        self.task: asyncio.Task[None] | None = None
        """The response under way."""
        self.is_removed = False
        self.watchers: set[Callable[[Record], None]] = set()

    @property
    def id(self) -> str:
        return self.key.rsplit(".", 1)[1]

    @property
    def last(self) -> Exchange:
        return self.exchanges[-1]

    def begin(self, exchange: Exchange, index: int) -> None:
        self.exchanges[index:] = [exchange]
        self._tell(type="exchange", index=index, exchange=exchange)

    def write(self, text: str) -> None:
        parts = self.last.parts
        if parts and isinstance(parts[-1], Words):
            parts[-1].text += text
            self._tell(type="token", text=text)
        elif text.strip():
            self.put(len(parts), Words(text))

    def put(self, index: int, part: Words | Action, **shown: object) -> None:
        """`shown` is for the pages that are open now, and is not kept."""
        self.last.parts[index : index + 1] = [part]
        self._tell(type="part", index=index, part=part, **shown)

    def wait_for(self, doing: str) -> None:
        if doing != self.last.doing:
            self.last.doing = doing
            self._tell(type="doing", doing=doing)

    def changed(self) -> None:
        self._tell(type="exchange", index=len(self.exchanges) - 1, exchange=self.last)

    def _tell(self, **message: object) -> None:
        for watcher in self.watchers:
            watcher(message)
