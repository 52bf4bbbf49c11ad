"""Work for worker processes that goes wrong in each way."""

import os
import subprocess
import sys
import time
from pathlib import Path

from impasto.canvas.refusal import invalid


def pid(*_):
    print("A library's chatter")
    return os.getpid()


def refuse():
    raise invalid("NO", "Not that.", "Try this.")


def crash():
    os._exit(101)


def hoard():
    kept = b"x" * 300_000_000
    time.sleep(100)
    return len(kept)


def stall(note):
    """In native code that holds the GIL."""
    Path(note).write_text(str(os.getpid()))
    while True:
        sum(range(10**12))


def wait_on_a_program(note):
    program = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
    Path(note).write_text(str(program.pid))
    program.wait()
