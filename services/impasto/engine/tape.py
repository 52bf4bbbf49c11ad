"""What a tool got from outside its canvas. It is stored with the call's event, so that a rerun can feed it back.

A write wraps each such thing that decides its command: a fetch, a model's answer, a view, a key-value entry.

    template = await recorded("template", lambda: load_template(name), Template)

Ids and times from `engine.world` and the revisions that the tool read are noted without its asking. A canvas's own
blobs and the work of workers need no noting, because a rerun has both. Never record a secret or a file's bytes:
store the file as a blob inside the wrapped function, and give its hash.
"""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any, TypeVar

import msgspec

_T = TypeVar("_T")
KEY = "tape"
"""Where an event's `outside` holds it."""


class UnrepeatableError(BaseException):
    """A rerun needs something that was not recorded. It is no Exception, so that no tool swallows it."""


class Tape:
    def __init__(self, played: dict[str, list[Any]] | None = None) -> None:
        self.plays = played is not None
        self.entries = {name: list(values) for name, values in played.items()} if played else {}

    def note(self, name: str, value: Any) -> None:
        self.entries.setdefault(name, []).append(msgspec.json.decode(msgspec.json.encode(value)))

    def take(self, name: str, shape: Any = Any) -> Any:
        if not self.entries.get(name):
            raise UnrepeatableError(f"it needs {name!r} from outside the canvas, which was not recorded")
        return msgspec.convert(self.entries[name].pop(0), shape)

    def so_far(self) -> dict[str, list[Any]]:
        return {name: list(values) for name, values in self.entries.items()}


_running: ContextVar[list[Tape] | None] = ContextVar("tape", default=None)


class running:  # noqa: N801 - it is used as a function, like contextlib.suppress
    """A task that the tool starts inherits the holder, which is emptied when the call ends."""

    def __init__(self, tape: Tape) -> None:
        self._holder = [tape]

    def __enter__(self) -> None:
        self._token = _running.set(self._holder)

    def __exit__(self, *_: object) -> None:
        self._holder.clear()
        _running.reset(self._token)


def current() -> Tape | None:
    holder = _running.get()
    return holder[0] if holder else None


async def recorded(name: str, get: Callable[[], Awaitable[_T]], shape: Any = Any) -> _T:
    """What `get` gives or, in a rerun, what it gave. `shape` is its type, unless that is plain JSON."""
    tape = current()
    if tape is not None and tape.plays:
        played: _T = tape.take(name, shape)
        return played
    # A rerun skips `get`, so what that takes from the tape itself would put the later entries out of step.
    with running(Tape()):
        value = await get()
    if tape is not None:
        tape.note(name, value)
    return value


def recorded_now(name: str, get: Callable[[], _T], shape: Any = Any) -> _T:
    """`recorded`, for something that needs no waiting."""
    tape = current()
    if tape is not None and tape.plays:
        played: _T = tape.take(name, shape)
        return played
    value = get()
    if tape is not None:
        tape.note(name, value)
    return value
