"""Grouping writes into one turn."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar, Token
from typing import Any, Self

from impasto.client.answers import Answer, Refused
from impasto.client.wires import Lock

Send = Callable[[dict[str, Any]], Awaitable[Answer]]

_open: ContextVar[tuple["Turn", ...]] = ContextVar("turns", default=())


class Turn:
    """Writes made inside `with` are one turn, which one undo takes back. An exception leaves them in place.

    It holds in the thread or task that entered it, and in tasks started from there.
    """

    def __init__(self, owner: object, canvas: str | None, label: str | None, lock: Lock) -> None:
        self.label = label
        self.id: str | None = None
        """For undo_turn. None until something is written. After writes to several canvases, it is the last one's."""
        self._owner, self._canvas, self._lock = owner, canvas, lock
        self._ids: dict[tuple[str | None, ...], str] = {}
        self._entered: list[Token[tuple[Turn, ...]]] = []

    def __enter__(self) -> Self:
        self._entered.append(_open.set((self, *_open.get())))
        return self

    def __exit__(self, *_: object) -> None:
        _open.reset(self._entered.pop())

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, *_: object) -> None:
        self.__exit__()

    @staticmethod
    def around(owner: object, canvas: str | None) -> "Turn | None":
        return next((turn for turn in _open.get() if turn._owner is owner and turn._canvas in (None, canvas)), None)

    async def write(self, canvas: str | None, arguments: dict[str, Any], send: Send) -> Answer:
        # A turn is of one canvas, which some tools pick by user and session.
        place = canvas, arguments.get("user_id"), arguments.get("session_id")
        if place not in self._ids:
            async with self._lock():  # Writes that start together must not each open a turn.
                if place not in self._ids:
                    return await self._begin(place, arguments, send)
        try:
            return await send(arguments | {"turnId": self._ids[place]})
        except Refused as refusal:
            # The tool makes another canvas, or someone has undone the turn meanwhile.
            if refusal.code not in ("UNKNOWN_TURN", "TURN_CLOSED", "FOREIGN_TURN"):
                raise
        return await self._begin(place, arguments, send)

    async def _begin(self, place: tuple[str | None, ...], arguments: dict[str, Any], send: Send) -> Answer:
        answer = Answer()
        try:
            answer = await send(({"turnLabel": self.label} if self.label else {}) | arguments)
            return answer
        except Refused as refusal:
            answer = refusal.answer  # A proposal opens a turn too.
            raise
        finally:
            if "turnId" in answer and place[0] in (None, answer.get("canvasId", place[0])):
                self.id = turn = self._ids[place] = answer["turnId"]
                if "session_id" in answer:  # Later writes may name the same canvas in another way.
                    for user in (None, answer["user_id"]):
                        self._ids.setdefault((place[0], user, answer["session_id"]), turn)
                    self._ids.setdefault((answer["canvasId"], None, None), turn)
