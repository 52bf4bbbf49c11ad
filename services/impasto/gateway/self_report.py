"""What a node tells `impasto doctor` of itself. A service's environment is seldom that of the shell."""

import asyncio
import resource
import shutil
import socket
import time

import msgspec
from msgspec import Struct

from impasto import __version__
from impasto.gateway.context import Gateway
from impasto.render.html import chromium


class Surroundings(Struct, rename="camel"):
    open_files: int
    """The hard limit, toward which a server raises its own. Below zero for none."""
    has_chromium: bool
    has_ffmpeg: bool


class SelfReport(Struct, rename="camel"):
    node: str
    host: str
    folder: str
    version: str
    url: str
    time: float
    secret_mark: str | None
    unreadable_keys: int
    surroundings: Surroundings


def surroundings() -> Surroundings:
    open_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    return Surroundings(open_files, bool(chromium.program()), bool(shutil.which("ffmpeg")))


async def report(gateway: Gateway, _question: bytes) -> bytes:
    services, around = gateway.toolbox.services, await asyncio.to_thread(surroundings)
    assert services.models is not None
    secret = await services.models.providers.secret_state()
    place = gateway.engine.cluster.node, socket.gethostname(), str(gateway.data)
    return msgspec.json.encode(SelfReport(*place, __version__, services.url, time.time(), *secret, around))
