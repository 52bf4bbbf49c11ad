"""What the rest of the server asks of a cluster. These answers are those of a server that is alone on its log."""

from collections.abc import Awaitable, Callable, Collection
from contextlib import AbstractAsyncContextManager, closing, nullcontext
from typing import TypeVar

import msgspec

from impasto.canvas.refusal import Refusal, failed
from impasto.cluster.channel import Channel

_T = TypeVar("_T")
_ANSWERED, _REFUSED, _MOVED = range(3)

Answerer = Callable[[bytes], Awaitable[bytes]]
Talker = Callable[[Channel], Awaitable[None]]


class Moved(Refusal):
    """The canvas is not this node's. Whoever can forwards the work, so that users seldom see this."""

    def __init__(self, canvas: str, node: str) -> None:
        reason = "The canvas has just moved to another node, and nothing was changed."
        super().__init__("failed", "MOVED", reason, "Try again.", {})
        self.canvas, self.node = canvas, node


def outcome_unknown(cause: str) -> Refusal:
    hint = "Send it again with the same requestId, which is safe, or read the canvas."
    return failed("OUTCOME_UNKNOWN", f"{cause} It may yet be stored.", hint)


def unconfirmed() -> Refusal:
    return outcome_unknown("The node that had this canvas did not confirm the write.")


async def refuse(channel: Channel, refusal: Refusal) -> None:
    if isinstance(refusal, Moved):
        await channel.send(msgspec.json.encode((refusal.canvas, refusal.node)), _MOVED)
    else:
        await channel.send(msgspec.json.encode(refusal.args), _REFUSED)


async def answer_in(channel: Channel) -> bytes:
    """Raises the other node's refusal, if that is what comes."""
    tag, answer = await channel.receive()
    if tag != _ANSWERED:
        raise (Moved if tag == _MOVED else Refusal)(*msgspec.json.decode(answer))
    return answer


async def _nothing() -> None:
    pass


class Cluster:
    is_shared = False
    """Whether other nodes may be working on the same log."""

    def __init__(self) -> None:
        self._answerers: dict[str, Answerer] = {}
        self._talkers: dict[str, Talker] = {}
        self.on_lost: Callable[[], None] = lambda: None
        """Called when this node can no longer be sure of its canvases."""
        self.catch_up: Callable[[], Awaitable[None]] = _nothing
        """Reads what this node would have been told while it could not hear. A renewed lease counts only after it."""

    async def join(self) -> None:
        await self.catch_up()

    async def hand_over(self, finish: Callable[[], Awaitable[None]]) -> None:
        """If there are other nodes, give them the canvases as soon as `finish` has closed them."""

    async def leave(self) -> None:
        """Answer what other nodes have asked, and give up the lease."""

    @property
    def node(self) -> str:
        return "only"

    @property
    def is_in_force(self) -> bool:
        """Whether what this node holds in memory, canvases and tokens, is known to be current."""
        return True

    async def in_force(self) -> None:
        """Wait a while for `is_in_force`, or refuse."""

    async def leased(self) -> None:
        """Likewise for the lease alone, which a node that is handing over still has."""

    def holds(self, canvas: str) -> bool:
        return True

    def check_not_elsewhere(self, canvas: str) -> None:
        """Raise `Moved` if another node is already known to have it."""

    async def claim(self, canvas: str) -> None:
        """Make it this node's, or raise `Moved`."""

    def alone(self, work: str) -> AbstractAsyncContextManager[None]:
        """Claim work that has no canvas for as long as it takes, or raise `Moved` if another node is doing it."""
        return nullcontext()

    async def holder(self, canvas: str) -> str | None:
        return self.node

    async def release_unused(self, in_use: Collection[str]) -> None:
        """Let go of claims that have long been idle."""

    def offer(self, topic: str, answer: Answerer) -> None:
        self._answerers[topic] = answer

    def offer_channel(self, topic: str, talk: Talker) -> None:
        self._talkers[topic] = talk

    async def ask_all(self, topic: str, question: bytes = b"") -> list[bytes]:
        """The answers of all nodes, this one first. One that gives none within a lease's length is left out."""
        return [await self._answerers[topic](question)]

    async def wherever(
        self, here: Callable[[], Awaitable[_T]], there: Callable[[str], Awaitable[_T]], repeatable: Callable[[], bool]
    ) -> _T:
        """Run `here`. If that finds its canvas moved, run `there` with the node that has it.

        `repeatable` is asked when that node may have done the work, and no answer came.
        """
        return await here()

    async def ask(self, node: str, topic: str, question: bytes) -> bytes:
        with closing(self.open(node, topic)) as channel:
            await channel.send(question)
            return await answer_in(channel)

    def open(self, node: str, topic: str) -> Channel:
        raise NotImplementedError("There is no other node.")
