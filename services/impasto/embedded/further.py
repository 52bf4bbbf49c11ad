"""The further processes of `--workers`. Each is a node of its own, and accepts on the first one's ports."""

import asyncio
import os
import socket
import sys
import time
from dataclasses import replace

import msgspec

from impasto.canvas.refusal import failed
from impasto.cluster import leases
from impasto.embedded.children import Child, Children
from impasto.embedded.setup import Setup, listen
from impasto.eventlog.log import EventLog

_NAME, _HANDED = "worker-", "IMPASTO_FURTHER_WORKER"
_START_SECONDS, _STOP_SECONDS = 120, 20


async def start(setup: Setup, children: Children, log: EventLog) -> None:
    """Returns once they have all joined."""
    command = [sys.executable, "-P", "-m", "impasto.server"]
    seats = {f"{setup.seat}/{number}": f"{_NAME}{number}" for number in range(1, setup.workers)}
    for seat, name in seats.items():
        settings = {_HANDED: msgspec.json.encode(replace(setup, seat=seat)).decode()}
        children.start(Child(name, command, settings, has_own_log=False))
    deadline = time.monotonic() + _START_SECONDS
    while seats:
        if time.monotonic() > deadline:
            raise failed("NOT_STARTED", "A further worker did not start.", "The lines above have the cause.")
        await asyncio.sleep(0.05)
        for lease, _ in (await leases.living(await log.bucket(leases.BUCKET))).values():
            seats.pop(lease.seat, None)


async def stop(children: Children) -> None:
    """Before the first process, which takes over their canvases meanwhile, and before the stores."""
    processes, deadline = children.dismiss(_NAME), time.monotonic() + _STOP_SECONDS
    while any(process.poll() is None for process in processes) and time.monotonic() < deadline:
        await asyncio.sleep(0.01)


def handed() -> tuple[Setup, socket.socket]:
    setup = msgspec.json.decode(os.environ.pop(_HANDED), type=Setup)
    return setup, listen(setup.host, setup.port, shared=True)
