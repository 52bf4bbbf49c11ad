"""Worker processes for slow or fragile work. A crash or a runaway there fails one call and delays no edit."""

import asyncio
import os
import pickle
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from impasto.canvas.refusal import Refusal, failed

_IDLE_SECONDS = 30
_WORK_SECONDS = 120


class Workers:
    """Processes start on demand and end when idle, so their memory is held only while it is in use."""

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(min(4, os.cpu_count() or 1))
        self._idle: dict[asyncio.subprocess.Process, asyncio.TimerHandle] = {}

    async def run(self, function: str, *arguments: Any) -> Any:
        """Call `module:name`. It is named, not passed, so that the server need not import it."""
        question = await asyncio.to_thread(pickle.dumps, (function, arguments))
        async with self._slots:
            process = await self._take()
            try:
                answer = await asyncio.wait_for(_exchange(process, question), _WORK_SECONDS)
            except BaseException as error:
                _end(process)
                if isinstance(error, TimeoutError):
                    raise failed("TOO_SLOW", f"The work took over {_WORK_SECONDS} seconds.", "Ask for less.") from None
                if isinstance(error, asyncio.IncompleteReadError | ConnectionError):
                    raise failed("WORKER_FAILED", "The worker process crashed.", "The server's log has why.") from None
                raise
            self._idle[process] = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._retire, process)
        result = await asyncio.to_thread(pickle.loads, answer)
        if isinstance(result, Refusal):
            raise result
        return result

    async def close(self) -> None:
        for process in list(self._idle):
            self._retire(process)
            await process.wait()

    async def _take(self) -> asyncio.subprocess.Process:
        while self._idle:
            process, timer = self._idle.popitem()
            timer.cancel()
            if process.returncode is None:
                return process
        pipe = asyncio.subprocess.PIPE
        command = [sys.executable, "-P", "-m", __name__]
        return await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, start_new_session=True)

    def _retire(self, process: asyncio.subprocess.Process) -> None:
        self._idle.pop(process).cancel()
        _end(process)


def _end(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()


async def _exchange(process: asyncio.subprocess.Process, question: bytes) -> bytes:
    assert process.stdin is not None
    assert process.stdout is not None
    process.stdin.write(question)
    await process.stdin.drain()
    return await process.stdout.readexactly(int.from_bytes(await process.stdout.readexactly(8)))


def _serve() -> None:
    os.nice(5)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not corrupt the answers.
    questions = os.fdopen(0, "rb")
    while questions.peek(1):
        function, arguments = pickle.load(questions)
        module, name = function.split(":")
        try:
            result = getattr(import_module(module), name)(*arguments)
        except Refusal as refusal:
            result = refusal
        answer = pickle.dumps(result)
        answers.write(len(answer).to_bytes(8) + answer)
        answers.flush()


if __name__ == "__main__":
    _serve()
