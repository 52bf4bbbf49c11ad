"""A composition as an animated file. This runs in a worker process, and holds two frames at a time."""

import io
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from PIL import GifImagePlugin, Image, ImageChops

from impasto.canvas.refusal import failed, invalid
from impasto.canvas.values import rgba
from impasto.render.composition import Film
from impasto.render.layers import File
from impasto.render.raster import draw_pixels

MAX_BYTES = 256 * 2**20

_FLAT_COLORS, _EXACT_COLORS = 2**15, 24
_LONGEST_GIF_FRAME = 600
"""In seconds. Its delay is 16 bits of hundredths."""


class _Shot(NamedTuple):
    """A run of frames that are alike, and so are drawn once."""

    first: int
    end: int


def encode(film: Film, images: Mapping[str, File], progress: Callable[[int], None]) -> bytes:
    """`progress` hears how many frames are done."""
    shots = _shots(film)

    def pictures() -> Iterator[Image.Image]:
        for shot in shots:
            yield _picture(film, images, shot.first)
            progress(shot.end)

    if film.format == "webp":
        content = _webp(film, shots, pictures(), has_photos=bool(images))
    else:
        content = (_gif if film.format == "gif" else _mp4)(film, shots, pictures())
    _check_length(len(content))
    progress(film.frames)
    return content


def _shots(film: Film) -> list[_Shot]:
    firsts, last = [0], film.composition.at(0)
    for index in range(1, film.frames):
        poses = film.composition.at(index / film.fps)
        if poses != last or index - firsts[-1] >= _LONGEST_GIF_FRAME * film.fps:
            firsts.append(index)
        last = poses
    return [_Shot(*pair) for pair in zip(firsts, [*firsts[1:], film.frames], strict=True)]


def _picture(film: Film, images: Mapping[str, File], index: int) -> Image.Image:
    """Only WebP has soft transparency, so the others show white where the canvas is clear."""
    frame = film.composition.frame(film.composition.at(index / film.fps))._replace(transparent=film.transparent)
    surface = draw_pixels(frame, images, film.size)
    if not film.transparent and rgba(frame.background)[3] == 255:
        return Image.frombytes("RGB", film.size, surface.memory, "raw", "BGRX")
    picture = Image.frombytes("RGBA", film.size, surface.memory, "raw", "BGRa")
    if film.format == "webp":
        return picture
    return Image.alpha_composite(Image.new("RGBA", film.size, "white"), picture).convert("RGB")


def _lengths(shots: list[_Shot], fps: int, ticks: int) -> list[int]:
    """In `ticks` to the second. Rounding the times, not the lengths, keeps a long film from drifting."""
    return [round(shot.end * ticks / fps) - round(shot.first * ticks / fps) for shot in shots]


def _check_length(length: int) -> None:
    if length > MAX_BYTES:
        hint = "Use a smaller scale or fewer frames a second, or export MP4."
        raise invalid("TOO_LARGE", f"The file would be over {MAX_BYTES // 2**20} MiB.", hint)


class _Reel(Image.Image):
    """Pillow takes a list of frames whole, but an image of many frames one `seek` at a time."""

    def __init__(self, pictures: Iterator[Image.Image], count: int) -> None:
        super().__init__()
        self.n_frames, self._pictures, self._index = count, pictures, -1
        self.seek(0)

    def seek(self, frame: int) -> None:
        if frame > self._index:  # It seeks back only once it has finished.
            picture, self._index = next(self._pictures), frame
            self.im, self._mode, self._size = picture.im, picture.mode, picture.size


def _webp(film: Film, shots: list[_Shot], pictures: Iterator[Image.Image], *, has_photos: bool) -> bytes:
    """Flat colour is smaller and cleaner without loss, and photographs with it."""
    packing = {"quality": 90} if has_photos else {"lossless": True, "quality": 25}
    lengths, file = _lengths(shots, film.fps, 1000), io.BytesIO()
    # Each key frame is packed twice, to see which way is smaller.
    _Reel(pictures, len(shots)).save(file, "WEBP", save_all=True, duration=lengths, method=0, kmax=0, **packing)
    return file.getvalue()


