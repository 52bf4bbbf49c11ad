"""Elements and backdrops for the web client, which shows the server's drawing of them. This runs in a worker."""

from itertools import groupby

from impasto.canvas.drawing import Picture
from impasto.canvas.geometry import Box
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.values import Record
from impasto.render.backdrops import compose
from impasto.render.layers import paintable
from impasto.render.svg import marks_svg
from impasto.render.typesetting import typeset

_MARGIN = 2


def drawings(subjects: list[Record]) -> list[Record]:
    return [_backdrop(**subject) if "backdrop" in subject else _element(filled(subject)) for subject in subjects]


def _backdrop(backdrop: Record, width: float, height: float) -> Record:
    part = {"svg": compose.as_svg(backdrop, width, height), "box": Box(0, 0, 1, 1)}
    return {"parts": [part], "color": compose.average(backdrop, width, height)}


def _element(element: Record) -> Record:
    """Its pictures stay apart from its SVG, because the client has those files already. Boxes are in fractions."""
    width, height = max(element["width"], 1), max(element["height"], 1)

    def shares(box: Box) -> Box:
        return Box(box.x / width, box.y / height, box.width / width, box.height / height)

    reach = Box(0, 0, width, height).grown(_MARGIN)
    if "strokeWidth" in element:
        reach = reach.grown(round(element["strokeWidth"] + max(width, height) / 4))
    parts: list[Record] = []
    for is_picture, run in groupby(KINDS[element["kind"]].draw(element, typeset), lambda mark: type(mark) is Picture):
        marks = list(run)
        if not is_picture:
            parts.append(
                {"svg": marks_svg((paintable(mark, element, {}) for mark in marks), reach), "box": shares(reach)}
            )
        pictures = (mark for mark in marks if isinstance(mark, Picture))
        parts += (picture._asdict() | {"box": shares(picture.box)} for picture in pictures)
    return {"parts": parts}
