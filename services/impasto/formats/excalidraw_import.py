"""An .excalidraw file as operations. This runs in a worker process.

What has no field here is not lost: an export patches the original file.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from impasto.canvas.draft import Draft
from impasto.canvas.geometry import bounds, box_of, path_fields
from impasto.canvas.kinds import KINDS
from impasto.canvas.operations import run_operations
from impasto.canvas.operations.base import Editor
from impasto.canvas.refusal import Refusal
from impasto.canvas.scene import Scene
from impasto.canvas.schema import BOARDS, ELEMENTS, PAGES, SETTINGS, SETTINGS_ID
from impasto.canvas.sketch.metrics import SKETCH
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record, is_clear, is_color, rounded, whole
from impasto.formats import excalidraw_lettering as texts
from impasto.formats import excalidraw_paths as paths
from impasto.formats.excalidraw_file import (
    EMBEDS,
    FRAMES,
    HEADS,
    ROUND_CORNER,
    SHAPES,
    Drawing,
    Item,
    box_of_item,
    not_a_drawing,
    parse,
)
from impasto.formats.images import ImageFile, from_data_url
from impasto.render.typesetting import typeset

_INK = "#1e1e1e"
_HATCHES = {name: name for name in ("hachure", "cross-hatch", "zigzag")} | {"zigzag-line": "zigzag"}
_HATCHES |= {"dots": "hachure", "dashed": "hachure"}
_HEADS = HEADS | {"none": "none", "dot": "dot", "cardinality_one": "one", "cardinality_many": "many"}
_HEADS |= {"cardinality_one_or_many": "oneOrMany"}
_NEAREST_HEADS = {
    "cardinality_exactly_one": "one",
    "cardinality_zero_or_one": "one",
    "cardinality_zero_or_many": "many",
}
_MAX_LINK = 2048
_UNSEEN = 4
"""How far a box may pass the edge of its frame before anyone would notice."""


class Imported(NamedTuple):
    settings: Record
    operations: list[Record]
    images: list[ImageFile]
    ids: dict[str, str]
    """Our id for each id of the file that is not kept: a bound label becomes its container's text."""
    warnings: list[str]

    def scene(self) -> Scene:
        """The canvas that it would make."""
        draft = Draft(Canvas(), typeset)
        draft.create(SETTINGS, SETTINGS_ID, self.settings)
        draft.create(PAGES, "page1", {})
        run_operations(Editor(draft, str), self.operations)
        draft.finish(avoid=False)
        return Scene(0, draft.edited)

    def files(self) -> dict[str, tuple[bytes, str]]:
        return {hashlib.sha256(image.content).hexdigest(): (image.content, image.media_type) for image in self.images}


def convert(content: str) -> Imported:
    return Importer(parse(content)).run()


def pasted(content: str) -> tuple[Record, list[ImageFile]]:
    """The records as they are stored, each with its id, and the images that they need."""
    imported = convert(content)
    scene = imported.scene()
    records = {root: [{"id": key, **record} for key, record in scene.live(root)] for root in (ELEMENTS, BOARDS)}
    return records | {"warnings": imported.warnings}, imported.images


