"""Breaking text into lines the way that Chromium does with `white-space: pre-wrap; overflow-wrap: break-word`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from impasto.canvas.drawing import Font, TextBlock
from impasto.render import fonts

_SLACK = 0.02
_CACHED_LENGTH = 100
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_HANGING = " \t\u3000"
"""At the end of a line these hang over its edge."""
_SOFT_HYPHEN = "\xad"
_ASCII_BREAKS = re.compile(
    r"""
      (?<=[ \t]) (?=[^ \t])
    | (?<=[!"\#%&)*+,.:;=>\\\]|}~]) (?=[(<\[{])
    | (?<=-) (?=[!-~]) (?![!$),./0-9:;?\]}])
    | (?<=[0-9A-Za-z]-) (?=[0-9])
    | (?<=\?) (?=[!-~]) (?![!"'),./:;?\]}])
    """,
    re.VERBOSE,
)
"""Chromium breaks after any space, and has a table of its own for pairs of ASCII characters."""


def typeset(text: str, font: Font, max_width: float | None) -> TextBlock:
    # The stack is part of what is remembered, since a family may be fetched between two calls.
    stack = fonts.stack_of(text, font)
    return (_cached_typeset if len(text) < _CACHED_LENGTH else _typeset)(text, font, stack, max_width)


def _typeset(text: str, font: Font, stack: fonts.Stack, max_width: float | None) -> TextBlock:
    room = float("inf") if max_width is None else (max_width + _SLACK) / font.size
    lines: list[str] = []
    continued: list[int] = []
    widest = 0.0
    for paragraph in printable(text).split("\n"):
        if (width := fonts.width(paragraph, stack)) <= room or not paragraph:
            lines.append(paragraph)
        else:
            wrapped = list(_wrapped(paragraph, stack, room, width))
            continued += range(len(lines) + 1, len(lines) + len(wrapped))
            lines += wrapped
            width = max(fonts.width(line, stack) for line in wrapped)
        widest = max(widest, width)
    return TextBlock(tuple(lines), widest * font.size, len(lines) * font.size * font.line_height, frozenset(continued))


_cached_typeset = lru_cache(maxsize=2048)(_typeset)


def printable(text: str) -> str:
    return text if text.isprintable() else _CONTROLS.sub("", text)


def _wrapped(paragraph: str, stack: fonts.Stack, room: float, width: float) -> Iterator[str]:
    """Whole lines are measured, because kerning, joining and tabs make a line differ from the sum of its words."""
    words = _breaks(paragraph)
    letters: list[int] = []
    start, usual_length = 0, max(room, 0) / (abs(width) or 1) * len(paragraph)

    def line(end: int) -> str:
        text = paragraph[start:end]
        return text[:-1] + "-" if text[-1] == _SOFT_HYPHEN and end < len(paragraph) else text.rstrip(_HANGING)

    def fits(end: int) -> bool:
        return fonts.width(line(end), stack) <= room

    while start < len(paragraph):
        first_word = bisect_right(words, start)
        ends, first = words, first_word
        if words[first] - start > 2 * usual_length or not fits(words[first]):
            letters = letters or _letter_ends(paragraph)
            ends, first = letters, bisect_right(letters, start)
        end = ends[_last(fits, ends, first, bisect_right(ends, start + usual_length + 1) - 1)]
        if end > words[first_word]:
            end = words[bisect_right(words, end) - 1]
        yield line(end)
        start = end


def _last(fits: Callable[[int], bool], ends: Sequence[int], first: int, guess: int) -> int:
    """The index of the last end that fits, and at least `first`. The search widens from a guess."""
    low, step = max(first, guess), 1
    high = low + 1
    while low > first and not fits(ends[low]):
        low, high, step = max(first, low - step), low, step * 2
    while high < len(ends) and fits(ends[high]):
        low, high, step = high, min(len(ends), high + step), step * 2
    return bisect_left(ends, True, low + 1, high, key=lambda end: not fits(end)) - 1


def _breaks(paragraph: str) -> list[int]:
    """Where a line may end."""
    found = [match.start() for match in _ASCII_BREAKS.finditer(paragraph)]
    if paragraph.isascii():
        return [*found, len(paragraph)]
    from icu4py.breakers import LineBreaker

    by_unicode = accumulate(map(len, LineBreaker(paragraph, "en@lb=normal")))
    return sorted({*found, *(end for end in by_unicode if not paragraph[end - 1 : end + 1].isascii()), len(paragraph)})


def _letter_ends(paragraph: str) -> list[int]:
    ends = accumulate(map(len, fonts.clusters(paragraph)))
    return [end for end in ends if end == len(paragraph) or paragraph[end] not in _HANGING]
