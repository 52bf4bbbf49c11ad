"""The server's end of a model process.

The provider libraries take seconds to load and as much memory as the server, so they run in a process that starts
when a model is first wanted and ends when idle. Each API has its own, so that loading one holds up no other's stream.
"""

import asyncio
import contextvars
import itertools
import os
import socket
import sys
from collections.abc import Callable

from impasto.models.presets import Api
from impasto.models.wire import (
    ANSWERS,
    Answer,
    Ask,
    Browse,
    Cancel,
    Doing,
    Fault,
    Listing,
    Reply,
    Token,
    frame,
    read_frame,
)

Progress = Callable[[Token | Doing], None]

_IDLE_SECONDS = 300
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "PYTHONPATH", "SSL_CERT_FILE", "SSL_CERT_DIR")
"""The libraries read keys, headers and addresses from other variables, and would send them to any base URL."""
_CRASHED = Fault("WORKER_FAILED", "The process that talks to the provider stopped.", "Retry.")


class Relay:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._numbers = itertools.count()
        self._jobs: dict[int, asyncio.Queue[Answer]] = {}
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._running: asyncio.Task[None] | None = None
        self._idle: asyncio.TimerHandle | None = None

    def start(self) -> None:
        if self._running is None:
            self._outbox = asyncio.Queue()
            self._running = asyncio.create_task(self._run(self._outbox), context=contextvars.Context())
        self._watch_idleness()

    async def ask(self, question: Ask | Browse, progress: Progress | None = None) -> Reply | Listing:
        job, answers = next(self._numbers), asyncio.Queue[Answer]()
        self._jobs[job] = answers
        self.start()
        self._outbox.put_nowait(frame(job, question))
        try:
            while isinstance(answer := await answers.get(), Token | Doing):
                if progress is not None:
                    progress(answer)
        except BaseException:
            self._outbox.put_nowait(frame(job, Cancel()))  # The provider then stops writing, and charging.
            raise
        finally:
            del self._jobs[job]
            self._watch_idleness()
        if isinstance(answer, Fault):
            raise answer.refusal()
        return answer

    def stop(self) -> asyncio.Task[None] | None:
        running, self._running = self._running, None
        if running is not None:
            running.cancel()
        for answers in self._jobs.values():
            answers.put_nowait(_CRASHED)
        return running

    def _watch_idleness(self) -> None:
        if self._idle is not None:
            self._idle.cancel()
        self._idle = None if self._jobs else asyncio.get_running_loop().call_later(_IDLE_SECONDS, self.stop)

    async def _run(self, outbox: asyncio.Queue[bytes]) -> None:
        ours, theirs = socket.socketpair()
        reader, writer = await asyncio.open_connection(sock=ours)

        async def send() -> None:
            while True:
                writer.write(await outbox.get())

        sending, process = asyncio.create_task(send()), None
        try:
            with theirs:
                process = await _spawn(self._api, theirs)
            while (body := await read_frame(reader)) is not None:
                job, answer = ANSWERS.decode(body)
                if job in self._jobs:
                    self._jobs[job].put_nowait(answer)
        finally:
            if self._running is asyncio.current_task():
                self._running = None
                self.stop()
            sending.cancel()
            writer.close()
            if process is not None and process.returncode is None:
                process.kill()
                await process.wait()


async def _spawn(api: Api, line: socket.socket) -> asyncio.subprocess.Process:
    kept = {name: value for name, value in os.environ.items() if name in _INHERITED or name.lower().endswith("_proxy")}
    quiet = asyncio.subprocess.DEVNULL  # Nothing that a library prints, such as a header, may reach the log.
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "impasto.models.process", api),
        stdin=line.fileno(),
        stdout=quiet,
        stderr=quiet,
        env=kept | {"PYDANTIC_AI_NO_VERSION_CHECK": "1"},
        start_new_session=True,
    )
