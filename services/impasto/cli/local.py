"""Reaching the server of a data folder, and starting it when there is none."""

import fcntl
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from impasto.canvas.refusal import Refusal, blocked, failed, invalid
from impasto.client import finding
from impasto.client.answers import Refused
from impasto.client.api import Api, Envelope
from impasto.embedded.children import wait_for_end
from impasto.embedded.folder import ConnectionInfo, DataFolder

DEFAULT_PORT = 7824
_OWN_NATS_MARK = "own-nats"
_START_SECONDS = 600


def checked(envelope: Envelope) -> Envelope:
    if not envelope["ok"]:
        raise Refusal(envelope["kind"], envelope["code"], envelope["reason"], envelope["hint"], {})
    return envelope


def ensure_server(folder: DataFolder) -> ConnectionInfo:
    if info := folder.running():
        return info
    folder.create()
    # Several MCP clients often start at once. One starts the server, and the others wait here.
    with _starting(folder):
        while (run := folder.run()) and run.server.find() and not run.ready:
            time.sleep(0.05)
        return folder.running() or _start_in_background(folder)


def owner_api(folder: DataFolder) -> Api:
    info = ensure_server(folder)
    return Api(info.url, info.token)


@contextmanager
def served(folder: DataFolder) -> Iterator[Api]:
    """For a folder that has data. A server that is started for this is stopped again."""
    check_has_data(folder)
    was_running, api = folder.running() is not None, owner_api(folder)
    try:
        yield api
    finally:
        if not was_running:
            stop_server(folder)


@contextmanager
def _starting(folder: DataFolder) -> Iterator[None]:
    with (folder.path / "start.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def note_log(folder: DataFolder, *, is_private: bool) -> None:
    if is_private:
        (folder.path / _OWN_NATS_MARK).unlink(missing_ok=True)
    else:
        (folder.path / _OWN_NATS_MARK).touch()


def check_log_is_private(folder: DataFolder) -> None:
    """In the place of the user's own NATS, a private one would take writes that the real log never gets."""
    if (folder.path / _OWN_NATS_MARK).exists():
        reason = f"The server of {folder.path} is not running, and its log is in a NATS of your own."
        raise failed("NO_SERVER", reason, "Start it with `impasto serve`, or set IMPASTO_NATS and IMPASTO_POSTGRES.")


def _start_in_background(folder: DataFolder) -> ConnectionInfo:
    if not os.environ.get("IMPASTO_NATS"):
        check_log_is_private(folder)
    print("Starting Impasto in the background. `impasto stop` ends it.", file=sys.stderr)
    log = folder.logs / "server.log"
    command = [
        sys.executable,
        "-P",
        "-m",
        "impasto",
        "serve",
        "--data",
        str(folder.path),
        "--port",
        str(_free_port(folder)),
        "--no-link",
    ]
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd="/", start_new_session=True
        )
    deadline = time.monotonic() + _START_SECONDS
    while (info := folder.running()) is None:
        if server.poll() is not None or time.monotonic() > deadline:
            raise failed(
                "NOT_STARTED", f"The server did not start:\n{log.read_text(errors='replace')[-1500:]}", f"See {log}."
            )
        time.sleep(0.02)
    return info


def _free_port(folder: DataFolder) -> int:
    """The port of the last run if it is free, so that open tabs and shared links keep working."""
    last = folder.connection()
    port = (urlsplit(last.url).port if last else None) or DEFAULT_PORT
    return port if is_free(port) else 0


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def stop_server(folder: DataFolder) -> bool:
    """Gives whether one was running."""
    run = folder.run()
    if run is None or (process := run.server.find()) is None:
        return False
    process.terminate()
    if not wait_for_end(run.server, 60):
        raise failed(
            "NOT_STOPPED", f"The server, process {run.server.pid}, has not stopped.", "Killing it loses nothing."
        )
    return True


def restart_server(folder: DataFolder) -> None:
    """Have the running server start again in its own process, on its own port, and wait for that."""
    # With this lock, no other command takes the gap for a stopped server and starts its own.
    with _starting(folder):
        first, asked = folder.run(), False
        while first is not None and (process := first.server.find()):
            if (run := folder.run()) and run.ready:
                if run.sockets != first.sockets:
                    return
                if not asked:
                    process.send_signal(signal.SIGUSR1)
                    asked = True
            time.sleep(0.02)
    raise failed("NOT_STARTED", "The server did not start again.", "Start it with `impasto serve`. Nothing is lost.")


def check_has_data(folder: DataFolder) -> None:
    """For commands that would otherwise start an empty server in a mistyped folder."""
    if folder.connection() is None and not (folder.path / "nats").exists():
        raise no_data(folder)


def no_data(folder: DataFolder) -> Refusal:
    return invalid("NO_DATA_FOLDER", f"{folder.path} has no Impasto data.", "Name the folder with --data.")


@contextmanager
def new_file(path: Path, *, overwrite: bool) -> Iterator[IO[bytes]]:
    """It gets its name only once it is whole and on disk. Only this user can read it."""
    if path.exists() and not overwrite:
        raise blocked("EXISTS", f"{path} exists already.", "Choose another name, or pass --overwrite.")
    if not path.parent.is_dir():
        raise invalid("NOT_FOUND", f"There is no folder {path.parent}.", "Make it, or choose another.")
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name[:100]}-", delete=False) as file:
        try:
            yield file
            file.flush()
            os.fsync(file.fileno())
            Path(file.name).replace(path)
        finally:
            Path(file.name).unlink(missing_ok=True)


def new_agent_token(info: ConnectionInfo, name: str) -> str:
    with _as_refusal():
        return finding.new_agent_token(Api(info.url, info.token), name)


def default_agent_token(folder: DataFolder, info: ConnectionInfo) -> str:
    with _as_refusal():
        return finding.default_agent_token(folder.path, Api(info.url, info.token))


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except Refused as refused:
        checked(refused.answer)
