"""How progress runs from 0 to 1. The names and the values are GSAP's."""

import math
import re
from collections.abc import Callable
from functools import lru_cache, partial

from impasto.canvas.lookup import did_you_mean
from impasto.canvas.metrics import EASE_FAMILIES
from impasto.canvas.refusal import invalid, quoted

Curve = Callable[[float], float]

EASES = ["none", *(f"{family}.{way}" for family in EASE_FAMILIES for way in ("in", "out", "inOut"))]
"""Without those that take numbers."""

_NUMBER, _WAY = r"\d{1,3}(\.\d{1,6})?", r"\.(in|out|inOut)"
PATTERN = (
    rf"^(none|({'|'.join(EASE_FAMILIES)}){_WAY}|back{_WAY}\({_NUMBER}\)"
    rf"|elastic{_WAY}\({_NUMBER}(,{_NUMBER})?\)|steps\([1-9]\d{{0,3}}\))$(?!\n)"
).replace(r"\d", "[0-9]")
_PARTS = re.compile(r"([a-z0-9]+)(?:\.(?:ease)?(in|out|inout|none))?(\(.*\))?")
_OLDER_NAMES = {"quad": "power1", "cubic": "power2", "quart": "power3", "quint": "power4", "strong": "power4"}


def ease_named(name: object) -> str:
    """The stored name of an ease, from any spelling that GSAP takes, in any letter case."""
    spelled = re.sub(r"(?<=[(,])\.", "0.", "".join(str(name)[:100].lower().split())).removesuffix("()")
    if isinstance(name, str) and (parts := _PARTS.fullmatch(spelled)):
        family, way, numbers = _OLDER_NAMES.get(parts[1], parts[1]), parts[2] or "out", parts[3] or ""
        stored = spelled if family == "steps" else f"{family}.{way.replace('inout', 'inOut')}{numbers}"
        stored = "none" if family in ("none", "linear", "power0") else stored
        if re.match(PATTERN, stored):
            return stored
    hint = (
        f"{did_you_mean(str(name), EASES)}An ease is none, steps(N), or one of {', '.join(EASE_FAMILIES)} "
        "with .in, .out or .inOut. back takes (overshoot), and elastic (amplitude,period)."
    )
    raise invalid("UNKNOWN_EASE", f"There is no ease {quoted(str(name))}.", hint, choices=EASES)


@lru_cache(maxsize=256)
def curve(ease: str) -> Curve:
    """For a stored name. Each family is one curve that sets out slowly, which the other two ways mirror."""
    name, _, listed = ease.removesuffix(")").partition("(")
    family, _, way = name.partition(".")
    numbers = [float(number) for number in listed.split(",")] if listed else []
    if family == "none":
        return lambda p: p
    if family == "steps":
        return lambda p: min(1, math.floor(p * (numbers[0] + 1)) / numbers[0])
    if family == "elastic":
        amplitude, period = (*numbers, 0, 0)[:2]
        rise: Curve = partial(_elastic, amplitude or 1, period or (0.45 if way == "inOut" else 0.3))
    elif family == "back":
        rise = partial(_back, numbers[0] if numbers else 1.70158)
    else:
        rise = _RISES.get(family) or (lambda p: p ** (int(family[-1]) + 1))
    if way == "inOut":
        return lambda p: rise(2 * p) / 2 if p < 0.5 else 1 - rise(2 - 2 * p) / 2
    return rise if way == "in" else lambda p: 1 - rise(1 - p)


def _back(overshoot: float, p: float) -> float:
    return p * p * (p + overshoot * (p - 1))


def _elastic(amplitude: float, period: float, p: float) -> float:
    """A swing that grows a thousandfold. An amplitude under 1 could not reach the end, so it slows the swing."""
    reach, turn = max(1, amplitude), math.tau * min(1, amplitude) / period
    return reach * math.pow(2, 10 * (p - 1)) * math.sin(math.asin(1 / reach) + (p - 1) * turn) if p else 0


def _bounce(p: float) -> float:
    """Four arcs of one parabola, each half as long as the next."""
    left = 2.75 * (1 - p)
    middle, half = next(arc for arc in ((0, 1), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125)) if left <= sum(arc))
    return half * half - (left - middle) ** 2


_RISES: dict[str, Curve] = {
    "sine": lambda p: 1 - math.cos(p * math.pi / 2),
    "circ": lambda p: 1 - math.sqrt(1 - p * p),
    "expo": lambda p: p * math.pow(2, 10 * (p - 1)) + (1 - p) * p**6,
    "bounce": _bounce,
}
