"""Where each glyph of a label goes. Every kind of picture draws text from this."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

import bidi  # type: ignore[import-untyped]

from impasto.canvas.drawing import ALIGNMENTS, Label, Path
from impasto.render import fonts
from impasto.render.fonts import Face, Stack

_CACHED_LENGTH = 40
_RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\u200f\u202b\u202e\u2067\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)


class Run(NamedTuple):
    """Text in one face and one direction."""

    text: str
    face: Face
    right_to_left: bool
    glyphs: list[tuple[int, int, int]]
    """Each glyph's id, and its place from the run's left end on the baseline, in font units with y upward."""
    left: float
    """From the line's left end, in ems, like the width."""
    width: float
    is_spaced: bool = False


class Line(NamedTuple):
    runs: list[Run]
    """In reading order."""
    x: float
    baseline: float


def lines(label: Label) -> Iterator[Line]:
    block, font, box = label.block, label.font, label.box
    stack = fonts.stack_of(text := "".join(block.lines), font)
    is_mixed = not text.isascii() and _RIGHT_TO_LEFT.search(text)
    levels = _block_levels(block.lines, block.continued) if is_mixed else None
    for number, line in enumerate(block.lines):
        is_common, own_levels = not levels and len(line) < _CACHED_LENGTH, levels[number] if levels else None
        runs, width = _cached_runs(line, stack) if is_common else _runs(line, stack, own_levels)
        if font.justify and number + 1 in block.continued and " " in line:
            gap = max(0, box.width / font.size - width) / line.count(" ")
            runs, width = _runs(line, stack, own_levels, gap)
        x = box.x + (box.width - width * font.size) * ALIGNMENTS[label.align]
        pitch = font.line_height * font.size
        yield Line(runs, x, box.y + number * pitch + stack[0].baseline(font.size, pitch))


def underlines(label: Label) -> list[Path]:
    """The client's Label gives its underline the same offset and thickness."""
    if not label.font.underline:
        return []
    size = label.font.size
    bars = "".join(
        f"M{line.x:.2f} {line.baseline + size / 8:.2f}h{max(run.left + run.width for run in line.runs) * size:.2f}"
        f"v{size / 16:.2f}H{line.x:.2f}Z"
        for line in lines(label)
        if line.runs
    )
    return [Path(bars, label.color)] if bars else []


def runs_of(line: str, stack: Stack) -> tuple[list[Run], float]:
    """A line on its own, and its width in ems."""
    return _runs(line, stack, _levels(line) if _RIGHT_TO_LEFT.search(line) else None)


def _runs(line: str, stack: Stack, levels: Sequence[int] | None = None, gap: float = 0) -> tuple[list[Run], float]:
    """`gap` widens each space, in ems."""
    if levels is None and "\t" not in line:
        pieces = [(face, text, 0) for face, text in fonts.split(line, stack) if text]
    else:
        pieces = list(_pieces(line, stack, levels or [0] * len(line)))
    placed, left = {}, 0.0
    for index in _left_to_right([level for _, _, level in pieces]) if levels else range(len(pieces)):
        face, text, level = pieces[index]
        if text == "\t":
            left = fonts.tab_stop(left, stack)
            continue
        shaped, glyphs, x = face.shape(text, "rtl" if level % 2 else "ltr"), [], 0
        infos, spacing = shaped.glyph_infos, face.spacing_for(text)
        for number, (glyph, place) in enumerate(zip(infos, shaped.glyph_positions, strict=True), 1):
            glyphs.append((glyph.codepoint, x + place.x_offset, place.y_offset))
            x += place.x_advance
            if (spacing or gap) and (number == len(infos) or infos[number].cluster != glyph.cluster):
                x += round((spacing + gap * (text[glyph.cluster] == " ")) * face.units)
        placed[index] = Run(text, face, level % 2 == 1, glyphs, left, x / face.units, bool(spacing or gap))
        left += x / face.units
    return [placed[index] for index in sorted(placed)], left


_cached_runs = lru_cache(maxsize=2048)(_runs)
"""An agent looks again after each change, and most labels are as they were."""


def _pieces(line: str, stack: Stack, levels: Sequence[int]) -> Iterator[tuple[Face, str, int]]:
    """Cut at each tab, and at each change of face or level."""
    for level, pairs in groupby(zip(line, levels, strict=True), key=lambda pair: pair[1]):
        for part in filter(None, re.split("(\t)", "".join(character for character, _ in pairs))):
            yield from ((face, text, level) for face, text in fonts.split(part, stack))


def _left_to_right(levels: list[int]) -> list[int]:
    """Rule L2 of the Unicode bidirectional algorithm."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        groups = [(deep, list(group)) for deep, group in groupby(order, key=lambda index: levels[index] >= level)]
        order = [index for deep, group in groups for index in (reversed(group) if deep else group)]
    return order


def _block_levels(texts: Sequence[str], continued: frozenset[int]) -> list[list[int]]:
    """A paragraph's first strong letter sets the direction of all its lines."""
    levels = _levels("".join((" " if number in continued else "\n") + text for number, text in enumerate(texts)))
    ends = accumulate(len(text) + 1 for text in texts)
    return [levels[end - len(text) : end] for text, end in zip(texts, ends, strict=True)]


def _levels(text: str) -> list[int]:
    """Each character's embedding level. The library tells them only in its debug output, one for each byte."""
    report = str(bidi.get_display(text, debug=True)).rpartition("levels: [")[2]
    by_byte = re.findall(r"Level\(\s*(\d+)", report)
    return [int(by_byte[end - 1]) for end in accumulate(len(character.encode()) for character in text)]
