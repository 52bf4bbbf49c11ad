"""Animated files in the making. They take seconds or minutes, so a caller starts one and asks how far it is."""

import asyncio
import math
import secrets
import shutil
import tempfile
import time
from dataclasses import dataclass, field
from typing import IO, Annotated, Literal, get_args

import structlog
from msgspec import Meta, Struct

from impasto.canvas.refusal import Refusal, blocked, failed, internal, invalid, quoted
from impasto.canvas.scene import Scene
from impasto.canvas.values import Id, Record, whole
from impasto.engine.engine import Engine
from impasto.render.composition import Composition, Film
from impasto.render.framing import picture_size
from impasto.tools.call import Services
from impasto.tools.files import Scale, drawable
from impasto.tools.studio.frames import USUAL_SIDE, MaxSize

FilmFormat = Literal["webp", "gif", "mp4"]
Fps = Annotated[int, Meta(ge=1, le=60, description="Frames a second. By default 30, and for a GIF 25.")]
MEDIA_TYPES = {"webp": "image/webp", "gif": "image/gif", "mp4": "video/mp4"}

_MAX_FRAMES, _MAX_SIDE, _MAX_GIF_FPS = 18_000, 4096, 50
_AT_ONCE, _UNFINISHED_EACH, _KEPT = 2, 4, 32
_WORK_SECONDS, _KEPT_SECONDS, _GLANCE_SECONDS = 1_800, 900, 0.5

_log = structlog.get_logger()


class FilmOptions(Struct, rename="camel", frozen=True):
    format: FilmFormat
    page: Id | None = None
    board: Id | None = None
    fps: Fps | None = None
    scale: Scale | None = None
    max_size: MaxSize | None = None
    transparent: bool = False


@dataclass(eq=False)
class Export:
    canvas: str
    user: str
    revision: int
    options: FilmOptions
    name: str
    size: tuple[int, int]
    fps: int
    frames: int
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    frames_done: int = 0
    warnings: list[str] = field(default_factory=list)
    file: IO[bytes] | None = None
    """Set once it is done. It has no name, so it lasts no longer than the server and the downloads that hold it."""
    refusal: Refusal | None = None
    task: asyncio.Task[None] = field(init=False)

    async def wait(self, engine: Engine, seconds: float = math.inf) -> None:
        """The work can outlast a server's patience with open requests when it stops."""
        deadline = time.monotonic() + seconds
        while not self.task.done() and (left := deadline - time.monotonic()) > 0:
            if engine.closing:
                raise failed("SHUTTING_DOWN", "The server is stopping.", "Export it again once it is back.")
            await asyncio.wait([self.task], timeout=min(left, _GLANCE_SECONDS))

    def status(self, url: str) -> Record:
        """Refuses as the work did, if that failed."""
        if self.refusal is not None:
            raise self.refusal.at(f"Export {self.id}")
        done = {"url": f"{url}/api/canvases/{self.canvas}/films/{self.id}/file"} if self.file else {}
        return {
            "exportId": self.id,
            "status": "done" if done else "running",
            "progress": 1 if done else min(0.99, round(self.frames_done / self.frames, 2)),
            "framesDone": self.frames_done,
            "frames": self.frames,
            "fps": self.fps,
            "seconds": whole(round(self.frames / self.fps, 3)),
            "width": self.size[0],
            "height": self.size[1],
            "revision": self.revision,
            **done,
            **({"warnings": self.warnings} if self.warnings else {}),
        }


def formats() -> list[str]:
    return [name for name in get_args(FilmFormat) if name != "mp4" or shutil.which("ffmpeg")]


