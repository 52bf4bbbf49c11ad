"""What a worker process runs, as a script, so that it loads no more than its jobs need.

Usage: process.py SERVER_PID MEMORY_LIMIT
"""

import ctypes
import gc
import os
import pickle
import resource
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pkgutil import resolve_name

from impasto.canvas.refusal import Refusal

_PR_SET_PDEATHSIG = 1


def _die_with(server: int) -> None:
    """End this process, and any program that a job started, once the server has gone."""

    def watch() -> None:
        while os.getppid() == server:
            time.sleep(0.25)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":
        # Native code may never let that thread run. So the server's death also sends SIGHUP, whose number is 1,
        # and its handler is C's alarm(), which ends the process that many seconds later.
        libc = ctypes.CDLL(None)
        libc.signal(signal.SIGHUP, libc.alarm)
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGHUP)


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # What a library prints must corrupt neither answers nor the log.
    questions = os.fdopen(0, "rb")

    def progress(count: int) -> None:
        answers.write((~count).to_bytes(8, signed=True))
        answers.flush()

    while questions.peek(1):
        answer = _answer(progress, *pickle.load(questions))
        answers.write(len(answer).to_bytes(8))
        answers.write(answer)
        answers.flush()
        del answer


def _answer(progress: Callable[[int], None], function: str, arguments: tuple[object, ...], reports: bool) -> bytes:
    """Any other error, a panic too, ends the process, since it may have left a library in a bad state."""
    try:
        return pickle.dumps(resolve_name(function)(*arguments, **({"progress": progress} if reports else {})))
    except Refusal as refusal:
        return pickle.dumps(refusal)


if __name__ == "__main__":
    _die_with(int(sys.argv[1]))
    os.nice(5)
    # The server watches this process's memory. The limit stops one sudden demand, and binds its children too.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[2]), int(sys.argv[2])))
    gc.set_threshold(20_000, 20, 100)
    _serve()
