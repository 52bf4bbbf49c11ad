"""A headless Chromium that draws blocks. It is driven over a pipe, starts on demand and ends when idle."""

import asyncio
import atexit
import base64
import itertools
import os
import shutil
import signal
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from impasto.canvas.values import Record
from impasto.render.families import Cut
from impasto.render.html.shell import shell

PROGRAM_VARIABLE = "IMPASTO_CHROMIUM"
DRAW_SECONDS = 15

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_START_SECONDS, _IDLE_SECONDS, _CLEAR_SECONDS = 60, 30, 3
_LARGEST_MESSAGE = 256 * 2**20
_FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    # No name resolves, and that takes in numeric addresses. WebRTC would get round it by UDP.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-breakpad",
    "--no-first-run",
    "--no-startup-window",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-lcd-text",
    "--force-color-profile=srgb",
    # A process for each frame would take longer than the drawing, and the outer frame has nothing to hide.
    "--disable-site-isolation-trials",
    "--disable-features=IsolateSandboxedIframes,MediaRouter,Translate,OptimizationHints,"
    "SpareRendererForSitePerProcess,InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton",
    "--js-flags=--max-old-space-size=256",
)
_ON_FDS_3_AND_4 = 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null'
_KEEP = """function (url, data) {
  const [text, bytes] = [atob(data), new Uint8Array(data.length)];
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  (this.files ??= {})[url] = new Blob([bytes.subarray(0, text.length)]);
}"""
_SHOW = """async function (page) {
  const files = Object.fromEntries(page.fonts.map(({ url }) => [url, this.files[url]]));
  const { problems, needs } = await this.show({ ...page, files, still: true });
  return { problem: `${problems?.[0] ?? ""}`.slice(0, 200).toWellFormed(), needs: [0, 1].map((i) => needs?.[i] | 0) };
}"""


class UndrawnError(Exception):
    """Its text says why, as the end of a sentence."""


class Shot(NamedTuple):
    png: bytes
    problem: str
    """What its script threw, if anything."""
    needs: tuple[int, int]
    """The size of its content."""


def program() -> str | None:
    chosen = os.environ.get(PROGRAM_VARIABLE)
    return next(filter(None, map(shutil.which, [chosen] if chosen else _NAMES)), None)


