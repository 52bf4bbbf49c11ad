"""A Mermaid diagram as one SVG."""

import json
import math
import re
from bisect import bisect_left
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring

import mmdr

from impasto.canvas.kinds.base import INK
from impasto.canvas.refusal import Refusal
from impasto.render.inert_svg import inert
from impasto.render.mermaid.labels import fit_labels
from impasto.render.mermaid.source import MATH, Source
from impasto.render.svg_root import view_sides

_LINE, _WIDE_LETTER = 19, 12.4
"""The room that the library gives a line of a sequence diagram, and an m."""
_FIRST_TOKEN = 0xE000

_ALWAYS = {
    "look": "classic",
    "layout": "dagre",  # The default, ELK, turns some arrowheads sideways.
    "htmlLabels": False,
    "flowchart": {"htmlLabels": False, "rankSpacing": 90},
    "class": {"rankSpacing": 90},
    "er": {"rankSpacing": 110},
    "sequence": {"forceMenus": False},
}
_SLICES = ("#8fb3ff", "#ffc078", "#8ce0a8", "#ffa3a3", "#c9b1ff", "#7fdde8", "#ffe27a", "#f7a8d8", "#b9d97e", "#c3cad6")
_THEME = {
    "theme": "base",
    "themeVariables": {
        "primaryColor": "#eef3ff",
        "primaryBorderColor": "#5c74b8",
        "primaryTextColor": INK,
        "textColor": INK,
        "lineColor": "#4a5366",
        "secondaryColor": "#ffffff",
        "tertiaryColor": "#f7f8fa",
        "edgeLabelBackground": "#ffffff",
        "activationBkgColor": "#dfe7fb",
        "activationBorderColor": "#5c74b8",
        "actorLineColor": "#c3cce3",
        "sequenceNumberColor": "#ffffff",
        "noteBkgColor": "#fff6d6",
        "noteBorderColor": "#d9b94a",
        "pieOpacity": "1",
        "pieStrokeColor": "#ffffff",
        "pieOuterStrokeColor": "#ffffff",
    }
    | {f"pie{number + 1}": _SLICES[number % len(_SLICES)] for number in range(12)},
}
_NAMES_THEME = re.compile(r"""^\s*theme\s*:|["']theme["']\s*:|[{,]\s*theme\s*:""", re.MULTILINE)
_OPENER = re.compile(r'[{\[("`]|^\s*(loop|alt|opt|par|critical|break|rect|box|subgraph|note\b[^:]*$)', re.IGNORECASE)
_UNCLOSED = re.compile(r"EOF|end of input|[Uu]nterminated|[Uu]nclosed")


def drawn(source: Source) -> Element:
    formulas: list[tuple[Element, int]] = []
    lines = [_without_math(source, number, formulas) for number in range(len(source.lines))]
    made = _attempt(lines)
    if isinstance(made, str):
        raise _located(source, lines, made)
    svg = inert(made)
    if not any("".join(text.itertext()).strip() for text in svg.iter("text")):
        raise source.broken(source.header + 1, "the diagram has nothing in it", "Add its statements below that line.")
    _place_formulas(svg, formulas)
    fit_labels(svg)
    return svg


def _attempt(lines: list[str]) -> Element | str:
    """The library's SVG, or why there is none."""
    text = "\n".join(lines).lstrip("\n")
    settings = _ALWAYS if _NAMES_THEME.search(text) else _ALWAYS | _THEME
    try:
        return fromstring(mmdr.render(f"{text}\n%%{{init: {json.dumps(settings)}}}%%\n").svg())
    except (ValueError, ParseError) as error:
        return str(error)
    except BaseException as error:  # A Rust panic is no Exception, and must not spoil the picture of a whole page.
        if type(error).__name__ != "PanicException":
            raise
        return "this cannot be drawn; look for an unusual character"


def _located(source: Source, lines: list[str], error: str) -> Refusal:
    """The library gives no line. It is the one without which, and all after it, the same error does not come."""

    def fails_alike(end: int) -> bool:
        return _attempt(lines[:end]) == error

    # The offset is not one in the author's text, and a list of over eight expected tokens helps no one.
    cause = re.sub(r"^Diagram parse error \(.*?\): | at \d+$|; expected (?:[^,]*,){8}.*", "", error)
    first = source.header + 1
    if _UNCLOSED.search(error):
        # Cutting inside an earlier, sound block gives this error too, so the search goes back block by block.
        written = [index for index in range(first, len(lines)) if lines[index].strip()]
        openers = [index for index in written if index == written[-1] or _OPENER.search(lines[index])]
        line = next((index + 1 for index in reversed(openers) if not fails_alike(index)), first)
        cause = f"what starts here is never finished ({cause})"
    else:
        line = first + bisect_left(range(first, len(lines)), True, key=fails_alike)
    return source.broken(line, cause[0].lower() + cause[1:] if cause[1:2].islower() else cause)


def _without_math(source: Source, index: int, formulas: list[tuple[Element, int]]) -> str:
    """The library drops math. A formula with a line to itself gets a placeholder of its size; others become text."""
    line = source.lines[index]
    if "$$" not in line:
        return line
    from impasto.render import latex  # Slow to import, and seldom needed here.

    def replaced(found: re.Match[str]) -> str:
        starts = re.search(r"(:|\sas|<br\s*/?>)\s*$", line[: found.start()])
        if source.type != "sequenceDiagram" or not (starts and re.match(r"\s*(;?\s*$|<br)", line[found.end() :])):
            return latex.as_text(found[1]).replace(";", ",")
        svg = latex.drawn(found[1], INK)
        width, height = (side * 16 / latex.SIZE for side in view_sides(svg))
        rows = min(math.ceil(height / _LINE), 3 if starts[1].endswith("as") else 20)
        scale = min(1, rows * _LINE / height)
        svg.attrib |= {"width": f"{width * scale:.2f}", "height": f"{height * scale:.2f}"}
        formulas.append((svg, rows))
        return "<br/>".join([chr(_FIRST_TOKEN + len(formulas) - 1) + "m" * int(width * scale / _WIDE_LETTER)] * rows)

    try:
        return MATH.sub(replaced, line)
    except Refusal as refusal:
        raise source.broken(index + 1, refusal.details.get("cause", refusal.reason)) from None


def _place_formulas(svg: Element, formulas: list[tuple[Element, int]]) -> None:
    middles: list[float] = []
    for text in list(svg.iter("text")) if formulas else ():
        number = ord("".join(text.itertext()).strip()[:1] or " ") - _FIRST_TOKEN
        if not 0 <= number < len(formulas):
            continue
        formula, rows = formulas[number]
        shifts = [part.get("dy", "0") for part in text.iter()]
        middles.append(
            float(text.get("y", 0)) + sum(float(dy.removesuffix("em")) * (16 if "em" in dy else 1) for dy in shifts)
        )
        x = float(text.get("x", 0))
        text.clear()
        text.tag = "g"
        if len(middles) == rows:
            left, top, width, height = map(float, formula.attrib["viewBox"].split())
            scale = float(formula.attrib["width"]) / width
            corner = x - (left + width / 2) * scale, sum(middles) / rows - (top + height / 2) * scale
            place = f"translate({corner[0]:.2f} {corner[1]:.2f}) scale({scale:.4f})"
            SubElement(text, "g", transform=place, fill=INK, stroke="none").extend(formula)
            middles.clear()
