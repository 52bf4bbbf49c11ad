"""The bundled fonts, and which of them draws each character. The web client is served the same files."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import uharfbuzz

from impasto.canvas.metrics import EMOJI_FONT, FONT_RANGES, FONT_STACKS, HAN_FONTS

FONT_FOLDER = Path(__file__).parent.parent / "static" / "fonts"

_CACHED_LENGTH = 200
_TAB_SPACES = 4
_AS_EMOJI = "\ufe0f"
_FIRST_HAN_FONT = "Noto Sans SC"
_INVISIBLE = re.compile("[\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e0fff]")
_PLAIN = re.compile("[ -~\xa0-\u0131\u0134-\u0148\u014a-\u017f\u0400-\u045f]*")
"""The first font of every stack has all of these."""


class Face:
    """One font file. It is mapped into memory when a text first needs it."""

    def __init__(self, family: str, bold: bool) -> None:
        self.family, self.bold = family, bold
        self.name = f"{family.replace(' ', '')}-{'Bold' if bold else 'Regular'}"
        spans = [span.split("-") for span in FONT_RANGES.get(family, "0-10FFFF").split()]
        self._ranges = [range(int(span[0], 16), int(span[-1], 16) + 1) for span in spans]

    @cached_property
    def font(self) -> Any:
        return uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(FONT_FOLDER / f"{self.name}.ttf"))))

    @cached_property
    def units(self) -> int:
        """Font units to the em."""
        return int(self.font.face.upem)

    @cached_property
    def baseline(self) -> float:
        """How far below the middle of a line its baseline lies, in ems. CSS centres ascent plus descent."""
        extents = self.font.get_font_extents("ltr")
        return float((extents.ascender + extents.descender) / 2 / self.units)

    def has(self, cluster: str) -> bool:
        in_range = all(any(ord(character) in span for span in self._ranges) for character in cluster)
        return in_range and all(glyph.codepoint for glyph in self.shape(cluster).glyph_infos)

    def shape(self, text: str, direction: str | None = None) -> Any:
        buffer = uharfbuzz.Buffer()
        buffer.add_str(text)
        if direction:
            buffer.direction = direction
        buffer.guess_segment_properties()
        uharfbuzz.shape(self.font, buffer)
        return buffer

    def width(self, text: str) -> float:
        return float(sum([place.x_advance for place in self.shape(text).glyph_positions]) / self.units) if text else 0


Stack = tuple[Face, ...]

_face = cache(Face)


def stack_for(text: str, name: str, bold: bool) -> Stack:
    """The faces to try, in order, for any part of a label's text."""
    han_fonts = () if text.isascii() else (family for family, sign in HAN_FONTS.items() if re.search(sign, text))
    return _stack(name, bold, next(iter(han_fonts), _FIRST_HAN_FONT))


@cache
def _stack(name: str, bold: bool, han_font: str) -> Stack:
    families = list(FONT_STACKS[name])
    families.insert(families.index(_FIRST_HAN_FONT), han_font)
    return tuple(_face(family, bold and family != EMOJI_FONT) for family in dict.fromkeys(families))


def clusters(text: str) -> Iterator[str]:
    """What a reader takes for single characters."""
    if _PLAIN.fullmatch(text):
        return iter(text)
    from icu4py.breakers import CharacterBreaker  # A server that sees only plain text never loads ICU.

    return iter(CharacterBreaker(text, "en"))


def split(text: str, stack: Stack) -> list[tuple[Face, str]]:
    """Runs of one face: for each cluster the first that has all of it, as in a browser."""
    if _PLAIN.fullmatch(text):
        return [(stack[0], text)]
    return [(face, "".join(run)) for face, run in groupby(clusters(text), lambda cluster: _face_for(cluster, stack))]


@lru_cache(maxsize=8192)
def _face_for(cluster: str, stack: Stack) -> Face:
    if not (visible := _INVISIBLE.sub("", cluster)):
        return stack[0]
    order = (_face(EMOJI_FONT, False), *stack) if _AS_EMOJI in cluster else stack
    return next((face for part in (visible, visible[0]) for face in order if face.has(part)), stack[0])


def tab_stop(position: float, stack: Stack) -> float:
    """Where a tab leads. CSS skips a stop that is less than half a space away."""
    space = width(" ", stack)
    return ((position / space + 0.5) // _TAB_SPACES + 1) * _TAB_SPACES * space


def width(line: str, stack: Stack) -> float:
    """In ems."""
    return (_cached_width if len(line) < _CACHED_LENGTH else _width)(line, stack)


def _width(line: str, stack: Stack) -> float:
    if _PLAIN.fullmatch(line):
        return stack[0].width(line)
    position = 0.0
    for number, part in enumerate(line.split("\t")):
        position = tab_stop(position, stack) if number else 0
        position += sum(face.width(run) for face, run in split(part, stack))
    return position


_cached_width = lru_cache(maxsize=8192)(_width)
