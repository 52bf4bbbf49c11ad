"""The types of block that are outlines: shapes, icons, QR codes and drawings."""

import math
from functools import partial
from typing import Any, get_args

import msgspec

from impasto.canvas.checks.contrast import contrast
from impasto.canvas.kinds.base import INK
from impasto.canvas.kinds.design.path_data import reach_of
from impasto.canvas.kinds.design.qr import QUIET_ZONE
from impasto.canvas.outlines import ShapeName
from impasto.canvas.refusal import invalid
from impasto.canvas.values import Record, is_clear, rounded
from impasto.engine.tape import recorded
from impasto.tools.blocks.block_type import LIGHT_INK, SIDES, BlockType, Change, Property
from impasto.tools.blocks.icons import FONT_AWESOME, Icon, icon_named
from impasto.tools.call import Call


class ShapeBlock(BlockType):
    type, kind, label = "shape", "shape", "Shape"
    description = "A card, a rule or a decoration. With text it is a button or a badge."
    default_size, min_size, max_size = (120, 120), (10, 10), (4000, 4000)
    properties = {
        "shape": Property(
            "shape",
            "enum",
            "ellipse",
            "A line is a bar, three tenths as thick as the block is high.",
            choices={"line": "minus"} | {name: name for name in get_args(ShapeName) if name != "minus"},
        ),
        "color": Property("fill", "color", "#6366f1"),
        "strokeColor": Property("stroke", "color", "none"),
        "strokeWidth": Property("strokeWidth", "number", 0, range=(0, 60)),
        "strokeStyle": Property("strokeStyle", "enum", "solid", choices=("solid", "dashed", "dotted")),
        "cornerRadius": Property("radius", "number", 0, "Of a rectangle.", (0, 2000)),
        "sides": Property(None, "integer", 5, "Of a polygon.", (3, 12)),
        "points": Property(None, "integer", 5, "Of a star.", (3, 12)),
        "innerRadius": Property("innerRadius", "number", 40, "Of a star, in percent.", (0, 100), per=100),
        "text": Property("text", "string", ""),
        "textColor": Property("color", "color", "#ffffff", "Left out on a light shape, it is dark."),
        "textSize": Property("fontSize", "number", 24, range=(4, 1000)),
        "isBold": Property("bold", "boolean", False),
    }

    async def prepare(self, call: Call, change: Change) -> None:
        given, fields, shape = change.properties, change.fields, change.after(self.kind)
        names = ("sides", "points") if shape["shape"] == "star" else ("points", "sides")
        if counts := [given[name] for name in names if name in given]:
            fields["sides"] = counts[-1]
        if "innerRadius" in given:  # A fraction is as likely as a percentage, and no star is as thin as 1%.
            percent = given["innerRadius"] * (100 if given["innerRadius"] <= 1 else 1)
            fields["innerRadius"] = round(change.clamp("innerRadius", percent, 5, 95) / 100, 4)
        if given.get("strokeWidth") and is_clear(shape["stroke"]) and "strokeColor" not in given:
            fields["stroke"] = LIGHT_INK if contrast(LIGHT_INK, (change.settings["background"],)) >= 3 else INK
        if not (shape["strokeWidth"] or is_clear(shape["stroke"]) or "strokeWidth" in given):
            fields["strokeWidth"] = 2
        behind = change.settings["background"], shape["fill"]
        if given.get("text") and "textColor" not in given and contrast(shape["color"], behind) < 3:
            fields["color"] = max("#ffffff", INK, key=lambda color: contrast(color, behind))
        if change.before is None:
            fields["padding"] = 4

    def properties_of(self, element: Record) -> Record:
        shown = super().properties_of(element) | {"points" if element["shape"] == "star" else "sides": element["sides"]}
        return {name: value for name, value in shown.items() if name != "borderRadius"}


class IconBlock(BlockType):
    type, kind, label = "icon", "icon", "Icon"
    description = "An icon from search_icons. With a backgroundColor and a borderRadius it is a tile."
    default_size, min_size, max_size = (120, 120), (20, 20), (800, 800)
    properties = {
        "icon": Property("icon", "string", "FaRocket", "Such as FaRocket, or prefix:name from a pack."),
        "iconColor": Property("color", "color", LIGHT_INK, "Left out on a light canvas, it is dark."),
        "backgroundColor": Property("fill", "color", "none"),
        "padding": Property("padding", "number", 0, range=(0, 400)),
    }

    async def prepare(self, call: Call, change: Change) -> None:
        given, fields = change.properties, change.fields
        change.ink("iconColor", "color")
        self.keep_proportions(change)
        if "icon" in given:
            find = partial(icon_named, call, given["icon"])
            icon = await (recorded("icon", find, Icon) if ":" in given["icon"] else find())
            fields |= {"icon": icon.name} if icon.set == FONT_AWESOME else {"icon": icon.name, "art": icon.svg}
        element = change.after(self.kind)
        if "backgroundColor" in given and not ("padding" in given or element["padding"] or is_clear(element["fill"])):
            fields["padding"] = round(min(element["width"], element["height"]) / 4)


