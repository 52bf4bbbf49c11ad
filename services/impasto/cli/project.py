"""A project's folder. Every path is walked one name at a time from its root, and no symbolic link is followed."""

import errno
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.formats.scoped.reading import check_size

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def read(self, path: str) -> bytes:
        """Raises FileNotFoundError for a path that is allowed, and leads nowhere."""
        *folders, name = _names(path)
        with self.folder(folders) as parent, _inside(path):
            # Without O_NONBLOCK, opening a named pipe would wait for ever.
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise invalid("INVALID_SCENE", f"{quoted(path)} is not a file.", "Name an .excalidraw file.")
            check_size(status.st_size, quoted(path))
            with open(descriptor, "rb", closefd=False) as file:
                return file.read()
        finally:
            os.close(descriptor)

    @contextmanager
    def folder(self, names: Sequence[str], *, create: bool = False) -> Iterator[int]:
        """Gives a descriptor, which keeps naming this folder even if someone swaps a link in for it."""
        descriptor = os.open(self.root, _FOLDER)
        try:
            for name in names:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(name, dir_fd=descriptor)
                with _inside("/".join(names)):
                    parent, descriptor = descriptor, os.open(name, _FOLDER, dir_fd=descriptor)
                os.close(parent)
            yield descriptor
        finally:
            os.close(descriptor)


def write(folder: int, name: str, content: bytes) -> None:
    """A new file, on disk when this returns."""
    with os.fdopen(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _names(path: str) -> list[str]:
    names = [name for name in path.split("/") if name not in ("", ".")]
    if path.startswith(("/", "\\")) or path[1:3] in (":/", ":\\"):
        raise _outside(path, "is absolute")
    if ".." in path.replace("\\", "/").split("/"):
        raise _outside(path, "has .. in it")
    if not names or "\0" in path:
        raise _outside(path, "names no file")
    return names


@contextmanager
def _inside(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ELOOP, errno.ENOTDIR):
            raise _outside(path, "goes through a symbolic link, or through something that is no folder") from None
        if error.errno in (errno.ENAMETOOLONG, errno.EACCES, errno.ENXIO):
            raise _outside(path, f"cannot be opened: {os.strerror(error.errno).lower()}") from None
        raise


def _outside(path: str, fault: str) -> Refusal:
    hint = "Give a path inside the project and relative to it, with no .. and no symbolic link."
    return invalid("WORKSPACE_PATH", f"The path {quoted(path, 200)} {fault}.", hint)
