"""Run as a script: become a command that gets a signal when its parent dies, however that happens.

Usage: tether.py PARENT_PID SIGNAL COMMAND...
"""

import ctypes
import os
import sys

_PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    if sys.platform == "linux":  # Elsewhere the next start ends what a killed server left behind.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(sys.argv[2]))
    if os.getppid() == int(sys.argv[1]):
        os.execvp(sys.argv[3], sys.argv[3:])
