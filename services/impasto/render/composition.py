"""A page as it plays: its elements, and what a picture shows of them, at any time."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from impasto.canvas.animation.posing import at_full_size, following, is_seen, posed
from impasto.canvas.animation.timeline import Channel, channels_of, duration_of, is_on, length_of
from impasto.canvas.geometry import Box, bounds, box_of, union
from impasto.canvas.kinds import KINDS
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ANIMATIONS, BOARDS, ELEMENTS, PAGES, PRIMARY_BOARD
from impasto.canvas.values import Record
from impasto.render.framing import Frame, Size, frame, page_of
from impasto.render.templates import as_shown
from impasto.render.typesetting import typeset

_MARGIN = 32


class Composition:
    def __init__(self, scene: Scene, page: str | None, board: str | None = None) -> None:
        scene = as_shown(scene)
        self.page, self.board = page_of(scene, page, board), board
        self.elements = dict(scene.drawn(self.page))
        """At rest, from back to front."""
        played = {key: found for key, found in scene.live(ANIMATIONS) if found["element"] in self.elements}
        self.scene = scene.replacing({ELEMENTS: self.elements, ANIMATIONS: played})
        """With nothing of other pages."""
        self.duration = duration_of(scene.records[PAGES][self.page], self.elements.values(), played.values())
        self.animations: dict[str, list[tuple[str, Record]]] = defaultdict(list)
        for key, animation in played.items():
            self.animations[animation["element"]].append((key, animation))

    def __getstate__(self) -> Record:
        """Curves cannot be pickled, so a worker makes them again."""
        return {name: value for name, value in vars(self).items() if name != "_channels"}

    @cached_property
    def _channels(self) -> dict[str, dict[str, Channel]]:
        return {key: channels_of(self.elements[key], own) for key, own in self.animations.items() if own}

    def at(self, time: float) -> dict[str, Record]:
        """The elements that show. An arrow is off while either of its ends is."""
        on = {key: element for key, element in self.elements.items() if is_on(element, time, self.duration)}
        poses = {key: posed(on[key], channels, time, typeset) for key, channels in self._channels.items() if key in on}
        shown = {}
        for key, element in on.items():
            pose = poses.get(key, element)
            if bindings := KINDS[element["kind"]].bindings:
                ends = [element.get(name, "") for name in bindings]
                if any(end in self.elements and end not in on for end in ends):
                    continue
                if any(end in poses for end in ends):
                    bent = following(element, [(on[end], poses[end]) if end in poses else None for end in ends])
                    pose = posed(bent, self._channels.get(key, {}), time, typeset)
            if is_seen(pose):
                shown[key] = pose
        return shown

    def frame(self, poses: dict[str, Record]) -> Frame:
        scene = self.scene.replacing({ELEMENTS: poses})
        # A frame leaves out what lies outside its region, by boxes that know nothing of scale.
        reach = union([self.region, *(bounds(pose) for pose in poses.values() if self._scales_into_view(pose))])
        return frame(scene, self.page, reach, None if self.board == PRIMARY_BOARD else self.board)._replace(
            region=self.region, radius=0
        )

    def _scales_into_view(self, pose: Record) -> bool:
        return pose.get("scale", 1) > 1 and bounds(at_full_size(pose)).touches(self.region)

    def at_rest(self) -> Frame:
        """With every element that may come into the picture."""
        return Frame(self.region, "none", [], list(self.elements.values()))

    def take(self, prepared: Frame) -> None:
        """Go on from `at_rest`'s elements, now that they are ready to draw."""
        self.elements.update(zip(list(self.elements), prepared.elements, strict=True))

    @cached_property
    def region(self) -> Box:
        """The same for every frame. An endless canvas shows all that rests on the page, and all that comes to rest."""
        if self.board not in (None, PRIMARY_BOARD):
            return box_of(self.scene.records[BOARDS][self.board])
        if primary := self.scene.primary_box():
            return primary
        boxes = [frame(self.scene, self.page, board=self.board).region]
        for key, channels in self._channels.items():
            for _, animation in self.animations[key]:
                for share in (100, *(keyframe["percentage"] for keyframe in animation["keyframes"])):
                    time = min(self.duration, animation["position"] + length_of(animation) * share / 100)
                    if is_seen(pose := posed(self.elements[key], channels, time, typeset)):
                        boxes.append(bounds(at_full_size(pose)).grown(_MARGIN))
        return union(boxes)


class Film(NamedTuple):
    """What an animated file is made from."""

    composition: Composition
    format: str
    size: Size
    fps: int
    frames: int
    transparent: bool
    ffmpeg: str | None
