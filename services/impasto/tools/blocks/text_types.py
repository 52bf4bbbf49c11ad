"""The types of block that hold words: code and text."""

import math

from impasto.canvas.drawing import font_of
from impasto.canvas.kinds import KINDS
from impasto.canvas.kinds.design.code import largest_size
from impasto.canvas.kinds.design.highlighting import THEMES
from impasto.canvas.metrics import LINE_HEIGHT
from impasto.canvas.values import Record
from impasto.render.font_catalogue import family_named
from impasto.render.typesetting import typeset
from impasto.tools.blocks.block_type import LIGHT_INK, SIDES, BlockType, Change, Measuring, Property
from impasto.tools.call import Call
from impasto.tools.fonts import font_hints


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
        fields, is_new = change.fields, change.before is None
        if is_new:
            fields["autoSize"] = "width" not in fields and "height" not in fields
            fields["autoHeight"] = "width" in fields and "height" not in fields
        if is_new and not fields["autoSize"] and "fontSize" not in change.properties:
            fields["fontSize"] = max(14, min(math.floor(self._fitting(change)), round(fields.get("width", 460) / 32)))
        if KINDS[self.kind].depends_on(fields):
            self._limit(change)
        code = self._as_meant(change)
        if (fitting := self._fitting(change)) < 0.9 * code["fontSize"] and not (code["wrap"] or code["autoSize"]):
            change.hints.append(
                f"The code is drawn at {fitting:.0f} px, to fit. Enlarge the block, or shorten the code."
            )

    def _as_meant(self, change: Change) -> Record:
        code = change.after(self.kind)
        return code | KINDS[self.kind].interpret(change.before, code, change.fields)

    def _fitting(self, change: Change) -> float:
        code = self._as_meant(change)
        return largest_size(code, code["width"], math.inf if code["autoHeight"] else code["height"])

    def _limit(self, change: Change) -> None:
        """A side that follows the code stops following it at the largest size."""
        for side, most in zip(SIDES, self.max_size, strict=True):
            sizes = KINDS[self.kind].derive(self._as_meant(change), change.fields, Measuring())
            if sizes.get(side, 0) > most:
                change.fields |= sizes | {side: change.clamp(side, sizes[side], 0, most)}
                change.fields |= {"autoSize": False, "autoHeight": side == "width"}


class TextBlock(BlockType):
    type, kind, label = "text", "text", "Text"
    description = "A headline or a paragraph. With a width it wraps. It is never lower than its lines."
    default_size, min_size, max_size = (85, 45), (50, 20), (4000, 4000)
    properties = {
        "text": Property("text", "string", "Text"),
        "sizing": Property(
            None,
            "enum",
            "auto",
            "auto fits the text; fixed keeps the height too.",
            choices=("auto", "fixed-width", "fixed"),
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
        change.ink("color", "color")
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
            family, weight = text["fontFamily"].strip() or "sans", font_of(text).shown_weight
            KINDS[self.kind].schema.check({"fontFamily": family})
            fields["fontFamily"], hints = await font_hints(call, family, weight, text["italic"])
            change.hints += hints
        self._size(change)

    def _size(self, change: Change) -> None:
        fields, sizing = change.fields, change.properties.get("sizing")
        if sizing or change.before is None:
            fields["autoSize"] = sizing == "auto" if sizing else "width" not in fields
        height = fields.pop("height", None)
        if sizing in ("auto", "fixed-width"):
            fields |= {"leastHeight": 0} if change.before else {}
            change.hints += [f"With the sizing {sizing}, its height follows its text."] * (height is not None)
        elif height is not None:
            fields["leastHeight"], text = height, change.after(self.kind)
            if "{{" not in text["text"]:  # Only the writer measures it with its variables filled in.
                wraps = "width" in fields or not text["autoSize"]
                lines = typeset(text["text"], font_of(text), text["width"] if wraps else None)
                change.clamp("height", height, math.ceil(lines.height), math.inf)
        elif sizing:
            fields["leastHeight"] = change.before["height"] if change.before else self.default_size[1]

    def properties_of(self, element: Record) -> Record:
        family = family_named(element["fontFamily"])
        return super().properties_of(element) | {
            "sizing": "auto" if element["autoSize"] else "fixed" if element["leastHeight"] else "fixed-width",
            "fontSource": "google" if family and family.name == element["fontFamily"] else "default",
            "textAlign": "justify" if element["justify"] else element["align"],
        }