def planned(scene: Scene, options: FilmOptions) -> Film:
    """Refuses a file that cannot be made."""
    if options.format not in formats():
        hint = "Export WebP or GIF, or install ffmpeg on the server's PATH."
        raise blocked("NO_FFMPEG", "MP4 needs ffmpeg, and the server has none.", hint, choices=formats())
    if options.transparent and options.format != "webp":
        raise invalid("INVALID_ARGUMENTS", f"The format {options.format} cannot be transparent.", "Export WebP.")
    fps = options.fps or (25 if options.format == "gif" else 30)
    if options.format == "gif" and fps > _MAX_GIF_FPS:
        reason = f"Browsers play a GIF at no more than {_MAX_GIF_FPS} frames a second."
        raise invalid("INVALID_ARGUMENTS", reason, "Ask for fewer, or export WebP.")
    composition = Composition(scene, options.page, options.board)
    size = picture_size(
        composition.region, "png", options.scale, options.max_size or (None if options.scale else USUAL_SIDE)
    )
    frames = max(1, math.ceil(round(composition.duration * fps, 6)))
    if frames > _MAX_FRAMES or max(size) > _MAX_SIDE:
        reason = f"That is {frames:,} frames of {size[0]} by {size[1]} pixels."
        raise invalid("TOO_LARGE", reason, f"The most is {_MAX_FRAMES:,} frames, and {_MAX_SIDE} pixels a side.")
    return Film(composition, options.format, size, fps, frames, options.transparent, shutil.which("ffmpeg"))


class Exports:
    def __init__(self) -> None:
        self._all: dict[str, Export] = {}
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def start(self, services: Services, canvas: str, user: str, scene: Scene, options: FilmOptions) -> Export:
        """Asking again for the same file joins the work that is under way or done."""
        film = await asyncio.to_thread(planned, scene, options)
        own = [export for export in self._all.values() if export.user == user and export.refusal is None]
        for export in own:
            if (export.canvas, export.revision, export.options) == (canvas, scene.revision, options):
                return export
        finished = [export for export in self._all.values() if export.task.done()]
        if sum(export not in finished for export in own) >= _UNFINISHED_EACH or len(self._all) - len(finished) >= _KEPT:
            raise failed("BUSY", "Too many animated exports are under way.", "Try again when one has finished.")
        if len(self._all) >= _KEPT:
            self.drop(finished[0])
        name = f"{scene.settings['name']}.{options.format}"
        export = Export(canvas, user, scene.revision, options, name, film.size, film.fps, film.frames)
        export.task = asyncio.create_task(self._make(services, export, film))
        self._all[export.id] = export
        return export

    def find(self, canvas: str, user: str, export_id: str) -> Export:
        """An export may show a past revision, so it is for the user who started it alone."""
        export = self._all.get(export_id)
        if export is None or (export.canvas, export.user) != (canvas, user):
            hint = f"A file is kept for {_KEPT_SECONDS // 60} minutes, or until a restart. Export it again."
            raise invalid("NOT_FOUND", f"You have no export {quoted(export_id)} of this canvas.", hint)
        return export

    def drop(self, export: Export) -> None:
        self._all.pop(export.id, None)
        if export.task.cancel():
            export.refusal = blocked("CANCELLED", "It was cancelled.", "Export it again.")
        if export.file is not None:
            export.file.close()

    async def _make(self, services: Services, export: Export, film: Film) -> None:
        def note(frames: int) -> None:
            export.frames_done = frames

        try:
            async with self._turns:
                composition = film.composition
                sharpness = max(film.size) / max(composition.region[2:])
                [ready], images, export.warnings = await drawable(
                    services, export.canvas, [composition.at_rest()], sharpness
                )
                composition.take(ready)
                content = await services.workers.run(
                    "impasto.render.films:encode", film, images, seconds=_WORK_SECONDS, progress=note
                )
            export.file = await asyncio.to_thread(_kept, content)
        except Refusal as refusal:
            export.refusal = refusal
        except Exception:
            _log.exception("export_crashed", canvas=export.canvas)
            export.refusal = internal()
        asyncio.get_running_loop().call_later(_KEPT_SECONDS, self.drop, export)


def _kept(content: bytes) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - `drop` closes it
    file.write(content)
    file.flush()
    return file


EXPORTS = Exports()