def _gif(film: Film, shots: list[_Shot], pictures: Iterator[Image.Image]) -> bytes:
    """Each frame holds only the part that changed, with a palette of its own."""
    file, last = io.BytesIO(), None
    for picture, length in zip(pictures, _lengths(shots, film.fps, 100), strict=True):
        changed = (ImageChops.difference(picture, last).getbbox() or (0, 0, 1, 1)) if last else (0, 0, *film.size)
        part = _paletted(picture.crop(changed))
        if last is None:
            file.writelines(GifImagePlugin.getheader(part.copy(), info={"loop": 0})[0])
        options = {"duration": length * 10, "disposal": 1, "include_color_table": True}
        file.writelines(GifImagePlugin.getdata(part, changed[:2], **options))
        _check_length(file.tell())
        last = picture
    return file.getvalue() + b";"


def _paletted(picture: Image.Image) -> Image.Image:
    """The quick quantiser, which photographs need, would turn a pale fill white."""
    if (counted := picture.getcolors(_FLAT_COLORS)) is None:
        return picture.quantize(256, Image.Quantize.FASTOCTREE)
    colors = [bytes(color) for _, color in sorted(counted, reverse=True)]  # type: ignore[call-overload]
    # The commonest colours are kept exactly, or a redrawn part would show. The others are cut from a list of them all,
    # which is far shorter than the picture.
    listed = Image.frombytes("RGB", (len(colors), 1), b"".join(colors))
    cut = bytes(listed.quantize(256 - _EXACT_COLORS, Image.Quantize.MEDIANCUT).getpalette() or ())
    # Pillow looks a colour up by the top six bits of each part, so each entry is offered with only those.
    entries: dict[bytes, bytes] = {}
    for color in (*colors[:_EXACT_COLORS], *(cut[start : start + 3] for start in range(0, len(cut), 3))):
        entries.setdefault(bytes(part & ~3 for part in color), color)
    (offered := Image.new("P", (1, 1))).putpalette(b"".join(entries))
    paletted = picture.quantize(palette=offered, dither=Image.Dither.NONE)
    paletted.putpalette(b"".join(entries.values()))
    return paletted


def _mp4(film: Film, shots: list[_Shot], pictures: Iterator[Image.Image]) -> bytes:
    """In H.264 if this ffmpeg has it. Players need even sides, so an odd one loses its last line."""
    width, height = film.size
    # The files have no name, so a worker that is killed leaves nothing behind.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        source = f"-f rawvideo -pixel_format rgb24 -video_size {width}x{height} -framerate {film.fps} -i pipe:0"
        filters = (
            "crop=floor(iw/2)*2:floor(ih/2)*2:0:0,scale=out_color_matrix=bt709,format=yuv420p,"
            "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1"
        )
        target = f"-vf {filters} -preset veryfast -crf 18 -f mp4 -y /dev/fd/{output.fileno()}"
        command = [str(film.ffmpeg), *f"-loglevel error {source} {target}".split()]
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=errors, pass_fds=[output.fileno()])
        assert ffmpeg.stdin is not None
        with suppress(BrokenPipeError), ffmpeg.stdin:
            for picture, shot in zip(pictures, shots, strict=True):
                ffmpeg.stdin.writelines([picture.tobytes()] * (shot.end - shot.first))
        if ffmpeg.wait():
            errors.seek(0)
            reason = f"ffmpeg failed: {errors.read(300).decode(errors='replace').strip()}"
            raise failed("FFMPEG_FAILED", reason, "Export WebP or GIF, or install another build of ffmpeg.")
        output.seek(0)
        return output.read(MAX_BYTES + 1)
