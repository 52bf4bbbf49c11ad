"""How a block's type and properties map to an element's kind and fields. A new type is a subclass of `BlockType`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from impasto.canvas.checks.contrast import contrast
from impasto.canvas.effects import SHADOW_COLOR
from impasto.canvas.kinds import KINDS
from impasto.canvas.kinds.base import INK
from impasto.canvas.lookup import did_you_mean
from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Record, is_color, whole
from impasto.render.typesetting import typeset
from impasto.tools.call import Call

Size = tuple[float, float]

SIDES = ("width", "height")
LIGHT_INK = "#f3f4f6"


class Measuring:
    """For deriving a block's size before it is written."""

    typeset = staticmethod(typeset)


@dataclass(slots=True)
class Change:
    """What one call does to one block."""

    before: Record | None
    """With its defaults filled in. None for a new block."""
    settings: Record
    properties: Record = field(default_factory=dict)
    """Those that the caller gave, checked and clamped, by the block's names."""
    fields: Record = field(default_factory=dict)
    """What will be written, by the element's names. A new block has a size here only if the caller gave one."""
    hints: list[str] = field(default_factory=list)
    clamped: list[Record] = field(default_factory=list)

    def after(self, kind: str) -> Record:
        """The element as it will be, but for what is derived."""
        return (self.before or KINDS[kind].schema.defaults) | self.fields

    def ink(self, name: str, field: str) -> None:
        """A colour's default is light, for a dark canvas. On a light one it would not show."""
        is_open = self.before is None and name not in self.properties
        if is_open and contrast(LIGHT_INK, (self.settings["background"],)) < 3:
            self.fields[field] = INK

    def clamp(self, name: str, value: float, low: float, high: float) -> float:
        used: float = whole(min(max(value, low), high))
        if used != value:
            if self.clamped and self.clamped[-1]["property"] == name:
                value = self.clamped.pop()["given"]
            self.clamped.append({"property": name, "given": whole(value), "used": used})
        return used


