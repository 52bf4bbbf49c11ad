"""A line of text in SVG. No viewer has our fonts, so it is outlines, under unseen words that can be searched."""

import base64
import io
from html import escape

from impasto.canvas.metrics import FONT_STACKS
from impasto.render import glyphs
from impasto.render.fonts import Face
from impasto.render.lettering import Line, Run

_EMOJI_PIXELS = 192
_USUAL = frozenset(FONT_STACKS["mono"])


class Outlines:
    """Draws lines for one document, which holds each glyph's shape once."""

    def __init__(self) -> None:
        self._shapes: dict[str, str] = {}
        self._faces: dict[str, int] = {}

    def definitions(self) -> str:
        return f"<defs>{''.join(self._shapes.values())}</defs>"

    def draw(self, line: Line, size: float, paint: str) -> str:
        """`paint` is CSS."""
        parts = []
        for run in line.runs:
            uses = (
                f'<use href="#{name}" x="{x}"' + (f' y="{y}"/>' if y else "/>")
                for glyph, x, y in run.glyphs
                if (name := self._name(run.face, glyph))
            )
            parts.append(_outlined(line, run, size, "".join(uses)))
        return f'<g style="{escape(paint)};stroke:none">{"".join(parts)}</g>'

    def _name(self, face: Face, glyph: int) -> str | None:
        name = f"f{self._faces.setdefault(face.name, len(self._faces))}g{glyph}"
        if name not in self._shapes:
            self._shapes[name] = _shape(name, face, glyph)
        return name if self._shapes[name] else None


def _outlined(line: Line, run: Run, size: float, shapes: str) -> str:
    scale = size / run.face.units
    place = f"matrix({scale:.6g} 0 0 {-scale:.6g} {line.x + run.left * size:.2f} {line.baseline:.2f})"
    # Some viewers paint a colour font whatever its fill.
    unseen = "opacity:0" if glyphs.is_coloured(run.face) else "fill:#000;fill-opacity:0"
    return f'<g transform="{place}">{shapes}</g>{_text(line, run, size, unseen)}'


def _shape(name: str, face: Face, glyph: int) -> str:
    if not glyphs.is_coloured(face):
        return (data := glyphs.outline(face, glyph)) and f'<path id="{name}" d="{data}"/>'
    if (stamp := glyphs.stamp(face, glyph, _EMOJI_PIXELS / face.units, 0)) is None:
        return ""
    stamp.image.save(png := io.BytesIO(), "PNG")
    scale = face.units / _EMOJI_PIXELS
    return (
        f'<image id="{name}" transform="scale({scale:g} {-scale:g})" x="{stamp.left}" y="{stamp.top}" '
        f'width="{stamp.image.width}" height="{stamp.image.height}" '
        f'href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'
    )


def words(line: Line, size: float, paint: str) -> str:
    """For the PDF writer, which has the bundled fonts. What it would set otherwise than we do goes as outlines."""
    parts = []
    for run in line.runs:
        cut = run.face.cut
        is_usual = cut.family in _USUAL and cut.weight in (400, 700) and not (cut.italic or run.face.slanted)
        if glyphs.is_coloured(run.face) or (is_usual and not run.is_spaced):
            parts.append(_text(line, run, size, paint))
            continue
        shapes = "".join(
            f'<path transform="translate({x} {y})" d="{data}"/>'
            for glyph, x, y in run.glyphs
            if (data := glyphs.outline(run.face, glyph))
        )
        parts.append(f'<g style="{escape(paint)};stroke:none">{_outlined(line, run, size, shapes)}</g>')
    return "".join(parts)


def _text(line: Line, run: Run, size: float, paint: str) -> str:
    """One positioned <text> for each run. The PDF writer's own choice of fonts fails on mixed lines."""
    family = run.face.family if run.face.family in _USUAL else FONT_STACKS["sans"][0]
    font = f"font-family:'{family}';font-size:{size:g}px;font-weight:{700 if run.face.cut.weight > 500 else 400}"
    return run.text.strip() and (
        f'<text x="{line.x + run.left * size:.2f}" y="{line.baseline:.2f}" xml:space="preserve" '
        f'style="{font};text-anchor:start;{escape(paint)}">{escape(_directed(run))}</text>'
    )


def _directed(run: Run) -> str:
    """On its own, punctuation at a run's edge would be read left to right."""
    ends_in_letters = run.text[0].isalpha() and run.text[-1].isalpha()
    return f"\u200f{run.text}\u200f" if run.right_to_left and not ends_in_letters else run.text
