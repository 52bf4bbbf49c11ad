"""An .excalidraw file as operations. This runs in a worker process."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from PIL import ImageColor

from impasto.canvas.drawing import Font
from impasto.canvas.geometry import Box, Vector, box_around, rotated
from impasto.canvas.kinds import KINDS
from impasto.canvas.limits import MAX_POINTS
from impasto.canvas.metrics import LABEL_ROOMS
from impasto.canvas.refusal import Refusal
from impasto.canvas.values import Record, is_clear, is_color, rounded
from impasto.formats.excalidraw_file import Binding, Drawing, Item, not_a_drawing, parse
from impasto.formats.images import ImageFile, from_data_url
from impasto.render.typesetting import typeset

_SHAPES = ("rectangle", "ellipse", "diamond")
_MONOSPACE = (3, 8)
_HATCHES = ("hachure", "cross-hatch", "zigzag")
_PADDING = 5
_HEADS = {"none": "none", "bar": "bar", "dot": "dot", "circle": "dot", "circle_outline": "dot"}
_HEADS |= dict.fromkeys(("triangle", "triangle_outline", "diamond", "diamond_outline"), "triangle")


class Imported(NamedTuple):
    settings: Record
    operations: list[Record]
    images: list[ImageFile]
    ids: dict[str, str]
    """Our id for each id of the file that is not kept: a bound label becomes its container's text."""
    warnings: list[str]


def convert(content: str) -> Imported:
    return _Importer(parse(content)).run()


