"""Rule A4 for writes that store no event, such as those to a brand kit or a library: their first answers."""

import asyncio
import hashlib
from contextlib import suppress
from weakref import WeakValueDictionary

import msgspec
from msgspec import Struct

from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Record, whole
from impasto.eventlog.keyvalue import Bucket
from impasto.eventlog.log import CANVAS_ID, NO_CANVAS, EventLog
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.registry import Tool

_LARGE_BYTES = 20_000


class _Receipt(Struct):
    digest: str
    answer: Record


class Receipts:
    def __init__(self, log: EventLog, *, is_shared: bool) -> None:
        self._log, self._is_shared = log, is_shared
        self._opened: tuple[Bucket, set[str]] | None = None
        """With the tools that have a receipt in it, so that the others' calls cost no look-up on a lone server."""
        self._running: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def run(self, tool: Tool, call: Call, request_id: str) -> Record:
        if not call.body or tool.delegates:
            return await tool.run(call, call.arguments)
        key = _key(call, request_id)
        async with self._running.setdefault(key, asyncio.Lock()):  # A retry can come while the first still runs.
            return await self._run_once(tool, call, key, request_id)

    async def _run_once(self, tool: Tool, call: Call, key: str, request_id: str) -> Record:
        bucket, tools = await self._open()
        if (self._is_shared or tool.name in tools) and (stored := await bucket.get(key)):
            first = msgspec.json.decode(stored, type=_Receipt)
            if first.digest != await _digest(call):
                reason = f"The requestId {quoted(request_id)} was already used with other arguments."
                raise invalid("REQUEST_ID_REUSED", reason, "Use a new requestId for each new call.")
            return first.answer
        answer = await tool.run(call, call.arguments)
        if not call.recorded and "turnId" not in answer:
            receipt = msgspec.json.encode(_Receipt(await _digest(call), answer))
            if len(receipt) < self._log.max_message:
                tools.add(tool.name)
                with suppress(Refusal):  # The work is done, so it must not be reported as refused.
                    await bucket.put(key, receipt)
        return answer

    async def _open(self) -> tuple[Bucket, set[str]]:
        if self._opened is None:
            bucket = await self._log.bucket("receipts")
            tools = {key.partition(".")[0] for key in await bucket.keys()}
            self._opened = self._opened or (bucket, tools)
        return self._opened


def _key(call: Call, request_id: str) -> str:
    canvas = call.named_canvas if CANVAS_ID.fullmatch(call.named_canvas or "") else NO_CANVAS
    return f"{call.tool}.{canvas}.{hashlib.sha256(f'{call.caller.user} {request_id}'.encode()).hexdigest()[:32]}"


async def _digest(call: Call) -> str:
    """Of the arguments as they came, since a tool may replace its own."""

    def work() -> str:
        arguments = whole(msgspec.json.decode(call.body)) | {"canvasId": None}
        return hashlib.sha256(msgspec.json.encode(arguments, order="sorted")).hexdigest()[:32]

    return await compute(len(call.body) > _LARGE_BYTES, work)
