"""A paragraph whose words have several styles."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from markdown_it.token import Token

from impasto.canvas.drawing import ALIGNMENTS, Font, Label
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.present.card import ACCENT, GREY, Card, Spot

_PITCH = 1.5
_WIDE = "\u2e80-\u9fff\uac00-\ud7a3\uf900-\ufaff"
_WORD = re.compile(rf"\n|[{_WIDE}][、。，！？：；）」』]* *|[^ \n{_WIDE}]+ *| +")
_BREAKS_AFTER = re.compile(rf"[ \n{_WIDE}\uff00-\uffef]")
_OPENS = re.compile(r"(https?://|mailto:)", re.IGNORECASE)
_RIGHT_TO_LEFT = re.compile(r"[\W\d_]*[\u0590-\u08ff]")


class Style(NamedTuple):
    font: Font
    color: str
    link: str = ""
    is_struck: bool = False


Span = tuple[str, Style]


def spans_of(tokens: Sequence[Token], style: Style) -> list[Span]:
    spans, styles = [], [style]
    for token in tokens:
        now = styles[-1]
        if token.nesting < 0:
            styles.pop()
        elif token.nesting > 0:
            styles.append(_entered(now, token))
        elif token.type == "code_inline":
            spans.append((token.content, now._replace(font=now.font._replace(family="mono", size=now.font.size * 0.9))))
        elif token.type == "image":  # Loading it would tell another host who reads the canvas.
            spans.append((f"[{token.content or 'image'}]", _linked(now, str(token.attrs["src"]))))
        elif text := {"softbreak": " ", "hardbreak": "\n"}.get(token.type, token.content):
            spans.append((text.replace("\t", " "), now))
    return _joined(spans)


def _joined(spans: Sequence[Span]) -> list[Span]:
    return [("".join(text for text, _ in same), style) for style, same in groupby(spans, key=lambda span: span[1])]


def _entered(style: Style, token: Token) -> Style:
    if token.tag == "a":
        return _linked(style, str(token.attrs["href"]))
    if token.tag == "s":
        return style._replace(is_struck=True)
    return style._replace(
        font=style.font._replace(bold=True) if token.tag == "strong" else style.font._replace(italic=True)
    )


def _linked(style: Style, address: str) -> Style:
    return style._replace(color=ACCENT, link=address) if _OPENS.match(address) else style


def width_of(card: Card, spans: Sequence[Span]) -> float:
    return sum(card.measure(text, style.font) for text, style in spans)


def paint(card: Card, spans: Sequence[Span], box: Box, size: float, align: str = "left") -> float:
    """From the top of a box. Gives the height taken."""
    is_reversed = bool(spans and _RIGHT_TO_LEFT.match(spans[0][0]))
    shift, pitch, y = 1 if is_reversed else ALIGNMENTS[align], round(size * _PITCH), box.y
    for line in _lines(card, spans, max(box.width, size)):
        blocks = [(card.typeset(text, style.font, None), style) for text, style in line]
        x = box.x + (box.width - sum(block.width for block, _ in blocks)) * shift
        for block, style in reversed(blocks) if is_reversed else blocks:
            place = Box(x, y + (pitch - block.height) / 2, block.width, block.height)
            if style.font.family == "mono":
                card.box(place.grown(1.5), GREY.wash, 3)
            card.marks.append(Label(block, style.font, style.color, place, "left"))
            if style.is_struck:
                card.line(f"M{x:.2f} {y + pitch / 2 + 1:.2f}h{block.width:.2f}", style.color)
            if style.link:
                card.line(f"M{x:.2f} {place.bottom - 1:.2f}h{block.width:.2f}", style.color, 0.8)
                card.spots.append(Spot("link", style.link, place))
            x += block.width
        y += pitch
    return y - box.y


def _lines(card: Card, spans: Sequence[Span], width: float) -> Iterator[list[Span]]:
    if len(spans) == 1:
        text, style = spans[0]
        yield from ([(line, style)] for line in card.typeset(text, style.font, width).lines)
        return
    line: list[Span] = []
    used = 0.0
    for word in _words(spans):
        needed = width_of(card, word)
        if word[-1][0] == "\n" and len(word) == 1:
            yield _joined(line)
            line, used = [], 0
            continue
        if line and used + needed > width:
            yield _joined([*line[:-1], (line[-1][0].rstrip(" "), line[-1][1])])
            line, used = [], 0
        if needed <= width:
            line += word
            used += needed
            continue
        for text, style in word:  # Wider than a line, so it is cut wherever it must be.
            for part in card.typeset(text, style.font, width).lines:
                if line and used + card.measure(part, style.font) > width:
                    yield _joined(line)
                    line, used = [], 0
                line.append((part + " " * (text.endswith(f"{part} ")), style))
                used += card.measure(line[-1][0], style.font)
    if line:
        yield _joined(line)


def _words(spans: Sequence[Span]) -> Iterator[list[Span]]:
    """A word may have several styles, as a bold one with its plain comma has."""
    word: list[Span] = []
    for text, style in spans:
        for piece in _WORD.findall(text):
            if word and (piece == "\n" or _BREAKS_AFTER.match(word[-1][0][-1])):
                yield word
                word = []
            word.append((piece, style))
    if word:
        yield word
