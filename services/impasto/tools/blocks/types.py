"""The types of block, but for HTML."""

import math
from functools import partial
from typing import Any, get_args

import msgspec

from impasto.canvas.checks.contrast import contrast
from impasto.canvas.kinds import KINDS
from impasto.canvas.kinds.base import INK
from impasto.canvas.kinds.design.code import largest_size
from impasto.canvas.kinds.design.highlighting import THEMES
from impasto.canvas.kinds.design.path_data import reach_of
from impasto.canvas.kinds.design.qr import QUIET_ZONE
from impasto.canvas.metrics import LINE_HEIGHT
from impasto.canvas.outlines import ShapeName
from impasto.canvas.refusal import invalid
from impasto.canvas.values import Record, is_clear, rounded
from impasto.engine.tape import recorded
from impasto.tools.blocks.block_type import BlockType, Change, Property
from impasto.tools.blocks.icons import FONT_AWESOME, Icon, icon_named
from impasto.tools.call import Call
from impasto.tools.fonts import font_hints
from impasto.tools.images import StoredImage, take_image

LIGHT_INK = "#f3f4f6"

_SIDES = ("width", "height")
_SRC = Property("src", "string", "", "An https: or data: URL, or the src of an upload.")
_NO_PICTURE = (
    "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 100'><path d='M0 0H100V100H0Z' "
    "fill='%23d5d9e0'/><path d='M26 68L43 44L55 60L62 52L74 68ZM64 32a6 6 0 1 0 .1 0' fill='%23959cab'/></svg>"
)


def _ink(change: Change, name: str, field: str) -> None:
    """The default is light, for a dark canvas. On a light one it would not show."""
    is_open = change.before is None and name not in change.properties
    if is_open and contrast(LIGHT_INK, (change.settings["background"],)) < 3:
        change.fields[field] = INK


async def _take_src(call: Call, change: Change) -> StoredImage | None:
    if not change.fields.get("src"):
        return None
    image = await take_image(call, change.fields["src"])
    sent = getattr(call.arguments, "properties", {})
    if sent.get("src", "").startswith("data:"):
        sent["src"] = image.src  # So that the log holds no copy of the file.
    change.fields["src"] = image.src
    return image


class CodeBlock(BlockType):
    type, kind, label = "code", "code", "Code"
    description = "Highlighted code in a window. With no height it fits the code; with a width, its font size follows."
    default_size, min_size, max_size = (460, 140), (415, 140), (2050, 2050)
    properties = {
        "code": Property("text", "string", ""),
        "lang": Property("language", "string", "jsx", "Such as python, typescript, rust, bash, json or text."),
        "theme": Property("theme", "enum", "coldarkDark", choices=tuple(THEMES)),
        "wintitle": Property("title", "string", ""),
        "winstyle": Property(
            "windowStyle",
            "enum",
            "mac",
            choices={
                name: name.lower() for name in ("mac", "windows", "retro", "paper", "GTK", "gnome", "pixel", "konsole")
            },
        ),
        "tabs": Property("tab", "boolean", False, "Shows the title as a tab."),
        "linenumbers": Property("lineNumbers", "boolean", False),
        "wraplines": Property("wrap", "boolean", False),
        "bgcolor": Property("fill", "color", "none", "With none it is the theme's."),
        "fontSize": Property("fontSize", "number", 14, "Code that would not fit is drawn smaller.", (8, 96)),
        "borderRadius": Property("radius", "number", 12, range=(0, 200)),
    }

    async def prepare(self, call: Call, change: Change) -> None:
        if change.before is None and "code" not in change.properties:
            change.fields["text"] = 'console.log("Hello");'
        fields, element = change.fields, change.after(self.kind)
        if change.before is None and "width" not in fields and "height" not in fields:
            fields["autoSize"] = True
            return
        follows = element["autoHeight"] if change.before and "height" not in fields else "height" not in fields
        fitting = largest_size(element, element["width"], math.inf if follows else element["height"])
        if change.before is None:
            fields["autoHeight"] = follows
            if "fontSize" not in change.properties:
                fields["fontSize"] = max(14, min(math.floor(fitting), round(element["width"] / 32)))
        wanted = change.after(self.kind)["fontSize"]
        if fitting < 0.9 * wanted and not element["wrap"] and not (element["autoSize"] and "width" not in fields):
            change.hints.append(
                f"The code is drawn at {fitting:.0f} px, to fit. Enlarge the block, or shorten the code."
            )


