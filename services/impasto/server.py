"""Putting the server together, running it, and taking it down in order."""

import asyncio
import os
import signal
import socket
import sys
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import grpc
import structlog
import uvicorn
import uvloop

from impasto.archive import tally
from impasto.assistant.service import Assistant
from impasto.canvas.limits import MAX_FILE_BYTES
from impasto.canvas.refusal import failed
from impasto.embedded.children import Child, Children
from impasto.embedded.folder import ConnectionInfo
from impasto.engine.decide import World
from impasto.engine.engine import Engine
from impasto.engine.ids import random_id
from impasto.eventlog.calls import CallRecorder
from impasto.eventlog.connection import NatsError
from impasto.eventlog.epochs import COPIED, Epochs
from impasto.eventlog.log import EventLog
from impasto.gateway.app import create_app
from impasto.gateway.context import Gateway
from impasto.gateway.grpc_service import create_server
from impasto.gateway.socket_protocol import SocketProtocol
from impasto.gateway.tokens import Tokens
from impasto.logs import configure_logs
from impasto.memory import tune_collector
from impasto.models.service import Models
from impasto.projections import database, writing
from impasto.projections.queries import ReadModels
from impasto.render.typesetting import typeset
from impasto.tools.call import Services
from impasto.tools.fonts import restore_fonts
from impasto.tools.toolbox import Toolbox
from impasto.workers import Workers

_T = TypeVar("_T")
_EMBEDDED_SECONDS, _EXTERNAL_SECONDS = 120, 5

_log = structlog.get_logger()


@dataclass(frozen=True)
class Setup:
    listener: socket.socket
    host: str
    grpc_port: int
    public_url: str | None
    nats: str
    postgres: str
    idle_seconds: float
    children: Children
    on_ready: Callable[[ConnectionInfo, str], None]


def run(setup: Setup) -> None:
    configure_logs()
    # Large jobs run in threads. Each time that the loop wants the GIL back, it waits this long.
    sys.setswitchinterval(0.0005)
    uvloop.run(_serve(setup))


async def _serve(setup: Setup) -> None:
    stopping = asyncio.Event()
    starting = asyncio.current_task()
    assert starting is not None
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, starting.cancel)
    with suppress(asyncio.CancelledError):
        async with AsyncExitStack() as stack:
            gateway = await _open_stores(setup, stack)
            await _listen(setup, gateway, stack)
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stopping.set)
            await stopping.wait()
            _log.info("stopping")
            setup.children.mark_ready(False)
            gateway.engine.begin_closing()


