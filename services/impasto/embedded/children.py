"""The server's child processes: started, restarted, stopped, and cleared away after a kill."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from impasto.embedded.folder import DataFolder, ProcessId, Run
from impasto.tether import tethered

_STOP_SECONDS = 20
_LOG_BYTES = 4 * 1024 * 1024
_SOCKETS_PREFIX = "impasto-sockets-"


@dataclass
class Child:
    name: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    has_own_log: bool = True
    process: subprocess.Popen[bytes] | None = None

    @property
    def has_exited(self) -> bool:
        return self.process is not None and self.process.poll() is not None


def _stop_signal(name: str) -> signal.Signals:
    """For PostgreSQL, SIGINT is the fast shutdown that does not wait for clients."""
    return signal.SIGTERM if name == "projector" else signal.SIGINT


class Children:
    """Use it only under the folder's lock, and only from the main thread: a child dies with the thread that made it."""

    def __init__(self, folder: DataFolder) -> None:
        self.folder = folder
        self._children: list[Child] = []
        if left_over := folder.run():
            _end_all(left_over)
        # A socket's path is limited to about 100 bytes, which a data folder's may already pass.
        self.sockets = Path(tempfile.mkdtemp(prefix=_SOCKETS_PREFIX, dir="/tmp"))
        self._run = Run(ProcessId.of(os.getpid()), sockets=str(self.sockets))
        folder.write("run.json", self._run)

    def start(self, child: Child) -> None:
        if child not in self._children:
            self._children.append(child)
        log = self.log_of(child.name)
        with (
            log.open("wb" if log.exists() and log.stat().st_size > _LOG_BYTES else "ab")
            if child.has_own_log
            else nullcontext() as output
        ):
            child.process = subprocess.Popen(
                tethered(child.command, _stop_signal(child.name)),
                stdin=subprocess.DEVNULL,
                stdout=output or subprocess.DEVNULL,
                stderr=output,
                env=os.environ | child.environment,
                cwd="/",
                start_new_session=True,  # Ctrl+C reaches the server alone, which then stops its children in order.
            )
        self._run.children[child.name] = ProcessId.of(child.process.pid)
        self.folder.write("run.json", self._run)

    def dismiss(self, prefix: str) -> list[subprocess.Popen[bytes]]:
        """Ask some to stop, for good. Gives their processes."""
        processes = [child.process for child in self._children if child.name.startswith(prefix) and child.process]
        self._children = [child for child in self._children if not child.name.startswith(prefix)]
        for process in processes:
            process.terminate()
        return processes

    def has(self, name: str) -> bool:
        return name in self._run.children

    def log_of(self, name: str) -> Path:
        return self.folder.logs / f"{name}.log"

    def exited(self) -> list[Child]:
        return [child for child in self._children if child.has_exited]

    def note_stores(self, nats: str, postgres: str) -> None:
        self._run.stores = nats, postgres
        self.folder.write("run.json", self._run)

    def mark_ready(self, ready: bool) -> None:
        self._run.ready = ready
        self.folder.write("run.json", self._run)

    def stop(self) -> None:
        _end_all(self._run)
        for child in self._children:
            if child.process is not None:
                child.process.wait()
        (self.folder.path / "run.json").unlink(missing_ok=True)


def _end_all(run: Run) -> None:
    for name, child in reversed(run.children.items()):
        if process := child.find():
            with suppress(psutil.Error):
                process.send_signal(_stop_signal(name))
                process.resume()
    for child in run.children.values():
        if not wait_for_end(child, _STOP_SECONDS) and (process := child.find()):
            process.kill()
            wait_for_end(child, _STOP_SECONDS)
    if run.sockets and Path(run.sockets).name.startswith(_SOCKETS_PREFIX):
        shutil.rmtree(run.sockets, ignore_errors=True)


def wait_for_end(process: ProcessId, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while process.find() and time.monotonic() < deadline:
        time.sleep(0.01)
    return process.find() is None