class Importer:
    def __init__(self, drawing: Drawing) -> None:
        self._drawing, self._labels = drawing, drawing.labels()
        self._ids = {label.id: container for container, label in self._labels.items()}
        self._losses: Counter[str] = Counter()
        self._images: dict[str, tuple[str, ImageFile] | None] = {}
        self._made: dict[str, Record] = {}
        self._converters: dict[str, Callable[[Item], Record]] = {
            **dict.fromkeys(SHAPES, self._shape),
            **dict.fromkeys(EMBEDS, self._embed),
            **dict.fromkeys(("line", "draw"), self._line),
            "text": self._text,
            "arrow": self._arrow,
            "freedraw": self._freehand,
            "image": self._image,
        }

    def run(self) -> Imported:
        items, sources = self._drawing.items, self._drawing.sources
        self._losses["an unusable, missing or repeated id was replaced"] += sum(
            key != sources[key].get("id") for key in items
        )
        # Arrows come last, because they look at what they are bound to.
        for item in sorted(items.values(), key=lambda item: item.type == "arrow"):
            if item.id not in self._ids and (operation := self._operation(item)):
                self._made[item.id] = operation
        self._losses["an element that its frame would cut off is drawn whole"] += sum(map(self._sticks_out, self._made))
        settings = {"background": self._color(self._drawing.background or "#ffffff", "#ffffff")}
        warnings = [f"{count} × {loss}." for loss, count in self._losses.most_common(20) if count]
        images = [stored[1] for stored in self._images.values() if stored]
        return Imported(settings, [self._made[key] for key in items if key in self._made], images, self._ids, warnings)

    def _sticks_out(self, key: str) -> bool:
        fields, frame = self._made[key], self._made.get(self._drawing.items[key].frame_id, {})
        return frame.get("op") == "add_board" and not box_of(frame).grown(_UNSEEN).encloses(bounds(placed(fields)))

    def _operation(self, item: Item) -> Record | None:
        if item.type in FRAMES:
            box = _box(item)
            size = {side: min(1_000_000, max(1, box[side])) for side in ("width", "height")}
            name = "".join(filter(str.isprintable, " ".join(item.name.split())))[:200] or "Frame"
            return {"op": "add_board", "id": item.id, "name": name, "fill": "none", **box, **size}
        if item.type not in self._converters:
            self._losses[f"an element of type {item.type[:40]!r} cannot be drawn, and is only kept for export"] += 1
            return None
        fields = self._converters[item.type](item)
        self._losses["a link is too long to show"] += len(item.link) > _MAX_LINK
        extras = {
            "groups": item.group_ids[:32],
            "locked": item.locked,
            "link": item.link * (len(item.link) <= _MAX_LINK and "\0" not in item.link),
        }
        fields |= {name: value for name, value in extras.items() if value}
        if item.opacity < 100:
            fields["opacity"] = max(0, item.opacity) / 100
        fields.setdefault("rotation", rounded(math.degrees(item.angle % math.tau)))
        fields = {name: whole(value) if type(value) is float else value for name, value in fields.items()}
        try:
            KINDS[fields["kind"]].schema.check(fields)
        except Refusal as refusal:
            raise not_a_drawing(f"in element {item.id!r}: {refusal.reason.rstrip('.')}") from None
        return {"op": "add", "id": item.id, **fields}

    def _shape(self, item: Item) -> Record:
        shape = item.type if item.type in SHAPES else "rectangle"
        fields = {"kind": "shape", "shape": shape, **_box(item), **self._stroke(item), **self._fill(item)}
        fields["radius"] = _radius(item)
        if label := self._labels.get(item.id):
            fields |= self._lettering(label)
            fields |= texts.shape_label(label, fields)
        return fields

    def _embed(self, item: Item) -> Record:
        self._losses[
            f"an element of type {item.type!r} is drawn as a box with its address, and is kept for export"
        ] += 1
        fields = self._shape(item) | {"text": texts.clean(item.link[:200]) or "Embedded page", "overflow": True}
        return (
            fields | {"fill": "#d3d3d3", "fillStyle": "solid"}
            if fields["fill"] == fields["stroke"] == "none"
            else fields
        )

    def _text(self, item: Item) -> Record:
        return texts.free_text(item, self._lettering(item))

    def _lettering(self, item: Item) -> Record:
        return texts.lettering(item, self._losses) | {"color": self._color(item.stroke_color, _INK)}

    def _line(self, item: Item) -> Record:
        points = paths.unturned(item)
        fill = self._fill(item) if paths.is_loop(points) else {}
        return {"kind": "line", "points": points, "path": paths.path_of(item), **fill, **self._stroke(item)}

    def _freehand(self, item: Item) -> Record:
        points, stroke = paths.unturned(item), self._stroke(item)
        width = rounded(min(200, max(0.1, stroke["strokeWidth"] * SKETCH["penWidth"])))
        fields = {"kind": "freehand", "points": points, "stroke": stroke["stroke"], "strokeWidth": width}
        if not item.simulate_pressure and len(pressures := item.pressures) == len(item.points) > 0:
            fields["pressures"] = [
                round(min(1, max(0, p)), 3) for p in pressures[paths.thinned(pressures)] + pressures[-1:]
            ]
        return fields | (self._fill(item) if paths.is_loop(points) else {}) | {"seed": stroke["seed"]}

    def _arrow(self, item: Item) -> Record:
        path, route = paths.path_of(item), [[rounded(x), rounded(y)] for x, y in paths.route_of_item(item)]
        ends = {end: key for end, key in self._ends(item).items() if key}
        targets = {end: placed(self._made[key]) for end, key in ends.items()}
        fields = {"kind": "arrow", "path": path, "rotation": 0, **ends, **self._stroke(item)}
        fields |= paths.bound_route(route, path, targets)
        fields["startHead"], fields["endHead"] = self._head(item.start_arrowhead), self._head(item.end_arrowhead)
        if label := self._labels.get(item.id):
            fields |= self._lettering(label)
            fields |= texts.arrow_label(label, fields)
        return fields

    def _ends(self, item: Item) -> dict[str, str | None]:
        ends: dict[str, str | None] = {}
        for end, binding in (("from", item.start_binding), ("to", item.end_binding)):
            if binding is None or not binding.element_id:
                continue
            key = self._ids.get(binding.element_id, binding.element_id)
            if self._made.get(key, {}).get("kind", "arrow") != "arrow":
                ends[end] = key
            elif key in self._drawing.items:
                self._losses["an arrow's end does not follow the frame or arrow that it is bound to"] += 1
            else:
                self._losses["an arrow's end was bound to nothing, and is now free"] += 1
        return ends

    def _head(self, name: str) -> str:
        if name not in _HEADS:
            self._losses[f"the arrowhead {name[:40]!r} is drawn as a simpler one"] += 1
        return _HEADS.get(name) or _NEAREST_HEADS.get(name, "arrow")

    def _image(self, item: Item) -> Record:
        if item.file_id not in self._images:
            try:
                image = from_data_url(self._drawing.files.get(item.file_id, ""))
                self._images[item.file_id] = hashlib.sha256(image.content).hexdigest(), image
            except Refusal:
                self._images[item.file_id] = None
        if (stored := self._images[item.file_id]) is None:
            self._losses["an image is missing from the file or unreadable, and is shown as a grey box"] += 1
            return {"kind": "shape", **_box(item), "fill": "#e5e7eb", "stroke": "none", "name": "Missing image"}
        looks = {"flipX": item.scale[0] < 0, "flipY": item.scale[1] < 0, "radius": _radius(item), "crop": _crop(item)}
        return {"kind": "image", "src": stored[0], **_box(item), **{name: on for name, on in looks.items() if on}}

    def _stroke(self, item: Item) -> Record:
        return {
            "stroke": self._color(item.stroke_color, _INK),
            "strokeWidth": min(200, max(0, item.stroke_width or 2)),
            "strokeStyle": item.stroke_style if item.stroke_style in ("dashed", "dotted") else "solid",
            "roughness": min(5, max(0, item.roughness)),
            "seed": int(item.seed) % 2**31 or 1,
        }

    def _fill(self, item: Item) -> Record:
        style = _HATCHES.get(item.fill_style.lower(), "solid")
        return {"fill": self._color(item.background_color, "none"), "fillStyle": style}

    def _color(self, color: str, default: str) -> str:
        if is_color(color := color.strip()):
            return "none" if is_clear(color) else color
        self._losses["an unknown colour was replaced"] += bool(color)
        return default


def _box(item: Item) -> Record:
    return box_of_item(item).fields()


def placed(fields: Record) -> Record:
    """An operation's fields, with the box that its element will have."""
    return fields | path_fields(fields["points"]) if "points" in fields else fields


def _radius(item: Item) -> float:
    """A hand-drawn corner takes at most a quarter of a side, whatever its radius."""
    if not item.is_round or item.type == "ellipse":
        return 0
    shorter, longer = sorted(box_of_item(item)[2:])
    quarter = longer / 8 if item.type == "diamond" else shorter / 4
    if item.roundness is None or item.roundness.type != 3:
        return rounded(min(10_000, quarter))
    radius = min(10_000, max(0, ROUND_CORNER if item.roundness.value is None else item.roundness.value))
    return rounded(min(radius, quarter) if item.type == "image" else radius)


def _crop(item: Item) -> list[float] | None:
    crop = item.crop
    if crop is None or min(crop.natural_width, crop.natural_height, crop.width, crop.height) <= 0:
        return None
    sides = zip((crop.x, crop.y, crop.width, crop.height), (crop.natural_width, crop.natural_height) * 2, strict=True)
    return [round(min(1, max(0, part / entire)), 5) for part, entire in sides]