class Chromium:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._ids = itertools.count()
        self._process: asyncio.subprocess.Process | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._profile = self._session = self._window = self._canvas = ""
        self._fonts: set[str] = set()
        self._screen: Record = {}
        atexit.register(self.stop)

    async def draw(
        self, canvas: str, page: Record, fonts: Mapping[str, Cut], size: tuple[int, int], scale: float
    ) -> Shot:
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            try:
                if not await self._is_ready_for(canvas):
                    await self._start()
                self._canvas = canvas
                for url in fonts.keys() - self._fonts:
                    data = await asyncio.to_thread(_encoded, fonts[url])
                    await asyncio.wait_for(self._run(_KEEP, url, data), _START_SECONDS)
                    self._fonts.add(url)
                shot = await asyncio.wait_for(self._shoot(page, size, scale), DRAW_SECONDS)
            except BaseException as error:
                self.stop()
                if isinstance(error, TimeoutError):
                    raise UndrawnError(f"it took over {DRAW_SECONDS} seconds") from None
                if isinstance(error, OSError | EOFError | asyncio.LimitOverrunError):
                    raise UndrawnError("Chromium stopped") from None
                raise
            self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self.stop)
            return shot

    def stop(self) -> None:
        if (process := self._process) is not None:
            self._process = None
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            shutil.rmtree(self._profile, ignore_errors=True)

    async def _is_ready_for(self, canvas: str) -> bool:
        """No frame is kept from one canvas to the next, and one that has since hung is not this canvas's fault."""
        if self._process is None or self._process.returncode is not None:
            return False
        try:
            if canvas != self._canvas:
                await asyncio.wait_for(self._run("function () { document.body.replaceChildren() }"), _CLEAR_SECONDS)
        except (OSError, EOFError, UndrawnError):
            return False
        return True

    async def _start(self) -> None:
        """Its page has no address, so nothing in it may read a file. It ends when its pipe closes."""
        self.stop()
        if (found := await asyncio.to_thread(program)) is None:
            raise UndrawnError("Chromium is not installed on the server")
        self._profile = tempfile.mkdtemp(prefix="impasto-chromium-")
        self._session, self._fonts, self._screen = "", set(), {}
        # Chromium refuses to start its own sandbox as root.
        flags = [*_FLAGS, f"--user-data-dir={self._profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        self._process = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", _ON_FDS_3_AND_4, found, *flags),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env={"PATH": os.environ.get("PATH", os.defpath), "HOME": self._profile},
            limit=_LARGEST_MESSAGE,
            start_new_session=True,
        )
        try:
            await asyncio.wait_for(self._open(), _START_SECONDS)
        except (OSError, EOFError):
            raise UndrawnError("Chromium did not start") from None

    async def _open(self) -> None:
        target = (await self._ask("Target.createTarget", url="about:blank"))["targetId"]
        self._session = (await self._ask("Target.attachToTarget", targetId=target, flatten=True))["sessionId"]
        await self._ask("Inspector.enable")
        await self._ask("Emulation.setDefaultBackgroundColorOverride", color={"r": 0, "g": 0, "b": 0, "a": 0})
        await self._ask("Page.setDocumentContent", frameId=target, html=shell()[0])
        self._window = (await self._ask("Runtime.evaluate", expression="window"))["result"]["objectId"]

    async def _shoot(self, page: Record, size: tuple[int, int], scale: float) -> Shot:
        if (screen := {"width": size[0], "height": size[1], "deviceScaleFactor": _exact(size, scale)}) != self._screen:
            await self._ask("Emulation.setDeviceMetricsOverride", **screen, mobile=False)
            self._screen = screen
        shown = await self._run(_SHOW, page)
        png = (await self._ask("Page.captureScreenshot", optimizeForSpeed=True))["data"]
        await self._run("function () { this.putAway() }")
        return Shot(base64.b64decode(png), shown["problem"], tuple(shown["needs"]))

    async def _run(self, function: str, *arguments: object) -> Any:
        answer = await self._ask(
            "Runtime.callFunctionOn",
            objectId=self._window,
            functionDeclaration=function,
            arguments=[{"value": value} for value in arguments],
            awaitPromise=True,
            returnByValue=True,
        )
        if "exceptionDetails" in answer:
            raise UndrawnError("its script broke the frame")
        return answer["result"].get("value")

    async def _ask(self, method: str, **params: object) -> Any:
        """One command of the DevTools protocol. Each message is JSON, ended by a zero byte."""
        process, number = self._process, next(self._ids)
        if process is None or process.stdin is None or process.stdout is None or process.stdin.is_closing():
            raise EOFError
        session = {"sessionId": self._session} if self._session else {}
        process.stdin.write(msgspec.json.encode({"id": number, "method": method, "params": params, **session}) + b"\0")
        while True:
            message = msgspec.json.decode((await process.stdout.readuntil(b"\0"))[:-1])
            if "error" in message or message.get("method") == "Inspector.targetCrashed":
                raise UndrawnError("Chromium failed on it")
            if message.get("id") == number:
                return message["result"]


def _exact(size: tuple[int, int], scale: float) -> float:
    """Chromium draws a side rounded down but sends it rounded off, and fills the gap from the opposite edge."""
    nearby = (scale + step / (8 * max(size)) for step in range(64))
    return next((near for near in nearby if all(side * near % 1 < 0.45 for side in size)), scale)


def _encoded(cut: Cut) -> str:
    return base64.b64encode(cut.path.read_bytes()).decode()
