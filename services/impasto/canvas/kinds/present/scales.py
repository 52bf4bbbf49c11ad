"""Round numbers for an axis, and numbers as people read them."""

import math
from typing import NamedTuple

_UNITS = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
_FINEST = 1e-12


class Scale(NamedTuple):
    low: float
    high: float
    step: float

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def ticks(self) -> list[tuple[float, str]]:
        first, last = math.ceil(self.low / self.step - 1e-6), math.floor(self.high / self.step + 1e-6)
        largest = max(abs(self.low), abs(self.high))
        # A year stays whole, and a unit is no use if the ticks would differ only in far decimals.
        unit, suffix = next((u for u in _UNITS if largest >= max(u[0], 1e4) and self.step >= u[0] / 100), (1, ""))
        decimals = max(0, -math.floor(math.log10(self.step / unit) + 1e-9))
        style = f"{',' * (largest >= 1e4)}.{decimals}f" if decimals < 7 else ".6g"
        values = (number * self.step for number in range(first, last + 1))
        return [(value, f"{value / unit:{style}}{suffix}" if value else "0") for value in values]


def scale_of(low: float, high: float, most: int, *, widen: bool = True, least_step: float = 0) -> Scale:
    """With about `most` steps of 1, 2 or 5 times a power of ten. `widen` moves its ends out to ticks."""
    if high - low <= max(abs(low), abs(high)) * _FINEST + 1e-300:
        margin = abs(low) / 10 if abs(low) > 1e-290 else 1
        low, high = low - margin * (low != 0), high + margin
    rough = (high - low) / max(most, 1)
    power = 10.0 ** math.floor(math.log10(rough))
    step = max(least_step, next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough))
    if widen:
        low, high = math.floor(low / step) * step, math.ceil(high / step) * step
    return Scale(low, high, step)


def spelled(value: float | str) -> str:
    if isinstance(value, str):
        return value
    grouped = "," * (abs(value) >= 1e4)
    if value == int(value):
        return f"{int(value):{grouped}}"
    return f"{value:{grouped}.2f}".rstrip("0").rstrip(".") if abs(value) >= 1 else f"{value:.4g}"
