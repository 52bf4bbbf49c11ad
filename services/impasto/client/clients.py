"""The blocking client and the asynchronous one."""

from collections.abc import AsyncIterator, Coroutine, Iterator
from pathlib import Path
from typing import Any, Self

from impasto.client.answers import Answer
from impasto.client.finding import find_server
from impasto.client.handles import CanvasHandle, ServerHandle
from impasto.client.wires import AsyncWire, BlockingWire, finish

Pending = Coroutine[Any, Any, Answer]


class Canvas(CanvasHandle[Answer]):
    """Every tool, aimed at one canvas. In a notebook it shows as a picture."""

    def _finish(self, work: Pending) -> Answer:
        return finish(work)

    def events(self, since: int | None = None, *, quiet_seconds: float | None = None) -> Iterator[Answer]:
        """Each change after a revision, by default the present one, and each decision on a proposal.

        It waits for more, through short outages, and ends only after `quiet_seconds` with none.
        """
        events = self._events(self.read_canvas(ids=[])["revision"] if since is None else since, quiet_seconds)

        async def following() -> Answer | None:
            return await anext(events, None)

        return iter(lambda: finish(following()), None)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return self.get_canvas_snapshot()._repr_mimebundle_()


class AsyncCanvas(CanvasHandle[Pending]):
    """Every tool, aimed at one canvas."""

    def _finish(self, work: Pending) -> Pending:
        return work

    def events(self, since: int | None = None, *, quiet_seconds: float | None = None) -> AsyncIterator[Answer]:
        """As `Canvas.events`. With no `since`, it starts from when it is first awaited."""
        return self._events(since, quiet_seconds)


class Client(ServerHandle[Answer]):
    """Every tool of a server. Threads may share it.

    With no `url` it takes IMPASTO_URL, or else the server of a data folder. With no `token` it takes IMPASTO_TOKEN, or
    else that folder's supervised agent token. `agent_id` tells apart agents that share a token. A call that gets no
    answer is tried again for `retry_seconds`.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        data: str | Path | None = None,
        agent_id: str | None = None,
        retry_seconds: float = 30,
    ) -> None:
        super().__init__(BlockingWire(*find_server(url, token, data), retry_seconds), agent_id, None)

    def _finish(self, work: Pending) -> Answer:
        return finish(work)

    def canvas(self, canvas: str | Answer) -> Canvas:
        """By its id, or from the answer of the tool that made it."""
        return Canvas(self._wire, self._agent_id, canvas)

    def close(self) -> None:
        finish(self._wire.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(ServerHandle[Pending]):
    """As `Client`, with calls to await."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        data: str | Path | None = None,
        agent_id: str | None = None,
        retry_seconds: float = 30,
    ) -> None:
        super().__init__(AsyncWire(*find_server(url, token, data), retry_seconds), agent_id, None)

    def _finish(self, work: Pending) -> Pending:
        return work

    def canvas(self, canvas: str | Answer) -> AsyncCanvas:
        """By its id, or from the answer of the tool that made it."""
        return AsyncCanvas(self._wire, self._agent_id, canvas)

    async def close(self) -> None:
        await self._wire.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
