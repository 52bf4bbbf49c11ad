"""The value of each animated property at any time. It follows from the records alone, never from what played before."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Any, NamedTuple

from impasto.canvas.animation.eases import Curve, curve
from impasto.canvas.animation.properties import COLORS, animatable
from impasto.canvas.kinds import KINDS
from impasto.canvas.metrics import ANIMATED, USUAL_SECONDS
from impasto.canvas.values import Record, rgba

_STILL = {"x": 0, "y": 0, "scale": 1}
_UNBOUNDED = ("x", "y", "rotation")


class _Stop(NamedTuple):
    time: float
    value: Any
    ease: Curve
    """Of the way to it."""


class Channel:
    """One property of one element. Of the animations that have begun, the one that began last decides it."""

    def __init__(self, name: str, resting: Any) -> None:
        self._name = name
        self._before = resting
        self._positions: list[float] = []
        self._stops: list[list[_Stop]] = []

    def add(self, animation: Record) -> None:
        """In the order that they begin."""
        name, method, position = self._name, animation["method"], animation["position"]
        start = _starts(animation).get(name)
        settled = self._stops[-1][-1].value if self._stops else self._before
        end = None if method == "from" else animation["properties"].get(name)
        end = settled if end is None and start is not None else end
        if start is not None and not self._stops:
            self._before = start  # What is to come in waits where it comes from.
        ease = animation["ease"]
        marks = {0: (self.at(position) if start is None else start, ease)} | ({} if end is None else {100: (end, ease)})
        for keyframe in animation["keyframes"]:
            if name in keyframe["properties"]:
                marks[keyframe["percentage"]] = keyframe["properties"][name], keyframe.get("ease", ease)
        length = length_of(animation)
        self._positions.append(position)
        self._stops.append(
            [_Stop(position + length * share / 100, marks[share][0], curve(marks[share][1])) for share in sorted(marks)]
        )

    def at(self, time: float) -> Any:
        if not (begun := bisect_right(self._positions, time)):
            return self._before
        stops = self._stops[begun - 1]
        if (reached := bisect_right(stops, time, key=lambda stop: stop.time)) == len(stops):
            return stops[-1].value
        last, following = stops[reached - 1], stops[reached]
        share = following.ease((time - last.time) / (following.time - last.time))
        if self._name in COLORS:
            return _mixed(last.value, following.value, share)
        value = last.value + (following.value - last.value) * share
        if self._name in _UNBOUNDED:
            return value
        return min(1, max(0, value)) if self._name == "opacity" else max(int(self._name == "fontSize"), value)


def _mixed(first: str, second: str, share: float) -> str:
    """A clear colour takes the hue of the other, so that a fade does not pass through grey."""
    a, b = rgba(first), rgba(second)
    a, b = a if a[3] else (*b[:3], 0), b if b[3] else (*a[:3], 0)
    return "#" + "".join(f"{int(min(255, max(0, x + (y - x) * share)) + 0.5):02x}" for x, y in zip(a, b, strict=True))


def channels_of(element: Record, animations: Iterable[tuple[str, Record]]) -> dict[str, Channel]:
    """A Yjs client may store a property that the element's kind lacks. That one is passed over."""
    channels = dict[str, Channel]()
    for _, animation in in_time(animations):
        for name in sorted(properties_of(animation).intersection(animatable(element["kind"]))):
            if name not in channels:
                channels[name] = Channel(name, resting_value(element, name))
            channels[name].add(animation)
    return channels


def resting_value(element: Record, name: str) -> Any:
    return _STILL[name] if name in _STILL else KINDS[element["kind"]].schema.value(element, ANIMATED[name])


def in_time(animations: Iterable[tuple[str, Record]]) -> list[tuple[str, Record]]:
    """Of two that begin together the shorter comes first, so that an animation can set out from a set."""
    return sorted(animations, key=lambda pair: (pair[1]["position"], length_of(pair[1]), pair[0]))


def length_of(animation: Record) -> float:
    return 0 if animation["method"] == "set" else float(animation["duration"])


def properties_of(animation: Record) -> set[str]:
    keyed = (name for keyframe in animation["keyframes"] for name in keyframe["properties"])
    return {*animation["properties"], *_starts(animation), *keyed}


def _starts(animation: Record) -> Record:
    given: dict[str, Record] = {"from": animation["properties"], "fromTo": animation["fromProperties"]}
    return given.get(animation["method"], {})


def duration_of(page: Record, elements: Iterable[Record], animations: Iterable[Record]) -> float:
    """The page's own or, if it has none, long enough for all that is on it."""
    ends = [element.get("start", 0) + (element.get("duration") or 1) for element in elements]
    ends += [animation["position"] + length_of(animation) for animation in animations]
    return page.get("duration") or round(max([USUAL_SECONDS, *ends]), 6)


def is_on(element: Record, time: float, duration: float) -> bool:
    """It goes off as its time ends, unless the page ends then too."""
    start, length = element.get("start", 0), element.get("duration")
    return bool(
        start <= time and (length is None or time < round(start + length, 6) or round(start + length, 6) >= duration)
    )
