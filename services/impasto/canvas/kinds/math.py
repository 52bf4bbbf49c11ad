"""A formula. Its text is LaTeX."""

from collections.abc import Collection
from typing import Annotated

from msgspec import Meta

from impasto.canvas.kinds.base import INK
from impasto.canvas.kinds.figure import Figure, FigureFields
from impasto.canvas.limits import MAX_COORDINATE
from impasto.canvas.values import Color, Record, rounded


class MathFields(FigureFields):
    color: Color = INK
    font_size: Annotated[float, Meta(ge=1, le=2000, description="Changing it resizes the element.")] = 24


class Math(Figure):
    name = "math"
    fields = MathFields
    inputs = frozenset({"fontSize"})

    def interpret(self, before: Record | None, element: Record, written: Collection[str]) -> Record:
        if before is None or "width" in written or "height" in written:
            return {}
        ratio, margin = element["fontSize"] / before["fontSize"], 2 * element["padding"]
        sides = {side: max(element[side] - margin, 0) * ratio + margin for side in ("width", "height")}
        return {side: rounded(min(length, MAX_COORDINATE)) for side, length in sides.items()}
