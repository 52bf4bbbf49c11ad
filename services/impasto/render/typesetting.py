"""Breaking text into lines the way that a browser does with `white-space: pre-wrap; overflow-wrap: break-word`."""

from collections.abc import Callable, Iterator

from icu4py.breakers import CharacterBreaker, LineBreaker

from impasto.canvas.drawing import Font, TextBlock
from impasto.canvas.metrics import LINE_HEIGHT
from impasto.render import fonts

_SLACK = 0.02


def typeset(text: str, font: Font, max_width: float | None) -> TextBlock:
    def measure(part: str) -> float:
        return fonts.width(part, font.family, font.bold) * font.size

    lines: list[str] = []
    for paragraph in text.replace("\r", "").replace("\t", "    ").split("\n"):
        if max_width is None or measure(paragraph) <= max_width + _SLACK:
            lines.append(paragraph)
        else:
            lines += _wrapped(paragraph, max_width + _SLACK, measure)
    return TextBlock(tuple(lines), max(map(measure, lines)), len(lines) * font.size * LINE_HEIGHT)


def _wrapped(paragraph: str, max_width: float, measure: Callable[[str], float]) -> Iterator[str]:
    line, used = "", 0.0
    for word in _words(paragraph):
        too_long = measure(word.rstrip(" ")) > max_width
        if too_long and line:
            yield line.rstrip(" ")
            line, used = "", 0
        for piece in CharacterBreaker(word, "en") if too_long else [word]:
            # Spaces at the end of a line hang over its edge.
            if line and piece.strip(" ") and used + measure(piece.rstrip(" ")) > max_width:
                yield line.rstrip(" ")
                line, used = "", 0
            line += piece
            used += measure(piece)
    yield line.rstrip(" ")


def _words(paragraph: str) -> Iterator[str]:
    """Unicode's break opportunities, less the one that Chromium ignores: between a slash and ASCII."""
    word = ""
    for segment in LineBreaker(paragraph, "en"):
        if word and not (word.endswith("/") and segment[0].isascii()):
            yield word
            word = ""
        word += segment
    yield word