class TextBlock(BlockType):
    type, kind, label = "text", "text", "Text"
    description = "A headline or a paragraph. With a width it wraps. Its height always follows its text."
    default_size, min_size, max_size = (85, 45), (50, 20), (4000, 4000)
    properties = {
        "text": Property("text", "string", "Text"),
        "sizing": Property(
            None, "enum", "auto", "auto: the width follows too.", choices=("auto", "fixed-width", "fixed")
        ),
        "color": Property("color", "color", LIGHT_INK, "Left out on a light canvas, it is dark."),
        "textSize": Property("fontSize", "number", 24, range=(4, 1000)),
        "isBold": Property("bold", "boolean", False),
        "isItalic": Property("italic", "boolean", False),
        "isUnderline": Property("underline", "boolean", False),
        "fontFamily": Property("fontFamily", "string", "sans", "A family from search_fonts."),
        "fontSource": Property(
            None, "enum", "default", "A family loads by itself.", choices=("default", "system", "google")
        ),
        "fontWeight": Property("fontWeight", "integer", 400, range=(100, 900)),
        "textAlign": Property(None, "enum", "left", choices=("left", "center", "right", "justify")),
        "lineHeight": Property("lineHeight", "number", LINE_HEIGHT, "Times the size. 0 gives the default.", (0, 4)),
        "letterSpacing": Property("letterSpacing", "number", 0, "In pixels.", (-50, 200)),
    }

    async def prepare(self, call: Call, change: Change) -> None:
        given, fields = change.properties, change.fields
        _ink(change, "color", "color")
        if "sizing" in given or change.before is None:
            fields["autoSize"] = given.get("sizing", "fixed" if "width" in fields else "auto") == "auto"
        if fields.pop("height", None) is not None and (given.get("sizing") == "fixed" or not fields):
            change.hints.append("A text block's height follows its text, so the height was left out.")
        if "textAlign" in given:
            fields |= {
                "justify": given["textAlign"] == "justify",
                "align": given["textAlign"].replace("justify", "left"),
            }
        if "lineHeight" in given:
            fields["lineHeight"] = change.clamp("lineHeight", given["lineHeight"] or LINE_HEIGHT, 0.1, 4)
        if "fontWeight" in given:
            nearest = round(given["fontWeight"] / 100) * 100
            fields["fontWeight"] = change.clamp("fontWeight", given["fontWeight"], nearest, nearest)
        if given.keys() & {"fontFamily", "fontWeight", "isBold", "isItalic"}:
            text = change.after(self.kind)
            family, weight = text["fontFamily"].strip() or "sans", max(text["fontWeight"], 700 * text["bold"])
            KINDS[self.kind].schema.check({"fontFamily": family})
            fields["fontFamily"], hints = await font_hints(call, family, weight, text["italic"])
            change.hints += hints

    def properties_of(self, element: Record) -> Record:
        return super().properties_of(element) | {
            "sizing": "auto" if element["autoSize"] else "fixed-width",
            "textAlign": "justify" if element["justify"] else element["align"],
        }


class ImageBlock(BlockType):
    type, kind, label = "image", "image", "Image"
    description = "A picture. A side that is left out keeps its proportions."
    default_size, min_size, max_size = (100, 100), (20, 20), (8000, 8000)
    properties = {
        "src": _SRC,
        "fit": Property("fit", "enum", "cover", choices=("fill", "cover", "contain")),
        "focalX": Property("focalX", "number", 50, "The point that stays in view, in percent.", (0, 100), per=100),
        "focalY": Property("focalY", "number", 50, range=(0, 100), per=100),
        "zoom": Property("zoom", "number", 100, range=(100, 400), per=100),
    }

    async def prepare(self, call: Call, change: Change) -> None:
        fields = change.fields
        if not fields.get("src") and (change.before is None or "src" in fields):
            fields["src"] = _NO_PICTURE
            change.hints.append("It shows a placeholder until it has a src.")
        if (image := await _take_src(call, change)) is None:
            return
        if change.before is None:
            sizes = image.sized({side: fields[side] for side in _SIDES if side in fields})
            fields |= {side: min(length, 8000) for side, length in sizes.items()}
        elif image.src != change.before["src"]:
            fields["crop"] = [0, 0, 1, 1]  # A person's crop was of the other file.


class WindowBlock(BlockType):
    type, kind, label = "window", "window", "Window"
    description = "A desktop or browser window round a screenshot."
    default_size, min_size, max_size = (400, 200), (400, 200), (3000, 2000)
    properties = {
        "title": Property("text", "string", ""),
        "url": Property("url", "string", "", "Shown in a browser's address bar."),
        "src": _SRC,
        "windowStyle": Property(
            "windowStyle", "enum", "mac", choices={"mac": "mac", "window": "windows", "windows": "windows"}
        ),
        "windowType": Property("windowType", "enum", "normal", choices=("normal", "browser")),
        "color": Property("fill", "color", "#ffffff"),
        "borderRadius": Property("radius", "number", 12, range=(0, 200)),
    }

    async def prepare(self, call: Call, change: Change) -> None:
        await _take_src(call, change)
        if change.before is None and change.properties.get("url") and "windowType" not in change.properties:
            change.fields["windowType"] = "browser"


class PhoneBlock(BlockType):
    type, kind, label = "phone_mockup", "phone", "Phone"
    description = "A phone round a screenshot. A side that is left out keeps its proportions."
    default_size, min_size, max_size = (320, 620), (318, 618), (1000, 2000)
    properties = {
        "src": _SRC,
        "device_model": Property(
            "camera",
            "enum",
            "adaptive",
            choices={"adaptive": "hole", "iPhone X": "wideNotch", "iPhone 14": "notch", "iPhone 14 Pro": "island"},
        ),
        "color": Property("stroke", "color", "#3a3d45", "Of its frame."),
        "screenColor": Property("fill", "color", "#f3f4f6"),
    }

    async def prepare(self, call: Call, change: Change) -> None:
        await _take_src(call, change)
        self.keep_proportions(change)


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
        _ink(change, "iconColor", "color")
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
        _ink(change, "strokeColor", "stroke")
        if given.get("points") and "path" not in given:
            fields["data"] = ""
        if change.before is not None:
            return
        if not (given.get("path", "").strip() or given.get("points")):
            fields["data"] = "M4 70C20 10 40 10 50 50S80 90 96 30"
            change.hints.append("It shows a sample stroke until it has a path or points.")
            return
        points = [reach_of(given["path"])] if given.get("path", "").strip() else given["points"]
        for axis, (side, view) in enumerate(zip(_SIDES, ("viewWidth", "viewHeight"), strict=True)):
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
