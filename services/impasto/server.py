"""Putting the server together, running it, and taking it down in order."""

import asyncio
import os
import signal
import socket
import sys
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import structlog
import uvicorn
import uvloop

from impasto.archive import starting, tally
from impasto.assistant.service import Assistant
from impasto.canvas.limits import MAX_FILE_BYTES
from impasto.canvas.refusal import Refusal
from impasto.cluster.cluster import Cluster
from impasto.cluster.node import Node
from impasto.embedded import further
from impasto.embedded.children import Child, Children
from impasto.embedded.folder import ConnectionInfo, DataFolder
from impasto.embedded.nats_server import PrivateNats
from impasto.embedded.setup import Setup, listen
from impasto.embedded.waiting import once_up
from impasto.engine.decide import World
from impasto.engine.engine import Engine
from impasto.engine.ids import random_id
from impasto.eventlog.calls import CallRecorder
from impasto.eventlog.epochs import Epochs
from impasto.eventlog.log import EventLog
from impasto.gateway.admin_routes import offer_reports
from impasto.gateway.app import create_app
from impasto.gateway.connections import BoundedSocket, http_protocol
from impasto.gateway.context import Gateway
from impasto.gateway.grpc_server import serving_grpc
from impasto.gateway.tokens import Tokens
from impasto.logs import configure_logs
from impasto.memory import tune_collector
from impasto.models.service import Models
from impasto.projections import database
from impasto.projections.queries import ReadModels
from impasto.render.typesetting import typeset
from impasto.tools.call import Services
from impasto.tools.fonts import follow_fonts, restore_fonts
from impasto.tools.forwarding import ForwardingToolbox
from impasto.tools.toolbox import Toolbox
from impasto.workers import Workers

_T = TypeVar("_T")
_EMBEDDED_SECONDS, _EXTERNAL_SECONDS = 120, 5

_log = structlog.get_logger()


@dataclass(frozen=True)
class First:
    """What only a server's first process has. It looks after the stores and any further workers."""

    children: Children
    on_ready: Callable[[ConnectionInfo, str], None]


def run(setup: Setup, listener: socket.socket, first: First | None) -> None:
    configure_logs()
    # Large jobs run in threads. Each time that the loop wants the GIL back, it waits this long.
    sys.setswitchinterval(0.0005)
    uvloop.run(_serve(setup, listener, first))


async def _serve(setup: Setup, listener: socket.socket, first: First | None) -> None:
    stopping = asyncio.Event()
    task = asyncio.current_task()
    assert task is not None
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    with suppress(asyncio.CancelledError):
        async with AsyncExitStack() as stack:
            children = first.children if first else None
            log = await _connected("nats", children, lambda: EventLog.open(setup.nats))
            stack.push_async_callback(log.close)
            if (run := (folder := DataFolder(Path(setup.data))).run()) and "nats" in run.children:
                log.look_after(PrivateNats(folder))
            was_restored = children is not None and await _settle_stores(setup, children, log, stack)
            epochs = await Epochs.begin(await log.bucket("settings"), disown_earlier=was_restored)
            gateway = await _assemble(setup, log, epochs, stack)
            grpc_port = await _listen(setup, listener, gateway, stack)
            if first is not None:
                await _get_ready(replace(setup, grpc_port=grpc_port), gateway, first)
            tune_collector()
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stopping.set)
            await stopping.wait()
            _log.info("stopping")
            if children is not None:
                children.mark_ready(False)
                await further.stop(children)
            gateway.engine.begin_closing()
            await gateway.engine.cluster.hand_over(gateway.engine.finish)