class QrBlock(BlockType):
    type, kind, label = "qr", "qr", "QR code"
    description = "A QR code, with its quiet zone."
    default_size, min_size, max_size = (150, 150), (40, 40), (2000, 2000)
    properties = {
        "text": Property("text", "string", "https://example.com"),
        "foregroundColor": Property("color", "color", "#000000"),
        "backgroundColor": Property("fill", "color", "#ffffff"),
        "borderRadius": Property("radius", "number", 8, range=(0, 200)),
    }

    async def prepare(self, call: Call, change: Change) -> None:
        self.keep_proportions(change)
        code = change.after(self.kind)
        behind = change.settings["background"], code["fill"]
        if contrast(code["color"], behind) < 3:
            change.hints.append("Its two colours are too alike for a camera to scan it.")
        elif contrast("#ffffff", behind) > contrast("#ffffff", (*behind, code["color"])):
            change.hints.append("It is light on dark, which some scanners cannot read.")
        # At level M about 0.57 of a large code's modules are data, and a small one has 21 a side.
        modules = max(21, math.sqrt(len(code["text"].encode()) * 8 / 0.57) + 8) + 2 * QUIET_ZONE
        if min(code["width"], code["height"]) < 3 * modules:
            change.hints.append(f"To scan well with this much text it should be {math.ceil(3 * modules)} px or more.")


class DrawingBlock(BlockType):
    type, kind, label = "drawing", "drawing", "Freehand"
    description = "An SVG path or a pen stroke, such as an underline or a hand-drawn arrow."
    default_size, min_size, max_size = (100, 100), (4, 4), (8000, 8000)
    properties = {
        "path": Property("data", "string", "", "SVG path data, within viewWidth by viewHeight."),
        "points": Property("samples", "array", [], "In place of a path: [x, y, pressure] triples, pressure 0 to 1."),
        "viewWidth": Property("viewWidth", "number", 100, "Left out, it holds the whole stroke.", (1, 100_000)),
        "viewHeight": Property("viewHeight", "number", 100, range=(1, 100_000)),
        "strokeColor": Property("stroke", "color", LIGHT_INK, "Left out on a light canvas, it is dark."),
        "strokeWidth": Property("strokeWidth", "number", 6, range=(1, 80)),
        "thinning": Property("thinning", "number", 0.5, "How much pressure changes the width.", (0, 1)),
        "closed": Property("closed", "boolean", False),
        "fillColor": Property("fill", "color", "none"),
    }

    def take(self, given: Record, change: Change) -> None:
        points = {"points": _triples(given["points"], change)} if "points" in given else {}
        super().take(given | points, change)

    async def prepare(self, call: Call, change: Change) -> None:
        given, fields = change.properties, change.fields
        change.ink("strokeColor", "stroke")
        if given.get("points") and "path" not in given:
            fields["data"] = ""
        if change.before is not None:
            return
        if not (given.get("path", "").strip() or given.get("points")):
            fields["data"] = "M4 70C20 10 40 10 50 50S80 90 96 30"
            change.hints.append("It shows a sample stroke until it has a path or points.")
            return
        points = [reach_of(given["path"])] if given.get("path", "").strip() else given["points"]
        for axis, (side, view) in enumerate(zip(SIDES, ("viewWidth", "viewHeight"), strict=True)):
            reach = rounded(max(point[axis] for point in points))
            fields[view] = given.get(view) or min(max(fields.get(side, 4), reach), 100_000)
            fields.setdefault(side, min(max(fields[view], 4), 8000))


def _triples(points: Any, change: Change) -> list[list[float]]:
    """As triples, as pairs, or as one flat list of triples, which may be text."""
    try:
        if isinstance(points, str):
            points = [float(part) for part in points.replace(",", " ").replace(";", " ").split()]
        if isinstance(points, list) and points and not isinstance(points[0], list) and len(points) % 3 == 0:
            points = [points[start : start + 3] for start in range(0, len(points), 3)]
        rows = msgspec.convert(points, list[list[float]])
        if any(len(row) not in (2, 3) for row in rows):
            raise ValueError("one has neither two nor three numbers")
    except (msgspec.ValidationError, ValueError) as error:
        reason = f"The property points must be a list of [x, y, pressure]: {str(error)[:200]}."
        raise invalid("INVALID_PROPERTY", reason, "Pressure runs from 0 to 1, and may be left out.") from None
    pressures = [[*row, 0.5][2] for row in rows]
    change.clamp("pressure", max(pressures, key=lambda pressure: abs(pressure - 0.5), default=0.5), 0, 1)
    return [
        [rounded(row[0]), rounded(row[1]), min(1, max(0, force))] for row, force in zip(rows, pressures, strict=True)
    ]


class PenStroke(BlockType):
    """What a person draws with the pen. It reads as a drawing, and add_block makes none."""

    kind = "freehand"
    properties = {
        "strokeColor": Property("stroke", "color", INK),
        "strokeWidth": Property("strokeWidth", "number", 2, range=(1, 80)),
    }
    shown_as = "drawing"