class _Importer:
    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self._losses: Counter[str] = Counter()
        self._images: dict[str, tuple[str, ImageFile]] = {}
        self._converters: dict[str, Callable[[Item], Record]] = {
            **dict.fromkeys(_SHAPES, self._shape),
            **dict.fromkeys(("line", "draw"), self._line),
            "text": self._text,
            "arrow": self._arrow,
            "freedraw": self._freehand,
            "image": self._image,
        }
        self._items: dict[str, Item] = {}
        for index, item in enumerate(drawing.items):
            if not (0 < len(item.id) <= 128 and item.id.isprintable()) or item.id in self._items:
                self._losses["a missing or repeated id was replaced"] += 1
                item.id = f"imported-{index}"
            self._items[item.id] = item
        self._labels: dict[str, Item] = {}
        for item in drawing.items:
            container = self._items.get(item.container_id)
            if item.type == "text" and container is not None and container.type in (*_SHAPES, "arrow"):
                self._labels.setdefault(container.id, item)

    def run(self) -> Imported:
        ids = {label.id: container for container, label in self._labels.items()}
        operations = [op for item in self._items.values() if item.id not in ids and (op := self._operation(item))]
        added = {operation["id"] for operation in operations if operation.get("kind", "arrow") != "arrow"}
        for operation in operations:
            for end in ("from", "to"):
                if end in operation and operation[end] not in added:
                    del operation[end]
                    self._losses["an arrow's end was bound to nothing, and is now free"] += 1
        settings = {"background": self._color(self._drawing.background or "#ffffff", "#ffffff")}
        warnings = [f"{count} × {loss}." for loss, count in self._losses.most_common(20) if count]
        return Imported(settings, operations, [image for _, image in self._images.values()], ids, warnings)

    def _operation(self, item: Item) -> Record | None:
        if item.type in ("frame", "magicframe"):
            box = _box(item)
            size = {"width": max(1, box["width"]), "height": max(1, box["height"])}
            name = " ".join(item.name.split())[:200] or "Frame"
            return {"op": "add_board", "id": item.id, "name": name, "fill": "none", **box, **size}
        if item.type not in self._converters:
            self._losses[f"an element of type {item.type[:40]!r} cannot be drawn, and was left out"] += 1
            return None
        fields = self._converters[item.type](item)
        if item.roughness and item.type not in ("text", "image", "freedraw"):
            self._losses["a hand-drawn outline is drawn smooth"] += 1
        if item.link:
            self._losses["a link is not shown"] += 1
        if item.opacity < 100:
            fields["opacity"] = max(0, item.opacity) / 100
        if item.group_ids:
            fields["groups"] = item.group_ids[:32]
        fields.setdefault("rotation", rounded(math.degrees(item.angle % math.tau)))
        try:
            KINDS[fields["kind"]].schema.check(fields)
        except Refusal as refusal:
            raise not_a_drawing(f"in element {item.id!r}: {refusal.reason.rstrip('.')}") from None
        return {"op": "add", "id": item.id, **fields}

    def _shape(self, item: Item) -> Record:
        fields = {"kind": "shape", "shape": item.type, **_box(item), **self._stroke(item), "fill": self._fill(item)}
        if item.type == "rectangle":
            fields["radius"] = rounded(min(32, min(fields["width"], fields["height"]) / 4)) if item.is_round else 0
        if label := self._labels.get(item.id):
            room = fields["width"] * LABEL_ROOMS[item.type][2] - 2 * _PADDING
            fields |= self._lettering(label, room) | {"padding": _PADDING, "align": _alignment(label)}
            fields["text"] = _clean(label.original_text or label.text)
            fields["verticalAlign"] = label.vertical_align if label.vertical_align in ("top", "bottom") else "middle"
        return fields

    def _text(self, item: Item) -> Record:
        box = _box(item)
        fields = {"kind": "text", **box, **self._lettering(item, box["width"]), "align": _alignment(item)}
        width = (
            math.ceil(typeset(fields["text"], Font(fields["fontFamily"], fields["fontSize"], False), None).width) + 1
        )
        share = {"left": 0, "center": 0.5, "right": 1}[fields["align"]]
        return fields | {"x": rounded(box["x"] + (box["width"] - width) * share), "autoSize": True}

    def _lettering(self, item: Item, room: float) -> Record:
        """Our fonts are not Excalidraw's. Text that would outgrow its room shrinks a little, to keep the layout."""
        family = "mono" if item.font_family in _MONOSPACE else "sans"
        text, size = _clean(item.text), min(2000, max(2, item.font_size))
        width = typeset(text, Font(family, size, False), None).width
        if width > room > 0:
            size = math.floor(size * max(0.8, room / width) * 10) / 10
        return {
            "text": text,
            "fontSize": size,
            "fontFamily": family,
            "color": self._color(item.stroke_color, "#1e1e1e"),
        }

    def _line(self, item: Item) -> Record:
        points = _points(item)
        closed = len(points) > 2 and math.dist(points[0], points[-1]) <= 8
        fill = self._fill(item) if closed else "none"
        return {"kind": "line", "points": points, "path": _path(item), "fill": fill, **self._stroke(item)}

    def _freehand(self, item: Item) -> Record:
        stroke = self._color(item.stroke_color, "#1e1e1e")
        return {
            "kind": "freehand",
            "points": _points(item),
            "stroke": stroke,
            "strokeWidth": min(200, max(0.1, item.stroke_width * 1.7)),
        }

    def _arrow(self, item: Item) -> Record:
        points = _points(item)
        centre = box_around(points).centre
        points = [[rounded(value) for value in rotated(point, centre, math.degrees(item.angle))] for point in points]
        fields: Record = {"kind": "arrow", "points": points, "path": _path(item), "rotation": 0, **self._stroke(item)}
        fields["startHead"], fields["endHead"] = (
            _HEADS.get(h, "arrow") for h in (item.start_arrowhead, item.end_arrowhead)
        )
        fields |= self._end("from", item.start_binding, points[0]) | self._end("to", item.end_binding, points[-1])
        if label := self._labels.get(item.id):
            fields |= self._lettering(label, math.inf)
        return fields

    def _end(self, end: str, binding: Binding | None, point: Vector) -> Record:
        """Aim at the nearest point of the bound element, so that the arrow keeps its direction."""
        if binding is None or not binding.element_id:
            return {}
        target = self._items.get(binding.element_id)
        if target is not None and self._labels.get(target.container_id) is target:
            target = self._items[target.container_id]
        if target is None:
            return {end: binding.element_id}
        box = Box(**_box(target))
        x, y = rotated(point, box.centre, -math.degrees(target.angle))
        shares = ((x - box.x) / (box.width or 1), (y - box.y) / (box.height or 1))
        return {end: target.id, f"{end}Anchor": [round(min(1, max(0, share)), 4) for share in shares]}

    def _image(self, item: Item) -> Record:
        if item.file_id not in self._images:
            try:
                image = from_data_url(self._drawing.files.get(item.file_id, ""))
            except Refusal:
                self._losses["an image is missing from the file or unreadable, and is shown as a grey box"] += 1
                return {"kind": "shape", **_box(item), "fill": "#e5e7eb", "stroke": "none", "name": "Missing image"}
            self._images[item.file_id] = hashlib.sha256(image.content).hexdigest(), image
        return {"kind": "image", "src": self._images[item.file_id][0], **_box(item), **_crop(item)}

    def _stroke(self, item: Item) -> Record:
        return {
            "stroke": self._color(item.stroke_color, "#1e1e1e"),
            "strokeWidth": min(200, max(0, item.stroke_width)),
            "strokeStyle": item.stroke_style if item.stroke_style in ("dashed", "dotted") else "solid",
        }

    def _fill(self, item: Item) -> str:
        fill = self._color(item.background_color, "none")
        if item.fill_style.lower() not in _HATCHES or fill == "none" or "(" in fill:
            return fill
        self._losses["a hatched fill is drawn as a tint"] += 1
        return "#{:02x}{:02x}{:02x}55".format(*ImageColor.getrgb(fill))

    def _color(self, color: str, default: str) -> str:
        if is_color(color):
            return "none" if is_clear(color) else color
        self._losses["an unknown colour was replaced"] += bool(color)
        return default


def _box(item: Item) -> Record:
    """Old files have negative sizes."""
    box = box_around([(item.x, item.y), (item.x + item.width, item.y + item.height)])
    return {name: rounded(value) for name, value in box._asdict().items()}


def _crop(item: Item) -> Record:
    crop = item.crop
    if crop is None or min(crop.natural_width, crop.natural_height, crop.width, crop.height) <= 0:
        return {}
    sides = zip((crop.x, crop.y, crop.width, crop.height), (crop.natural_width, crop.natural_height) * 2, strict=True)
    return {"crop": [round(min(1, max(0, part / whole)), 5) for part, whole in sides]}


def _points(item: Item) -> list[list[float]]:
    diagonal: list[list[float]] = [[0, 0], [item.width, item.height]]
    points = item.points if len(item.points) > 1 else diagonal
    step = math.ceil(len(points) / (MAX_POINTS - 1))
    return [[rounded(item.x + x), rounded(item.y + y)] for x, y, *_ in points[:-1:step] + points[-1:]]


def _path(item: Item) -> str:
    return "curved" if item.is_round and not item.elbowed and len(item.points) > 2 else "straight"


def _alignment(item: Item) -> str:
    return item.text_align if item.text_align in ("center", "right") else "left"


def _clean(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\0", "")