def _in_background(stack: AsyncExitStack, work: Coroutine[Any, Any, None]) -> None:
    def report(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception():
            _log.error("background_task_crashed", exc_info=task.exception())

    task = asyncio.create_task(work)
    task.add_done_callback(report)
    stack.callback(task.cancel)


async def _settle_stores(setup: Setup, children: Children, log: EventLog, stack: AsyncExitStack) -> bool:
    """Gives whether the log has been restored from an older copy."""
    was_restored = False
    try:
        connection = await _connected("postgres", children, lambda: database.connect(setup.postgres))
    except Refusal as refusal:
        if children.has("postgres"):
            raise
        await starting.do_without_postgres(log, refusal)
    else:
        async with connection:
            was_restored = await starting.settle(log, connection)
    stack.push_async_callback(tally.note_stop, log, await log.bucket("settings"))
    if setup.has_projector:
        stores = {"IMPASTO_NATS": setup.nats, "IMPASTO_POSTGRES": setup.postgres}
        command = [sys.executable, "-P", "-m", "impasto.engine.projector"]
        children.start(Child("projector", command, stores, has_own_log=False))
    _in_background(stack, _supervise(children))
    return was_restored


async def _assemble(setup: Setup, log: EventLog, epochs: Epochs, stack: AsyncExitStack) -> Gateway:
    data = Path(setup.data)
    url = (setup.public_url or f"http://{_address(setup.host, setup.port)}").rstrip("/")
    await restore_fonts(log, data / "fonts")
    cluster = Cluster() if setup.seat is None else await Node.on(log, setup.seat, url)
    models, workers, recorder = ReadModels(setup.postgres, log), Workers(), CallRecorder(log)
    await models.open()
    tokens = Tokens(await log.bucket("tokens"), cluster)
    engine = Engine(log, models, World(typeset, random_id, time.time), setup.idle_seconds, cluster)
    for close in (models.close, workers.close, recorder.flush):
        stack.push_async_callback(close)
    stack.callback(engine.close)
    for work in (recorder.run(), engine.unload_idle(), follow_fonts(log, cluster)):
        _in_background(stack, work)
    exports = Path(os.environ.get("IMPASTO_EXPORTS") or data / "exports").absolute()
    language_models = Models(log, data)
    toolbox = (ForwardingToolbox if cluster.is_shared else Toolbox)(
        Services(engine, workers, url, tokens.check, exports, language_models, tokens.addressable), recorder
    )
    assistant = Assistant(toolbox, language_models)
    stack.push_async_callback(assistant.close)
    return Gateway(toolbox, tokens, epochs, assistant, data)


async def _connected(name: str, children: Children | None, connect: Callable[[], Awaitable[_T]]) -> _T:
    wait = partial(once_up, name, connect, database.UnreachableError)
    if children is None or not children.has(name):
        return await wait(seconds=_EXTERNAL_SECONDS, hint=f"Check the URL given to --{name}.")
    return await wait(
        seconds=_EMBEDDED_SECONDS,
        hint=f"See {children.log_of(name)}.",
        has_exited=lambda: any(child.name == name for child in children.exited()),
    )


async def _supervise(children: Children) -> None:
    while True:
        await asyncio.sleep(0.5)
        for child in children.exited():
            _log.warning("restarting", child=child.name)
            with suppress(OSError):  # The disk may be full for a while.
                children.start(child)


class _HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """`_serve` handles signals, because there is more than HTTP to stop."""
        yield


async def _listen(setup: Setup, listener: socket.socket, gateway: Gateway, stack: AsyncExitStack) -> int:
    """Gives gRPC's port."""
    app, cluster = create_app(gateway, setup.host), gateway.engine.cluster
    offer_reports(gateway)
    stack.push_async_callback(cluster.leave)
    await cluster.join()  # Other nodes may send work from now on.
    grpc_listener = _grpc_listener(setup)
    grpc_port: int = grpc_listener.getsockname()[1]
    await stack.enter_async_context(serving_grpc(gateway, grpc_listener))
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        http=http_protocol(),
        ws=BoundedSocket,
        ws_max_size=MAX_FILE_BYTES,
        ws_per_message_deflate=False,
        log_config=None,
        access_log=False,  # A socket's URL can hold a token.
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        # A forwarded call may be waiting for another node to take its canvas. Cut short, it would get no envelope.
        timeout_graceful_shutdown=20 if gateway.engine.cluster.is_shared else 5,
    )
    http = _HttpServer(config)
    serving = asyncio.create_task(http.serve([listener]))

    async def stop_http() -> None:
        http.should_exit = True
        await serving

    stack.push_async_callback(stop_http)
    while not http.started and not serving.done():
        await asyncio.sleep(0.005)
    return grpc_port


async def _get_ready(setup: Setup, gateway: Gateway, first: First) -> None:
    folder = first.children.folder
    known = folder.connection()
    token = await gateway.tokens.owner_secret(known.token if known else None)
    await further.start(setup, first.children, gateway.engine.log)
    info = ConnectionInfo(f"http://{_address(setup.host, setup.port)}", _address(setup.host, setup.grpc_port), token)
    folder.write("connection.json", info)
    first.children.mark_ready(True)
    first.on_ready(info, gateway.toolbox.services.url)


def _grpc_listener(setup: Setup) -> socket.socket:
    try:
        return listen(setup.host, setup.grpc_port, shared=setup.workers > 1)
    except Refusal:
        _log.warning("grpc_port_taken", port=setup.grpc_port)
        return listen(setup.host, 0, shared=setup.workers > 1)


def _address(host: str, port: int) -> str:
    """How a program on this machine reaches a listener."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


if __name__ == "__main__":
    run(*further.handed(), None)
