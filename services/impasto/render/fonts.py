"""Which font draws each character, and how wide. The web client is served the same files."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any

import uharfbuzz

from impasto.canvas.drawing import Font
from impasto.canvas.metrics import EMOJI_FONT, FONT_RANGES, FONT_STACKS, HAN_FONTS
from impasto.render.families import FONT_FOLDER as FONT_FOLDER
from impasto.render.families import Cut, cuts_of, nearest

_CACHED_LENGTH = 200
_TAB_SPACES = 4
_AS_EMOJI = "\ufe0f"
_FIRST_HAN_FONT = "Noto Sans SC"
_INVISIBLE = re.compile("[\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e0fff]")
_PLAIN = re.compile("[ -~\xa0-\u0131\u0134-\u0148\u014a-\u017f\u0400-\u045f]*")
_HAVE_ALL_PLAIN = ("Inter", "JetBrains Mono")
_SLANT = 0.25
"""Chromium's, for italics in a family that has none."""
_NO_LIGATURES = dict.fromkeys(("liga", "clig", "calt"), False)
_JOINED = re.compile("[\u0600-\u08ff\ufb50-\ufdff\ufe70-\ufefc]")


@lru_cache(maxsize=256)
def _opened(cut: Cut, slanted: bool) -> Any:
    font = uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(cut.path))))
    if slanted:
        font.synthetic_slant = _SLANT
    return font


class Face:
    """One font file, with a letter spacing in ems. It is mapped into memory when a text first needs it."""

    def __init__(self, cut: Cut, slanted: bool, spacing: float, is_fallback: bool) -> None:
        self.cut, self.family, self.slanted, self.spacing = cut, cut.family, slanted, spacing
        self.name = cut.name + "Slanted" * slanted
        ranges = FONT_RANGES.get(cut.family) if is_fallback else None
        spans = [span.split("-") for span in (ranges or "0-10FFFF").split()]
        self._ranges = [range(int(span[0], 16), int(span[-1], 16) + 1) for span in spans]

    @cached_property
    def font(self) -> Any:
        return _opened(self.cut, self.slanted)

    @cached_property
    def units(self) -> int:
        """Font units to the em."""
        return int(self.font.face.upem)

    @cached_property
    def _extents(self) -> tuple[float, float]:
        extents = self.font.get_font_extents("ltr")
        return extents.ascender / self.units, -extents.descender / self.units

    def baseline(self, size: float, pitch: float) -> int:
        """How far below the top of a line its baseline lies. CSS centres ascent plus descent, and Chromium rounds."""
        above, below = self._extents
        ascent, descent = int(above * size + 0.5), int(below * size + 0.5)
        lift = descent < below * size  # On Linux it takes a pixel from the ascent rather than cut a descent.
        return ascent - lift + int((pitch - ascent - descent) // 2)

    def has(self, cluster: str) -> bool:
        in_range = all(any(ord(character) in span for span in self._ranges) for character in cluster)
        return in_range and all(glyph.codepoint for glyph in self.shape(cluster).glyph_infos)

    def shape(self, text: str, direction: str | None = None) -> Any:
        buffer = uharfbuzz.Buffer()
        buffer.add_str(text)
        if direction:
            buffer.direction = direction
        buffer.guess_segment_properties()
        uharfbuzz.shape(self.font, buffer, _NO_LIGATURES if self.spacing else None)
        return buffer

    def has_plain(self, text: str) -> bool:
        """Whether it is sure to draw all of a text, with no need to look at clusters."""
        return bool(_PLAIN.fullmatch(text)) and (self.family in _HAVE_ALL_PLAIN or (not text or self.has(text)))

    def spacing_for(self, text: str) -> float:
        """Browsers do not pull apart letters that join."""
        return 0 if self.spacing and _JOINED.search(text) else self.spacing

    def width(self, text: str) -> float:
        if not text:
            return 0
        shaped = self.shape(text)
        ems = float(sum([place.x_advance for place in shaped.glyph_positions]) / self.units)
        if spacing := self.spacing_for(text):
            ems += spacing * len({glyph.cluster for glyph in shaped.glyph_infos})
        return ems


Stack = tuple[Face, ...]

_face = lru_cache(maxsize=1024)(Face)


def stack_of(text: str, font: Font) -> Stack:
    """The faces to try, in order, for any part of a label's text. A family that is not here is drawn as sans."""
    family, han_font = (cuts_of(font.family) or cuts_of("sans"))[0].family, _FIRST_HAN_FONT
    if not text.isascii():
        han_font = next((name for name, sign in HAN_FONTS.items() if re.search(sign, text)), han_font)
    return _stack(family, font.shown_weight, font.italic, font.letter_spacing / font.size, han_font)


def stack_for(text: str, name: str, bold: bool) -> Stack:
    return stack_of(text, Font(name, 16, bold))


@lru_cache(maxsize=512)
def _stack(first: str, weight: int, italic: bool, spacing: float, han_font: str) -> Stack:
    families = [first, *FONT_STACKS["sans"]]
    families.insert(families.index(_FIRST_HAN_FONT, 1), han_font)
    cuts = (nearest(cuts_of(family), weight, italic) for family in dict.fromkeys(families))
    # HarfBuzz cannot paint a slanted colour glyph.
    return tuple(
        _face(cut, italic and not cut.italic and cut.family != EMOJI_FONT, spacing, cut.family != first) for cut in cuts
    )


def clusters(text: str) -> Iterator[str]:
    """What a reader takes for single characters."""
    if _PLAIN.fullmatch(text):
        return iter(text)
    from icu4py.breakers import CharacterBreaker  # A server that sees only plain text never loads ICU.

    return iter(CharacterBreaker(text, "en"))


def split(text: str, stack: Stack) -> list[tuple[Face, str]]:
    """Runs of one face: for each cluster the first that has all of it, as in a browser."""
    if stack[0].has_plain(text):
        return [(stack[0], text)]
    return [(face, "".join(run)) for face, run in groupby(clusters(text), lambda cluster: _face_for(cluster, stack))]


@lru_cache(maxsize=8192)
def _face_for(cluster: str, stack: Stack) -> Face:
    if not (visible := _INVISIBLE.sub("", cluster)):
        return stack[0]
    order = sorted(stack, key=lambda face: face.family != EMOJI_FONT) if _AS_EMOJI in cluster else stack
    return next((face for part in (visible, visible[0]) for face in order if face.has(part)), stack[0])


def tab_stop(position: float, stack: Stack) -> float:
    """Where a tab leads. CSS skips a stop that is less than half a space away."""
    space = width(" ", stack)
    return ((position / space + 0.5) // _TAB_SPACES + 1) * _TAB_SPACES * space if space > 0 else position


def width(line: str, stack: Stack) -> float:
    """In ems."""
    return (_cached_width if len(line) < _CACHED_LENGTH else _width)(line, stack)


def _width(line: str, stack: Stack) -> float:
    if stack[0].has_plain(line):
        return stack[0].width(line)
    position = 0.0
    for number, part in enumerate(line.split("\t")):
        position = tab_stop(position, stack) if number else 0
        position += sum(face.width(run) for face, run in split(part, stack))
    return position


_cached_width = lru_cache(maxsize=8192)(_width)