def _in_background(stack: AsyncExitStack, work: Coroutine[Any, Any, None]) -> None:
    def report(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception():
            _log.error("background_task_crashed", exc_info=task.exception())

    task = asyncio.create_task(work)
    task.add_done_callback(report)
    stack.callback(task.cancel)


async def _open_stores(setup: Setup, stack: AsyncExitStack) -> Gateway:
    log = await _once_up("nats", setup.children, lambda: EventLog.open(setup.nats))
    stack.push_async_callback(log.close)
    await restore_fonts(log, setup.children.folder.path / "fonts")
    async with await _once_up("postgres", setup.children, lambda: database.connect(setup.postgres)) as connection:
        await database.migrate(connection)
        position = await writing.position(connection, log.identity)
        settings = await log.bucket("settings")
        is_copy = await settings.get(COPIED) is not None
        # Rows from beyond the log's end mean that the log was restored from an older copy.
        was_restored = not is_copy and position is not None and position > await log.last_sequence()
        await tally.note_start(log, settings, 0 if is_copy else position or 0)
        stack.push_async_callback(tally.note_stop, log, settings)
        epochs = await Epochs.begin(settings, disown_earlier=was_restored)
        if was_restored:
            _log.warning("log_was_restored")
        if is_copy or was_restored or position is None:
            await writing.reset(connection, log.identity)
            await settings.delete(COPIED)
    stores = {"IMPASTO_NATS": setup.nats, "IMPASTO_POSTGRES": setup.postgres}
    setup.children.start(
        Child("projector", [sys.executable, "-P", "-m", "impasto.engine.projector"], stores, has_own_log=False)
    )
    models, workers, recorder = ReadModels(setup.postgres, log), Workers(), CallRecorder(log)
    await models.open()
    tokens = Tokens(await log.bucket("tokens"))
    engine = Engine(log, models, World(typeset, random_id, time.time), setup.idle_seconds)
    for close in (models.close, workers.close, recorder.flush):
        stack.push_async_callback(close)
    stack.callback(engine.close)
    for work in (tokens.follow(), recorder.run(), engine.unload_idle(), _supervise(setup.children)):
        _in_background(stack, work)
    await tokens.loaded.wait()
    port = setup.listener.getsockname()[1]
    url = (setup.public_url or f"http://{_address(setup.host, port)}").rstrip("/")
    exports = Path(os.environ.get("IMPASTO_EXPORTS") or setup.children.folder.path / "exports").absolute()
    language_models = Models(log, setup.children.folder.path)
    toolbox = Toolbox(
        Services(engine, workers, url, tokens.check, exports, language_models, tokens.addressable), recorder
    )
    assistant = Assistant(toolbox, language_models)
    stack.push_async_callback(assistant.close)
    return Gateway(toolbox, tokens, epochs, port, assistant, setup.children.folder.path)


async def _once_up(name: str, children: Children, connect: Callable[[], Awaitable[_T]]) -> _T:
    """Wait out a store that is still starting."""
    embedded = children.has(name)
    deadline = time.monotonic() + (_EMBEDDED_SECONDS if embedded else _EXTERNAL_SECONDS)
    while True:
        try:
            return await connect()
        except (OSError, NatsError, database.UnreachableError) as error:
            if time.monotonic() > deadline or any(child.name == name for child in children.exited()):
                hint = f"See {children.log_of(name)}." if embedded else f"Check the URL given to --{name}."
                raise failed(
                    "NO_STORE", f"{name} does not answer: {str(error).strip() or type(error).__name__}.", hint
                ) from None
            await asyncio.sleep(0.02)


async def _supervise(children: Children) -> None:
    while True:
        await asyncio.sleep(0.5)
        for child in children.exited():
            _log.warning("restarting", child=child.name)
            children.start(child)


class _HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """`_serve` handles signals, because there is more than HTTP to stop."""
        yield


async def _listen(setup: Setup, gateway: Gateway, stack: AsyncExitStack) -> None:
    grpc_server = create_server(gateway)
    grpc_port = _bind_grpc(grpc_server, setup.host, setup.grpc_port)
    await grpc_server.start()
    stack.push_async_callback(grpc_server.stop, 2)
    config = uvicorn.Config(
        create_app(gateway, setup.host),
        interface="asgi3",
        lifespan="off",
        ws=SocketProtocol,
        ws_max_size=MAX_FILE_BYTES,
        ws_per_message_deflate=False,
        log_config=None,
        access_log=False,  # A socket's URL can hold a token.
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    http = _HttpServer(config)
    serving = asyncio.create_task(http.serve([setup.listener]))

    async def stop_http() -> None:
        http.should_exit = True
        await serving

    stack.push_async_callback(stop_http)
    folder = setup.children.folder
    known = folder.connection()
    token = await gateway.tokens.owner_secret(known.token if known else None)
    while not http.started and not serving.done():
        await asyncio.sleep(0.005)
    tune_collector()
    info = ConnectionInfo(f"http://{_address(setup.host, gateway.port)}", _address(setup.host, grpc_port), token)
    folder.write("connection.json", info)
    setup.children.mark_ready(True)
    setup.on_ready(info, gateway.toolbox.services.url)


def _bind_grpc(server: grpc.aio.Server, host: str, port: int) -> int:
    bound = f"[{host}]" if ":" in host else host
    try:
        return server.add_insecure_port(f"{bound}:{port}")
    except RuntimeError:
        _log.warning("grpc_port_taken", port=port)
        return server.add_insecure_port(f"{bound}:0")


def _address(host: str, port: int) -> str:
    """How a program on this machine reaches a listener."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
