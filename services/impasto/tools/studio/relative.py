"""GSAP's relative values, such as "+=10". They are worked out once, and stored as plain numbers."""

import re

from impasto.canvas.animation.properties import COLORS, amount_of, pose_of, property_named
from impasto.canvas.animation.timeline import channels_of, resting_value
from impasto.canvas.scene import Scene
from impasto.canvas.values import Record, whole

_RELATIVE = re.compile(r"\s*([-+])=(.*)")


def has_relative(fields: Record) -> bool:
    values = (value for name in ("fromProperties", "properties") for value in fields.get(name, {}).values())
    return any(isinstance(value, str) and _RELATIVE.match(value) for value in values)


def resolved(scene: Scene, element: Record, key: str, animation: Record) -> Record:
    """An animation's poses, counted from what the others give its element as it starts, or from fromProperties."""
    others = [pair for pair in scene.animations() if pair[1]["element"] == animation["element"] and pair[0] != key]
    channels = channels_of(element, others)
    values = {name: channel.at(animation["position"]) for name, channel in channels.items()}
    poses = {}
    for field in filter(animation.__contains__, ("fromProperties", "properties")):
        poses[field] = {spelled: _absolute(element, values, spelled, to) for spelled, to in animation[field].items()}
        values |= pose_of(poses[field], element["kind"])
    return poses


def _absolute(element: Record, values: Record, spelled: str, value: object) -> object:
    if not (found := isinstance(value, str) and _RELATIVE.match(value)):
        return value
    name = property_named(spelled, element["kind"])
    if name in COLORS or (by := amount_of(name, found[2])) is None:
        return value  # It is refused with the other bad values.
    base = values[name] if name in values else resting_value(element, name)
    return whole(round(base + (by if found[1] == "+" else -by), 6))
