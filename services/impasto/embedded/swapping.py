"""Putting a filled copy of the log in the place of the old one. A kill at any point leaves one of the two whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from impasto.embedded.children import Children
from impasto.embedded.folder import DataFolder
from impasto.embedded.nats_server import start_nats

_NEXT = "nats.next"


@contextmanager
def next_log(folder: DataFolder) -> Iterator[str]:
    """Gives the URL of an empty NATS. If all goes well, what is put there becomes the log at the next start."""
    staging = DataFolder(folder.path / "copying")
    with staging.locked():
        children = Children(staging)
        shutil.rmtree(staging.path / "nats", ignore_errors=True)
        try:
            try:
                yield start_nats(children, durable=False)
            finally:
                children.stop()
            for path in (*(staging.path / "nats").rglob("*"), staging.path / "nats"):
                _sync(path)
            if (folder.path / _NEXT).exists():
                (folder.path / _NEXT).rename(staging.path / "overtaken")
            (staging.path / "nats").rename(folder.path / _NEXT)
            _sync(folder.path)
        finally:
            shutil.rmtree(staging.path, ignore_errors=True)


def has_log(folder: DataFolder) -> bool:
    return any(any((folder.path / name).glob("jetstream/*/streams/*")) for name in ("nats", _NEXT))


def take_next_log(folder: DataFolder) -> bool:
    """Under the folder's lock, with the stores stopped. Gives whether there was one."""
    if not (folder.path / _NEXT).exists():
        return False
    drop_read_models(folder)
    if (folder.path / "nats").exists():
        shutil.rmtree(folder.path / "nats")
    (folder.path / _NEXT).rename(folder.path / "nats")
    _sync(folder.path)
    return True


def drop_read_models(folder: DataFolder) -> None:
    for old in folder.path.glob("postgres-*"):
        (old / "PG_VERSION").unlink(missing_ok=True)  # First, so that what a kill leaves is not taken for a database.
        shutil.rmtree(old)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
