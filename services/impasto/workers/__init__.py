"""Worker processes for slow or fragile work. A crash or a runaway there fails one call and delays no edit."""

import asyncio
import io
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

import psutil

from impasto.canvas.refusal import Refusal, failed

SECONDS = 60
MEMORY = 2 * 2**30

_QUICK_JOBS = max(2, min(4, os.cpu_count() or 1))
_PROCESSES = 8
_QUICK_SECONDS = 1
_WAITING = 256
_SMALL_BYTES = 60_000
"""Up to this, pickling takes less time than the trip to a thread and back."""
_READ_AHEAD = 2**22
_WATCH_SECONDS = 0.05
_REVIEW_SECONDS, _WARM_SECONDS = 3, 900
_IDLE_MEMORY = 290_000_000
"""For all of the server's Python processes together."""

_Process = asyncio.subprocess.Process
Progress = Callable[[int], None]


class Workers:
    """Processes start on demand. One stays warm while there is memory to spare, and the others end when idle."""

    def __init__(self) -> None:
        self._quick, self._processes = asyncio.Semaphore(_QUICK_JOBS), asyncio.Semaphore(_PROCESSES)
        self._background = asyncio.Lock()
        self._calls = 0
        self._idle: dict[_Process, asyncio.TimerHandle] = {}
        self._running: set[_Process] = set()

    async def run(
        self,
        function: str,
        *arguments: Any,
        seconds: float = SECONDS,
        memory: int = MEMORY,
        background: bool = False,
        progress: Progress | None = None,
    ) -> Any:
        """Call `module:name`. It is named, not passed, so that the server need not import it.

        Background jobs run one at a time, and take no turn from the others. With `progress`, the function gets a
        keyword argument of that name, and each count that it passes to that arrives here.
        """
        if self._calls >= _WAITING:
            raise failed("BUSY", f"{_WAITING} pictures, layouts and imports are waiting.", "Try again shortly.")
        self._calls += 1
        try:
            async with AsyncExitStack() as turn:
                await turn.enter_async_context(self._background if background else self._quick)
                async with self._processes:
                    job = function, arguments, progress is not None
                    question = _pack_if_small(job) or await asyncio.to_thread(_pack, job)
                    answer = await self._ask(question, seconds, memory, None if background else turn, progress)
        finally:
            self._calls -= 1
        is_small = len(answer) <= _SMALL_BYTES
        result = pickle.loads(answer) if is_small else await asyncio.to_thread(pickle.load, _Yielding(answer))
        if isinstance(result, Refusal):
            raise result
        return result

    async def close(self) -> None:
        for process in [*self._idle, *self._running]:
            self._end(process)
            await process.wait()

    async def _ask(
        self, question: bytes, seconds: float, memory: int, turn: AsyncExitStack | None, progress: Progress | None
    ) -> bytes:
        process, clock = await self._take(), asyncio.get_running_loop().time
        self._running.add(process)
        started, exchange = clock(), asyncio.create_task(_exchange(process, question, progress))
        try:
            while not (await asyncio.wait([exchange], timeout=_WATCH_SECONDS))[0]:
                if clock() > started + seconds:
                    raise failed("TOO_SLOW", f"The work took over {seconds:g} seconds.", "Ask for less.")
                if _resident(process) > memory:
                    raise failed("OUT_OF_MEMORY", f"The work needed over {memory / 2**20:.0f} MiB.", "Ask for less.")
                if turn is not None and clock() > started + _QUICK_SECONDS:
                    await turn.aclose()  # A slow job goes on, but the queue no longer waits for it.
            if (answer := exchange.result()) is None:
                raise failed("WORKER_FAILED", "The worker process crashed.", "The server's log has why.")
        except BaseException:
            exchange.cancel()
            self._end(process)
            raise
        self._running.discard(process)
        self._rest(process, _WARM_SECONDS)
        return answer

    async def _take(self) -> _Process:
        while self._idle:
            process, timer = self._idle.popitem()
            timer.cancel()
            if process.returncode is None:
                return process
        pipe = asyncio.subprocess.PIPE
        command = [sys.executable, "-P", str(Path(__file__).with_name("process.py")), str(os.getpid()), str(2 * MEMORY)]
        return await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, limit=_READ_AHEAD, start_new_session=True
        )

    def _rest(self, process: _Process, seconds: float) -> None:
        def review() -> None:
            if seconds > 0 and len(self._idle) == 1 and _is_affordable(process):
                self._rest(process, seconds - _REVIEW_SECONDS)
            else:
                self._end(process)

        self._idle[process] = asyncio.get_running_loop().call_later(_REVIEW_SECONDS, review)

    def _end(self, process: _Process) -> None:
        """With any program that it started."""
        self._running.discard(process)
        if timer := self._idle.pop(process, None):
            timer.cancel()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def _resident(process: _Process) -> int:
    try:
        return psutil.Process(process.pid).memory_info().rss
    except psutil.Error:
        return 0


def _is_affordable(process: _Process) -> bool:
    """Where large canvases take many times its memory, ending it would save little and slow each next picture."""
    total = _python_memory()
    return total < _IDLE_MEMORY or _resident(process) < total / 7


def _python_memory() -> int:
    server, total = psutil.Process(), 0
    for process in (server, *server.children()):
        with suppress(psutil.Error):
            total += process.memory_info().rss if process.exe() == server.exe() else 0
    return total


async def _exchange(process: _Process, question: bytes, progress: Progress | None) -> bytes | None:
    assert process.stdin is not None
    assert process.stdout is not None
    try:
        process.stdin.write(question)
        await process.stdin.drain()
        # An answer follows its length. A negative length is a count of progress.
        while (length := int.from_bytes(await process.stdout.readexactly(8), signed=True)) < 0:
            if progress is not None:
                progress(~length)
        return await process.stdout.readexactly(length)
    except (asyncio.IncompleteReadError, ConnectionError):
        return None


class _Yielding(io.BytesIO):
    """pickle holds the GIL until it calls Python code. With this file it does so every 64 KiB."""

    def write(self, data: Any) -> int:
        return super().write(data)

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size)


class _Small(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + len(data) > _SMALL_BYTES:
            raise OverflowError
        return super().write(data)


def _pack_if_small(value: object) -> bytes | None:
    """pickle writes every 64 KiB, so this gives up soon."""
    with suppress(OverflowError):
        pickle.dump(value, file := _Small())
        return file.getvalue()
    return None


def _pack(value: object) -> bytes:
    pickle.dump(value, file := _Yielding())
    return file.getvalue()
