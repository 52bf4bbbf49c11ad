"""Which properties an element can animate, and their values as people and agents write them."""

import math
import re

import msgspec

from impasto.canvas.animation.values import Pose
from impasto.canvas.metrics import ALSO_ANIMATED, ALWAYS_ANIMATED, ANIMATED
from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Record, whole

COLORS = ("color", "backgroundColor", "borderColor")

_SPELLINGS = {name.lower(): name for name in ANIMATED} | {field.lower(): name for name, field in ANIMATED.items()}
_SPELLINGS |= {"rotate": "rotation", "autoalpha": "opacity", "background": "backgroundColor"}
_AMOUNT = re.compile(r"([-+]?(?:[0-9]{1,12}\.?[0-9]{0,20}|\.[0-9]{1,20}))([a-z%]*)")
PIXELS = {"": 1.0, "px": 1.0, "pt": 4 / 3}
SHARES = {"": 1.0, "%": 0.01}
DEGREES = {"": 1.0, "deg": 1.0, "turn": 360.0, "rad": 180 / math.pi}
_UNITS = {"opacity": SHARES, "scale": SHARES, "rotation": DEGREES}


def animatable(kind: str) -> list[str]:
    return [*ALWAYS_ANIMATED, *ALSO_ANIMATED.get(kind, ())]


def amount(value: object, units: dict[str, float]) -> float | None:
    """A number, or a string of one with one of these units."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    found = _AMOUNT.fullmatch(value.strip().lower()) if isinstance(value, str) else None
    return whole(round(float(found[1]) * units[found[2]], 6)) if found and found[2] in units else None


def amount_of(name: str, value: object) -> float | None:
    return amount(value, _UNITS.get(name, PIXELS))


def _refusal(code: str, reason: str, kind: str) -> Refusal:
    choices = animatable(kind)
    return invalid(code, reason, f"Kind {kind} can animate: {', '.join(choices)}.", choices=choices)


def property_named(spelled: str, kind: str) -> str:
    name = _SPELLINGS.get(spelled.strip().lower().replace("-", ""))
    if name is None or name not in animatable(kind):
        reason = f"Kind {kind} cannot animate {name}." if name else f"There is no property {quoted(spelled)}."
        raise _refusal("UNKNOWN_PROPERTY", reason, kind)
    return name


def pose_of(given: object, kind: str) -> Record:
    """A caller's properties in their stored form."""
    if not isinstance(given, dict):
        raise _refusal("INVALID_FIELD", 'Properties are an object, such as {"opacity": 0}.', kind)
    pose: Record = {}
    for spelled, value in given.items():
        name = property_named(spelled, kind)
        if name in pose:
            raise invalid("INVALID_FIELD", f"{name} is given twice, once as {quoted(spelled)}.", "Leave one out.")
        pose[name] = _value(name, value)
    return pose


def _value(name: str, value: object) -> object:
    units = _UNITS.get(name, PIXELS)
    stored: str | float | None
    if name in COLORS:
        stored, hint = str(value).strip(), "Use #rrggbb, rgb(r, g, b), a CSS colour name or none."
    else:
        stored, hint = amount(value, units), f"Give a number, with no unit or in {' or '.join(filter(None, units))}."
        if stored is None:
            raise invalid("INVALID_FIELD", f"{name} cannot be {quoted(str(value))}.", hint)
    try:
        msgspec.convert({name: stored}, Pose)
    except msgspec.ValidationError as error:
        raise invalid("INVALID_FIELD", f"{name} cannot be {quoted(str(value))}: {error}.", hint) from None
    return stored
