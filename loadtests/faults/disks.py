"""Small disks that can really be filled: a tmpfs each, in a mount namespace that ends with this process."""

import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_IN_NAMESPACE = "IMPASTO_FAULTS_MOUNTS"
_MOUNT = ["mount", "-t", "tmpfs", "-o", "size=512m,mode=700", "tmpfs"]


def enter_namespace() -> None:
    """Start this program again where it may mount, if the machine allows that."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if are_real() or not shutil.which("unshare"):
        return
    if subprocess.run([*unshare, *_MOUNT, "/tmp"], capture_output=True, check=False).returncode == 0:
        os.execvpe("unshare", [*unshare, sys.executable, *sys.orig_argv[1:]], os.environ | {_IN_NAMESPACE: "1"})


def are_real() -> bool:
    return _IN_NAMESPACE in os.environ


def mount(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if are_real():
        subprocess.run([*_MOUNT, folder], check=True)


def unmount(folder: Path) -> None:
    if are_real():
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def full(folder: Path, pids: list[int]) -> Iterator[None]:
    """With no disk of their own, the processes that use the folder are forbidden to write to any file instead."""
    if not are_real():
        _limit_files(pids, 0)
        yield
        _limit_files(pids, resource.RLIM_INFINITY)
        return
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(2**20))
    yield
    ballast.unlink()


def _limit_files(pids: list[int], size: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
