"""Each element's animations: in a read of the canvas, and for its copies."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from impasto.canvas.animation.timeline import in_time, properties_of
from impasto.canvas.reading import Found
from impasto.canvas.scene import Scene
from impasto.canvas.values import Record

_BRIEF = ("method", "position", "duration")


def _by_element(scene: Scene) -> dict[str, list[tuple[str, Record]]]:
    owned = defaultdict(list)
    for key, animation in in_time(scene.animations()):
        owned[animation["element"]].append((key, animation))
    return owned


def with_animations(scene: Scene, found: Iterator[Found]) -> Iterator[Found]:
    """Enough to find each animation. studio_inspect has the rest."""
    owned = _by_element(scene)
    for place, key, element in found:
        briefs = [{"id": own, **{name: fields[name] for name in _BRIEF}} for own, fields in owned.get(key, ())]
        yield place, key, (element | {"animations": briefs}) if briefs else element


def copying(scene: Scene, copies: Mapping[str, str]) -> list[Record]:
    """Operations for the copies of elements, by the originals' ids. The new ids keep their order, which breaks ties."""
    owned = _by_element(scene)
    return [
        {name: value for name, value in animation.items() if name != "removed"}
        | {"op": "add_animation", "id": f"{copy[:120]}-{index:05}", "element": copy}
        for original, copy in copies.items()
        for index, (_, animation) in enumerate(owned.get(original, ()))
        if properties_of(animation)  # A person may have taken out the last one.
    ]