@dataclass(frozen=True, slots=True)
class Property:
    field: str | None
    """None where the type's own `prepare` and `properties_of` translate it."""
    type: Literal["string", "number", "integer", "boolean", "color", "enum", "array"]
    default: Any
    description: str = ""
    range: tuple[float, float] = (-math.inf, math.inf)
    choices: Mapping[str, Any] | tuple[str, ...] = ()
    """The names, or for each name the field's value."""
    per: float = 1
    """How many of its units make one of the field's: 100 for a percentage that is stored as a fraction."""

    def checked(self, name: str, value: Any, change: Change) -> Any:
        if self.type in ("number", "integer"):
            number = change.clamp(name, _number(name, value), *self.range)
            return change.clamp(name, number, round(number), round(number)) if self.type == "integer" else number
        wanted: Any = {"boolean": bool, "array": list}.get(self.type, str)
        if self.type == "color" and not (isinstance(value, str) and is_color(value)):
            raise _wrong(name, value, "a colour, such as #1e293b")
        if not isinstance(value, wanted):
            raise _wrong(name, value, {"boolean": "true or false", "array": "a list"}.get(self.type, "a string"))
        if self.type != "enum":
            return value
        if (found := next((choice for choice in self.choices if _plain(choice) == _plain(value[:99])), None)) is None:
            raise _wrong(name, value, f"one of {', '.join(self.choices)}")
        return found

    def stored(self, value: Any) -> Any:
        if isinstance(self.choices, Mapping):
            return self.choices[value]
        return whole(round(value / self.per, 6)) if self.per != 1 else value

    def shown(self, value: Any) -> Any:
        if isinstance(self.choices, Mapping):
            return next((name for name, stored in self.choices.items() if stored == value), value)
        return whole(round(value * self.per, 4)) if self.per != 1 else value

    def described(self) -> Record:
        limits = {name: limit for name, limit in zip(("min", "max"), self.range, strict=True) if math.isfinite(limit)}
        optional = {"options": list(self.choices), "description": self.description}
        return {"type": self.type, "default": self.default, **limits} | {k: v for k, v in optional.items() if v}


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _number(name: str, value: Any) -> float:
    """Models send "24" and "24px" about as often as 24."""
    try:
        number = float(value.removesuffix("px") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if isinstance(value, bool) or not math.isfinite(number):
        raise _wrong(name, value, "a number")
    return number


def _wrong(name: str, value: Any, wanted: str) -> Refusal:
    reason = f"The property {name} must be {wanted}, and it is {quoted(str(value))}."
    return invalid("INVALID_PROPERTY", reason, "list_block_types gives each property's type.")


def _check_field(kind: str, name: str, fields: Record) -> None:
    """The kind knows its limits, but would refuse by the field's name, which the caller never used."""
    try:
        KINDS[kind].schema.check(fields)
    except Refusal as refusal:
        cause = refusal.reason.partition(" - at ")[0].replace("`", "")
        cause = "It has a line break or a control character" if "regex" in cause else cause
        reason = f"The property {name} cannot be stored. {cause.rstrip('.')}."
        raise invalid("INVALID_PROPERTY", reason, "list_block_types gives each property's type.") from None


COMMON = {
    "opacity": Property("opacity", "number", 100, range=(0, 100), per=100),
    "borderRadius": Property("radius", "number", 0, range=(0, 200)),
    "rotatex": Property("tiltX", "number", 0, "A tilt in degrees.", (-75, 75)),
    "rotatey": Property("tiltY", "number", 0, range=(-75, 75)),
    "flipx": Property("flipX", "boolean", False),
    "flipy": Property("flipY", "boolean", False),
    "blur": Property("blur", "number", 0, range=(0, 50)),
    "brightness": Property("brightness", "number", 100, range=(0, 300)),
    "contrast": Property("contrast", "number", 100, range=(0, 300)),
    "saturate": Property("saturate", "number", 100, range=(0, 300)),
    "grayscale": Property("grayscale", "number", 0, range=(0, 100)),
    "huerotate": Property("hueRotate", "number", 0, range=(-360, 360)),
    "invert": Property("invert", "number", 0, range=(0, 100)),
    "sepia": Property("sepia", "number", 0, range=(0, 100)),
    "shadowX": Property("shadowX", "number", 0, range=(-500, 500)),
    "shadowY": Property("shadowY", "number", 0, range=(-500, 500)),
    "shadowBlur": Property("shadowBlur", "number", 0, range=(0, 500)),
    "shadowColor": Property("shadowColor", "color", SHADOW_COLOR),
}
"""Every block has these."""

TYPE_NAMES = ["code", "text", "image", "window", "phone_mockup", "shape", "icon", "qr", "drawing", "html"]
"""In the order in which they are listed."""
BLOCK_TYPES: dict[str, "BlockType"] = {}
_BY_KIND: dict[str, "BlockType"] = {}


class BlockType:
    """A subclass with a `type` registers itself. This class alone serves for elements that are no block."""

    type: ClassVar[str]
    kind: ClassVar[str]
    label: ClassVar[str]
    description: ClassVar[str]
    default_size: ClassVar[Size]
    min_size: ClassVar[Size] = (1, 1)
    max_size: ClassVar[Size] = (8000, 8000)
    properties: ClassVar[Mapping[str, Property]] = {}
    """Beside the common ones, which it may replace."""
    shown_as: ClassVar[str | None] = None
    """The type that replies give. An element that is no block has its kind there."""

    def __init_subclass__(cls) -> None:
        _BY_KIND[cls.kind] = cls()
        if "type" in vars(cls):
            BLOCK_TYPES[cls.type], cls.shown_as = _BY_KIND[cls.kind], cls.type

    def __init__(self) -> None:
        self.all_properties = {**COMMON, **self.properties}

    def take(self, given: Record, change: Change) -> None:
        """Check a caller's properties and turn them into fields. A new block gets the defaults of the rest."""
        known = self.all_properties
        if unknown := [name for name in given if name not in known]:
            hint = f"{did_you_mean(unknown[0], known)}It has: {', '.join(known)}."
            names = ", ".join(map(quoted, unknown[:5]))
            raise invalid("UNKNOWN_PROPERTY", f"This type of block has no property {names}.", hint)
        change.properties = {name: known[name].checked(name, value, change) for name, value in given.items()}
        if 0 < change.properties.get("opacity", 0) <= 1:
            change.hints.append("opacity runs from 0 to 100, so this block can hardly be seen.")
        if change.before is None:
            defaults = KINDS[self.kind].schema.defaults
            starting = {own.field: own.stored(own.default) for own in known.values() if own.field}
            change.fields |= {name: value for name, value in starting.items() if value != defaults[name]}
        for name, value in change.properties.items():
            if target := known[name].field:
                change.fields[target] = known[name].stored(value)
                if known[name].type in ("string", "array") and target != "src":
                    _check_field(change.before["kind"] if change.before else self.kind, name, {target: value})

    async def prepare(self, call: Call, change: Change) -> None:
        """Runs before the write. It may do slow work, refuse, add hints and change `change.fields`."""

    def keep_proportions(self, change: Change) -> None:
        """A new block that is given one side gets the other from its default size."""
        (width, height), fields = self.default_size, change.fields
        if change.before is None and ("width" in fields) != ("height" in fields):
            scale = fields["width"] / width if "width" in fields else fields["height"] / height
            for side, usual, low, high in zip(SIDES, (width, height), self.min_size, self.max_size, strict=True):
                fields.setdefault(side, min(max(round(usual * scale), low), high))

    def properties_of(self, element: Record) -> Record:
        """All of them, from an element with its defaults filled in."""
        return {name: own.shown(element[own.field]) for name, own in self.all_properties.items() if own.field}


_NO_BLOCK = BlockType()


def type_named(name: str) -> BlockType:
    by_kind = _BY_KIND.get(name.lower(), _NO_BLOCK)
    found = BLOCK_TYPES.get(by_kind.shown_as or name.lower())
    if found is None:
        raise invalid("UNKNOWN_TYPE", f"There is no block type {quoted(name)}.", f"Use {', '.join(BLOCK_TYPES)}.")
    return found


def type_of(element: Record) -> BlockType:
    return _BY_KIND.get(element["kind"], _NO_BLOCK)
