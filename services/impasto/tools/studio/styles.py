"""CSS declarations as an element's fields, both ways."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from impasto.canvas.animation.properties import PIXELS, SHARES, amount
from impasto.canvas.drawing import GENERIC_FAMILIES, font_of
from impasto.canvas.kinds import KINDS
from impasto.canvas.refusal import Refusal, blocked, invalid, quoted
from impasto.canvas.values import Record, is_color, whole
from impasto.render.families import cuts_of
from impasto.render.font_catalogue import family_named
from impasto.tools.call import Call
from impasto.tools.registry import WriteArguments, tool
from impasto.tools.studio.targets import Handle, target_of, write

_PLACING = ("left", "top", "right", "bottom", "width", "height", "x", "y", "transform", "translate", "rotate")
_WEIGHTS = {"normal": 400, "bold": 700}


class _Style(NamedTuple):
    field: str
    """An element takes the style if its kind draws this."""
    wanted: str
    read: Callable[[str, Record], Record | None]
    """From a value and the element to fields, or None if the value is not one that it takes."""
    show: Callable[[Record], str]


def _color(field: str) -> _Style:
    return _Style(field, "a colour", lambda value, _: {field: value} if is_color(value) else None, lambda e: e[field])


def _number(field: str, units: dict[str, float] = PIXELS) -> _Style:
    def read(value: str, _: Record) -> Record | None:
        return None if (number := amount(value, units)) is None else {field: number}

    unit = "px" if units is PIXELS else ""
    return _Style(field, f"a number{unit and ' of px'}", read, lambda element: f"{element[field]:g}{unit}")


def _words(field: str, values: Mapping[str, Any]) -> _Style:
    def show(element: Record) -> str:
        return next((word for word, stored in values.items() if stored == element[field]), str(element[field]))

    def read(value: str, _: Record) -> Record | None:
        return {field: values[value.lower()]} if value.lower() in values else None

    return _Style(field, " or ".join(values), read, show)


def _named(field: str, *words: str) -> _Style:
    return _words(field, dict(zip(words, words, strict=True)))


def _weight(value: str, _: Record) -> Record | None:
    weight = _WEIGHTS.get(value.lower()) or amount(value, {"": 1})
    # The editor's bold switch stays in step.
    return None if weight is None else {"bold": weight == 700, "fontWeight": 400 if weight == 700 else weight}


def _family(value: str, _: Record) -> Record | None:
    """As in a browser, the first of the list that there is."""
    for listed in value.split(","):
        name = listed.strip(" \"'")
        name = GENERIC_FAMILIES.get(name.lower(), name)
        if name and (cuts_of(name) or family_named(name)):
            return {"fontFamily": name}
    return None


def _line_height(value: str, element: Record) -> Record | None:
    ratio = amount(value, {**SHARES, "em": 1, "px": 1 / element["fontSize"]})
    return None if ratio is None else {"lineHeight": ratio}


def _alignment(value: str, _: Record) -> Record | None:
    side = {"start": "left", "end": "right", "justify": "left"}.get(value.lower(), value.lower())
    return {"align": side, "justify": value.lower() == "justify"} if side in ("left", "center", "right") else None


def _shadow(value: str, _: Record) -> Record | None:
    words = re.findall(r"\w+\([^)]*\)|\S+", "0 0" if value.lower() == "none" else value)
    colors = [word for word in words if is_color(word)]
    lengths = [amount(word, PIXELS) for word in words if word not in colors]
    if len(colors) > 1 or None in lengths or not 2 <= len(lengths) <= 4 or any(lengths[3:]):
        return None
    fields: Record = dict(zip(("shadowX", "shadowY", "shadowBlur"), [*lengths, 0], strict=False))
    return fields | ({"shadowColor": colors[0]} if colors else {})


def _shown_shadow(element: Record) -> str:
    lengths = [element[name] for name in ("shadowX", "shadowY", "shadowBlur")]
    return " ".join([*(f"{length:g}px" for length in lengths), element["shadowColor"]]) if any(lengths) else "none"


STYLES = {
    "color": _color("color"),
    "background-color": _color("fill"),
    "opacity": _number("opacity", SHARES),
    "visibility": _words("hidden", {"visible": False, "hidden": True}),
    "font-size": _number("fontSize"),
    "font-family": _Style("fontFamily", "a family of Google Fonts", _family, lambda element: element["fontFamily"]),
    "font-weight": _Style("fontWeight", "normal, bold or 100 to 900", _weight, lambda e: str(font_of(e).shown_weight)),
    "font-style": _words("italic", {"normal": False, "italic": True}),
    "text-decoration": _words("underline", {"none": False, "underline": True}),
    "line-height": _Style("lineHeight", "a ratio or px", _line_height, lambda element: f"{element['lineHeight']:g}"),
    "letter-spacing": _number("letterSpacing"),
    "text-align": _Style(
        "align", "left, center, right or justify", _alignment, lambda e: "justify" if e.get("justify") else e["align"]
    ),
    "vertical-align": _named("verticalAlign", "top", "middle", "bottom"),
    "padding": _number("padding"),
    "border-color": _color("stroke"),
    "border-width": _number("strokeWidth"),
    "border-style": _named("strokeStyle", "solid", "dashed", "dotted"),
    "border-radius": _number("radius"),
    "box-shadow": _Style("shadowX", "one shadow, as x y blur colour, with no spread", _shadow, _shown_shadow),
}
_OTHER_NAMES = {"background": "background-color", "fill": "background-color", "stroke": "border-color"}
_OTHER_NAMES |= {"stroke-width": "border-width", "text-shadow": "box-shadow", "text-decoration-line": "text-decoration"}


def _styles_for(element: Record) -> dict[str, _Style]:
    schema = KINDS[element["kind"]].schema
    return {name: s for name, s in STYLES.items() if s.field in schema.defaults and s.field not in schema.internal}


def styles_of(element: Record) -> dict[str, str]:
    """For an element with its defaults filled in."""
    return {name: style.show(element) for name, style in _styles_for(element).items()}


class SetStyle(WriteArguments):
    styles: Annotated[dict[str, Any], Meta(min_length=1, max_length=100, description="CSS names and their values.")]
    handle: Handle | None = None


@tool("studio")
async def studio_set_style(call: Call, arguments: SetStyle) -> Record:
    """Set CSS styles, such as {"color": "#fff", "font-size": "96px"}. studio_inspect shows those an element has.

    The answer has applied, and rejected with a reason for each. Place and size take studio_transform.
    """
    scene, _, handle, element = await target_of(call, arguments.handle, to_edit=True)
    fields, applied, rejected = dict[str, Any](), dict[str, Any](), dict[str, str]()
    # A line height in px counts from the font size that this call leaves.
    for name, value in sorted(arguments.styles.items(), key=lambda pair: "size" not in pair[0].lower()):
        try:
            fields |= _fields(name, value, element | fields)
            applied[name] = value
        except Refusal as refusal:
            rejected[name[:80]] = refusal.reason[:140]
    if not applied:
        choices = list(_styles_for(element))
        reason = "No style could be applied. " + " ".join(f"{name}: {why}" for name, why in list(rejected.items())[:3])
        hint = f"Kind {element['kind']} takes: {', '.join(choices)}."
        raise blocked("NO_STYLE_APPLIED", reason, hint, rejected=rejected, choices=choices)
    changed = any(element[name] != value for name, value in fields.items())
    report = {"handle": handle, "applied": applied, "rejected": rejected, "changed": changed}
    if not changed:
        return await call.first_answer() or {"revision": scene.revision, **report}
    return await write(call, {"op": "update", "id": handle, **fields}, report)


def _fields(spelled: str, value: object, element: Record) -> Record:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", spelled.strip()).lower()
    name, schema = _OTHER_NAMES.get(name, name), KINDS[element["kind"]].schema
    if name in _PLACING:
        raise _rejected("Place, size and turn are set with studio_transform.")
    if (style := _styles_for(element).get(name)) is None:
        raise _rejected(
            f"Kind {element['kind']} does not draw it." if name in STYLES else "Elements have no such style."
        )
    text = str(whole(value))[:200].strip().removesuffix(";").removesuffix("!important").strip()
    if type(value) not in (str, int, float) or (fields := style.read(text, element)) is None:
        raise _rejected(f"It takes {style.wanted}, not {quoted(text, 40)}.")
    fields = {field: stored for field, stored in fields.items() if field in schema.defaults}
    schema.check(fields)
    return fields


def _rejected(reason: str) -> Refusal:
    return invalid("INVALID_STYLE", reason, "")
