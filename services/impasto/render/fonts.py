"""The bundled fonts. The web client is served the same files."""

import unicodedata
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import uharfbuzz

from impasto.canvas.metrics import FONT_STACKS

FONT_FOLDER = Path(__file__).parent.parent / "static" / "fonts"

_JOINERS = "\u200c\u200d"
_CACHED_LENGTH = 200


class Run(NamedTuple):
    """Text that one font draws."""

    text: str
    family: str
    width: float
    """In ems."""


@cache
def _font(family: str, bold: bool) -> uharfbuzz.Font:
    path = FONT_FOLDER / f"{family.replace(' ', '')}-{'Bold' if bold else 'Regular'}.ttf"
    return uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(path))))


@cache
def baseline_offset(stack: str) -> float:
    """How far below the middle of a line its baseline lies, in ems. CSS centres ascent plus descent."""
    font = _font(FONT_STACKS[stack][0], False)
    extents = font.get_font_extents("ltr")
    return float((extents.ascender + extents.descender) / 2 / font.face.upem)


def runs(text: str, stack: str, bold: bool) -> list[Run]:
    """Split a line by the first font of the stack that has each character, as a browser does."""
    families = FONT_STACKS[stack]
    if text.isascii():
        return [Run(text, families[0], _shaped_width(text, families[0], bold))]
    chosen: list[str] = []
    for character in text:
        attaches = chosen and (character in _JOINERS or unicodedata.category(character) in ("Mn", "Me"))
        having = (family for family in families if _font(family, bold).get_nominal_glyph(ord(character)))
        chosen.append(chosen[-1] if attaches else next(having, families[0]))
    parts = groupby(zip(chosen, text, strict=True), key=lambda pair: pair[0])
    texts = ((family, "".join(character for _, character in part)) for family, part in parts)
    return [Run(part, family, _shaped_width(part, family, bold)) for family, part in texts]


def width(text: str, stack: str, bold: bool) -> float:
    """In ems."""
    return (_cached_width if len(text) < _CACHED_LENGTH else _width)(text, stack, bold)


def _width(text: str, stack: str, bold: bool) -> float:
    return sum(run.width for run in runs(text, stack, bold))


_cached_width = lru_cache(maxsize=8192)(_width)


def _shaped_width(text: str, family: str, bold: bool) -> float:
    if not text:
        return 0
    font, buffer = _font(family, bold), uharfbuzz.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    uharfbuzz.shape(font, buffer)
    return float(sum(position.x_advance for position in buffer.glyph_positions) / font.face.upem)
