"""Starting a command so that it gets a signal when this process dies, however that happens."""

import ctypes
import os
import sys

_PR_SET_PDEATHSIG = 1


def tethered(command: list[str], signal: int) -> list[str]:
    """Start it from the main thread: the signal comes when the thread that started it ends."""
    return [sys.executable, "-IS", __file__, str(os.getpid()), str(int(signal)), *command]


if __name__ == "__main__":
    if sys.platform == "linux":  # Elsewhere the next start ends what a killed server left behind.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(sys.argv[2]))
    if os.getppid() == int(sys.argv[1]):
        os.execvp(sys.argv[3], sys.argv[3:])
