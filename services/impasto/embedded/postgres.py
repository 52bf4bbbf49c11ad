"""The private PostgreSQL server, reachable only through a socket in a folder of this user's."""

import os
import pwd
import shutil
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil

from impasto.canvas.refusal import failed
from impasto.embedded.children import Child, Children
from impasto.embedded.postgres_install import MAJOR_VERSION, installed_programs

_SETTINGS = {
    "listen_addresses": "",
    "port": "5432",
    "max_connections": "300",  # Each worker may hold eight.
    "shared_buffers": "64MB",
    "dynamic_shared_memory_type": "mmap",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    # Indexing freshly loaded rows logs each of their pages whole, which is most of what a rebuild writes.
    "wal_compression": "lz4",
    "wal_init_zero": "off",
    "wal_buffers": "16MB",
    "io_method": "sync",
}


def start_postgres(children: Children, more_options: Sequence[str] = (), password: str = "") -> str:
    """Gives its URL. It may not be listening yet. If `more_options` open a TCP port, that takes `password`."""
    programs = installed_programs()
    data = children.folder.path / f"postgres-{MAJOR_VERSION}"
    as_user, owner = _unprivileged()
    if owner is not None:
        os.chown(children.sockets, *owner)
    if data.exists() and (
        not (data / "PG_VERSION").exists() or data.stat().st_uid != (owner[0] if owner else os.geteuid())
    ):
        shutil.rmtree(data)  # It holds only what the log can give again.
    if not data.exists():
        _initialise([*as_user, str(programs / "initdb")], data, owner, password)
    _clear_stale_lock(data)
    settings = _SETTINGS | {"unix_socket_directories": str(children.sockets)}
    options = [f"--{name}={value}" for name, value in settings.items()] + [*more_options]
    # Like the projector, it yields to live edits.
    children.start(
        Child(
            "postgres",
            ["nice", "-n", "5", *as_user, str(programs / "postgres"), "-D", str(data), *options],
            {"LC_ALL": "C"},
        )
    )
    return f"postgresql://impasto@/postgres?host={quote(str(children.sockets))}&port=5432"


def _unprivileged() -> tuple[list[str], tuple[int, int] | None]:
    """PostgreSQL refuses to run as root. Gives a command prefix that gets round that, and who must own its files."""
    if os.geteuid() != 0:
        return [], None
    if _works(in_namespace := ["unshare", "--user"]):
        return in_namespace, None
    # Containers often forbid user namespaces. `nobody` then keeps one capability, to pass through folders such as
    # /root, so that no folder's permissions have to be loosened.
    nobody = pwd.getpwnam("nobody")
    as_nobody = [
        *("setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups", "--pdeathsig=keep"),
        *("--securebits=+no_setuid_fixup", "--inh-caps=+dac_override", "--ambient-caps=+dac_override"),
    ]
    if _works(as_nobody):
        return as_nobody, (nobody.pw_uid, nobody.pw_gid)
    reason = "PostgreSQL does not run as root, and neither unshare nor setpriv works here."
    raise failed("NO_POSTGRES", reason, "Run Impasto as another user, or pass --postgres URL.")


def _works(prefix: list[str]) -> bool:
    return (
        bool(shutil.which(prefix[0]))
        and subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode == 0
    )


def _initialise(initdb: list[str], data: Path, owner: tuple[int, int] | None, password: str) -> None:
    """In a folder of another name, so that a kill halfway leaves nothing that looks finished."""
    unfinished = data.with_name(f"{data.name}.new")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(mode=0o700)
    if owner is not None:
        os.chown(unfinished, *owner)
    options = ["--username=impasto", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-instructions"]
    if password:
        options += ["--auth-host=scram-sha-256", "--pwprompt"]
    done = subprocess.run(
        [*initdb, "-D", str(unfinished), *options],
        input=f"{password}\n" * 2,
        start_new_session=bool(password),  # With no terminal, it reads the password from its input.
        capture_output=True,
        text=True,
        cwd="/",
        check=False,
    )
    if done.returncode:
        raise failed(
            "NO_POSTGRES",
            f"initdb failed: {done.stderr.strip()}",
            "To use a PostgreSQL of your own, pass --postgres URL.",
        )
    unfinished.rename(data)


def _clear_stale_lock(data: Path) -> None:
    """After a kill the lock file's process id may be a zombie's or a stranger's, and PostgreSQL would respect it."""
    lock = data / "postmaster.pid"
    deadline = time.monotonic() + 10
    while lock.exists() and time.monotonic() < deadline:
        if not any(
            _works_in(process, data) for process in psutil.process_iter(["name"]) if process.info["name"] == "postgres"
        ):
            lock.unlink(missing_ok=True)
        else:
            time.sleep(0.02)


def _works_in(process: psutil.Process, data: Path) -> bool:
    with suppress(psutil.Error):
        return process.cwd() == str(data)
    return False
