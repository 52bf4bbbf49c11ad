"""Checks of the data folder and of this machine."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from rich.filesize import decimal

from impasto.cli.doctor.findings import Finding
from impasto.cli.local import is_free
from impasto.embedded.folder import DataFolder

_SECRET_FILES = ("connection.json", "agent.json", "run.json", "secret.key", "nats.conf")
_FULL, _NEARLY_FULL = 200e6, 2e9


def check_folder(folder: DataFolder) -> Iterator[Finding]:
    path = folder.path
    nearest = next(place for place in (path, *path.parents) if os.path.exists(place))  # noqa: PTH110 - never raises
    if not nearest.is_dir():
        yield Finding("fault", "folder", f"{nearest} is a file.", "Name a folder with --data.")
    elif not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        advice = "Run Impasto as the folder's owner, or name another with --data."
        yield Finding("fault", "folder", f"This user cannot write to {nearest}.", advice)
    elif nearest != path:
        advice = "`impasto serve` makes it. If your data is elsewhere, name that with --data."
        yield Finding("note", "folder", f"{path} does not exist yet.", advice)
    else:
        yield from _check_permissions(path)
    yield check_room("disk", shutil.disk_usage(nearest).free, "The folder's disk")


def _check_permissions(path: Path) -> Iterator[Finding]:
    entries = [entry for entry in path.iterdir() if not entry.name.startswith(("postgres-", "."))]
    if strangers := sorted(entry.name for entry in entries if not os.access(entry, os.R_OK | os.W_OK)):
        advice = f"A run with sudo leaves such files. Take them back: sudo chown -R $USER {quote(str(path))}"
        yield Finding("fault", "folder", f"This user cannot use {', '.join(strangers)} in {path}.", advice)
        return
    private = (entry for entry in entries if entry.name in (*_SECRET_FILES, "nats"))
    if path.stat().st_mode & 0o011 and (open_to_all := sorted(e.name for e in private if e.stat().st_mode & 0o044)):
        found = f"Other users can read {', '.join(open_to_all)} in {path}."
        yield Finding("fault", "folder", found, f"Close the folder: chmod 700 {quote(str(path))}")
    else:
        yield Finding("ok", "folder", f"{path} is writable, and its secrets are private.")


def check_room(check: str, free: int, place: str) -> Finding:
    found = f"{place} has {decimal(max(0, free))} free."
    if free >= _NEARLY_FULL:
        return Finding("ok", check, found)
    return Finding(
        "fault" if free < _FULL else "warning", check, found, "Make room. Once it is full, writes are refused."
    )


def check_ports(port: int) -> Iterator[Finding]:
    """For a server that is not running."""
    if not is_free(port):
        advice = "End the program that has it, which may be the server of another --data, or choose another --port."
        yield Finding("fault", "ports", f"Port {port} cannot be listened on.", advice)
    elif 0 < port < 65535 and not is_free(port + 1):
        advice = "gRPC will take a free one, and connection.json will name it."
        yield Finding("warning", "ports", f"Port {port + 1}, for gRPC, is taken.", advice)
    else:
        yield Finding("ok", "ports", f"Port {port} and the next are free.")
