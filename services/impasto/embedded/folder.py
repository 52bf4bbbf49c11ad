"""The data folder: its files, its lock, and the record of the processes that use it."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import psutil
from msgspec import Struct

from impasto.canvas.refusal import blocked, failed

_T = TypeVar("_T")


class ConnectionInfo(Struct):
    url: str
    grpc: str
    token: str


class ProcessId(Struct, array_like=True):
    """A process id with its start time, because ids are reused."""

    pid: int
    started: float

    @classmethod
    def of(cls, pid: int) -> "ProcessId":
        return cls(pid, _age_mark(psutil.Process(pid)))

    def find(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if abs(_age_mark(process) - self.started) < 0.05 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None


def _age_mark(process: psutil.Process) -> float:
    """Seconds from boot to its start. Unlike the time of day, this does not move when the clock is set."""
    return process.create_time() - psutil.boot_time()


class Run(Struct):
    server: ProcessId
    children: dict[str, ProcessId] = {}
    sockets: str | None = None
    ready: bool = False
    stores: tuple[str, str] | None = None
    """The URLs of NATS and PostgreSQL, for the commands that read them beside the server."""


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        self.logs = self.path / "logs"

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.logs.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise failed(
                "NO_DATA_FOLDER", f"The data folder cannot be made: {error}.", "Choose another with --data."
            ) from None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The kernel releases the lock however the process ends, so it is never stale."""
        self.create()
        with (self.path / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                reason = f"Another Impasto server is already using {self.path}."
                raise blocked(
                    "ALREADY_RUNNING", reason, "Use that one, end it with `impasto stop`, or choose another --data."
                ) from None
            yield

    def read(self, name: str, shape: type[_T]) -> _T | None:
        try:
            return msgspec.json.decode((self.path / name).read_bytes(), type=shape)
        except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
            return None

    def write(self, name: str, value: Any) -> None:
        """Readable by this user alone, and never seen half written."""
        descriptor, temporary = tempfile.mkstemp(dir=self.path, prefix=".new-")
        with os.fdopen(descriptor, "wb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
        Path(temporary).replace(self.path / name)

    def connection(self) -> ConnectionInfo | None:
        return self.read("connection.json", ConnectionInfo)

    def run(self) -> Run | None:
        return self.read("run.json", Run)

    def running(self) -> ConnectionInfo | None:
        """How to reach the server of this folder, if one is up and ready."""
        run = self.run()
        return self.connection() if run and run.ready and run.server.find() else None
