"""Reading an .excalidraw file or Excalidraw's clipboard, and the words that they use."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from impasto.canvas.geometry import Box, Vector, box_around
from impasto.canvas.limits import MAX_COORDINATE, MAX_ELEMENTS
from impasto.canvas.refusal import Refusal, invalid
from impasto.canvas.schema import PRIMARY_BOARD
from impasto.canvas.values import Record

SHAPES = ("rectangle", "ellipse", "diamond")
FRAMES = ("frame", "magicframe")
EMBEDS = ("embeddable", "iframe")
BINDABLE = (*SHAPES, *FRAMES, *EMBEDS, "image", "text")
ENDS = {"from": "startBinding", "to": "endBinding"}
LABEL_PADDING = 5
ROUND_CORNER = 32

FONTS = {1: "Virgil", 2: "Arimo", 3: "Cascadia Code", 5: "Excalifont", 6: "Nunito", 7: "Lilita One", 8: "Comic Shanns"}
"""Its number 2 is the system's Helvetica, whose widths Arimo has."""
LINE_HEIGHTS = {2: 1.15, 3: 1.2, 6: 1.35, 7: 1.15, 9: 1.15}
HEADS = {
    **{name: name for name in ("arrow", "triangle", "bar", "diamond")},
    "circle": "dot",
    "triangle_outline": "hollowTriangle",
    "circle_outline": "hollowDot",
    "diamond_outline": "hollowDiamond",
    "crowfoot_one": "one",
    "crowfoot_many": "many",
    "crowfoot_one_or_many": "oneOrMany",
}

_KNOWN = (*BINDABLE, "line", "draw", "arrow", "freedraw")
_EXTRAS = {
    "seed",
    "locked",
    "roundness",
    "font",
    "lineHeight",
    "autoResize",
    "boundElements",
    "pressures",
    "scale",
    "frameId",
}
"""Programs that write these files get them wrong at times. Without one, an element still looks much the same."""


class Binding(Struct, rename="camel"):
    element_id: str | None = None
    gap: float | None = None
    focus: float | None = None
    fixed_point: list[float] | None = None


class Roundness(Struct):
    type: float = 2
    value: float | None = None


class Bound(Struct):
    id: str | None = None
    type: str | None = None


class Crop(Struct, rename="camel"):
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    natural_width: float = 0
    natural_height: float = 0


class Item(Struct, rename="camel"):
    """An Excalidraw element of any type and age, with the defaults that its loader gives."""

    type: str
    id: str = ""
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    angle: float = 0
    stroke_color: str = "#1e1e1e"
    background_color: str = "transparent"
    fill_style: str = "solid"
    stroke_width: float = 2
    stroke_style: str = "solid"
    opacity: float = 100
    roughness: float = 1
    seed: float = 1
    locked: bool = False
    roundness: Roundness | None = None
    stroke_sharpness: str = "sharp"
    group_ids: list[str] = []
    frame_id: str = ""
    name: str = ""
    link: str = ""
    text: str = ""
    original_text: str = ""
    font_size: float = 20
    font_family: float | str = 5
    font: str = ""
    """The size and the family, in the oldest files."""
    line_height: float = 0
    auto_resize: bool = True
    text_align: str = "left"
    vertical_align: str = "top"
    container_id: str = ""
    bound_elements: list[Bound | str | None] = []
    pressures: list[float] = []
    simulate_pressure: bool = True
    points: list[list[float]] = []
    elbowed: bool = False
    start_binding: Binding | None = None
    end_binding: Binding | None = None
    start_arrowhead: str = "none"
    end_arrowhead: str = "arrow"
    file_id: str = ""
    crop: Crop | None = None
    scale: tuple[float, float] = (1, 1)

    @property
    def is_round(self) -> bool:
        return self.roundness is not None or self.stroke_sharpness == "round"


class _Attachment(Struct):
    url: str = msgspec.field(default="", name="dataURL")


class _View(Struct, rename="camel"):
    view_background_color: str | None = None


_Nothing = Annotated[list[None], Meta(max_length=0)]
"""How a program in PHP saves an empty object."""


class _File(Struct, rename="camel"):
    elements: list[Record]
    type: str = "excalidraw"
    app_state: _View | _Nothing | None = None
    files: dict[str, _Attachment] | _Nothing | None = None


class Drawing(Struct):
    document: Record
    """The whole file, as it is."""
    items: dict[str, Item]
    """The elements that are not deleted. One whose id is missing, unusable or repeated has a new one."""
    sources: dict[str, Record]
    """For each of those, its object in `document`."""
    background: str | None
    files: dict[str, str]
    """A data: URL for each file id."""

    def labels(self) -> dict[str, Item]:
        """By the id of the shape or arrow. One side of the binding is enough, as it is for Excalidraw."""
        labels: dict[str, Item] = {}
        containers = {key: item for key, item in self.items.items() if item.type in (*SHAPES, "arrow")}
        loose = {}
        for item in self.items.values():
            if item.type == "text" and item.container_id in containers:
                labels.setdefault(item.container_id, item)
            elif item.type == "text" and not item.container_id:
                loose[item.id] = item
        for key, container in containers.items():
            for bound in container.bound_elements:
                if key not in labels and isinstance(bound, Bound) and bound.id in loose:
                    labels[key] = loose.pop(bound.id)
        return labels


def parse(content: str) -> Drawing:
    try:
        document = msgspec.json.decode(content.removeprefix("\ufeff"))
        file = msgspec.convert(document, _File)
    except (msgspec.DecodeError, RecursionError) as error:
        raise not_a_drawing(re.sub(r"byte (\d+)", lambda at: _line_of(content, int(at[1])), str(error))) from None
    if not file.type.startswith("excalidraw"):
        raise not_a_drawing(f"its type is {file.type[:40]!r}")
    live = [(index, fields) for index, fields in enumerate(document["elements"]) if not fields.get("isDeleted")]
    if sum(not fields.get("containerId") for _, fields in live) > MAX_ELEMENTS:
        raise invalid("TOO_LARGE", f"A canvas holds at most {MAX_ELEMENTS:,} elements.", "Split the drawing.")
    files = {key: attached.url for key, attached in file.files.items()} if isinstance(file.files, dict) else {}
    background = file.app_state.view_background_color if isinstance(file.app_state, _View) else None
    drawing = Drawing(document, {}, {}, background, files)
    for number, (index, fields) in enumerate(live):
        item = _item(index, fields)
        while not _has_usable_id(item) or item.id in drawing.items:
            item.id = f"imported-{number}"
            number += len(live)
        drawing.items[item.id], drawing.sources[item.id] = item, fields
    _follow_renamed(drawing)
    return drawing


def _has_usable_id(item: Item) -> bool:
    is_reserved = item.type in FRAMES and item.id == PRIMARY_BOARD
    return 0 < len(item.id) <= 128 and item.id.isprintable() and not is_reserved


def _line_of(content: str, byte: int) -> str:
    line = content.removeprefix("\ufeff").encode().count(b"\n", 0, byte) + 1
    return f"line {line}, byte {byte}"


def _follow_renamed(drawing: Drawing) -> None:
    """What points at an id that is too long for us must point at the new one."""
    renamed = {source["id"]: key for key, source in drawing.sources.items() if source.get("id") not in (None, "", key)}
    renamed = {old: new for old, new in renamed.items() if old not in drawing.items}
    for item in drawing.items.values() if renamed else ():
        item.container_id = renamed.get(item.container_id, item.container_id)
        item.frame_id = renamed.get(item.frame_id, item.frame_id)
        for binding in filter(None, (item.start_binding, item.end_binding)):
            binding.element_id = renamed.get(binding.element_id, binding.element_id)


def _item(index: int, fields: Record) -> Item:
    # Excalidraw writes null for "not set". The exception is an end with no head: old files leave that key out.
    given = {name: value for name, value in fields.items() if value is not None}
    if "endArrowhead" in fields:
        given.setdefault("endArrowhead", "none")
    if given.get("type") not in _KNOWN:
        given = {name: given[name] for name in ("type", "id") if name in given}
    try:
        item = msgspec.convert(given, Item)
    except msgspec.ValidationError as error:
        if (at := re.search(r"at `\$\.(\w+)", str(error))) and at[1] in _EXTRAS:
            return _item(index, fields | {at[1]: None})
        raise not_a_drawing(f"in elements[{index}]: {error}") from None
    if any(len(point) < 2 for point in item.points):
        raise not_a_drawing(f"in elements[{index}]: a point lacks a coordinate")
    sizes = (item.x, item.y, item.width, item.height, item.angle, *(n for point in item.points for n in point))
    if max(map(abs, sizes)) > MAX_COORDINATE:
        raise not_a_drawing(f"in element {item.id[:128]!r}: a coordinate is past {MAX_COORDINATE:,}")
    return item


def box_of_item(item: Item) -> Box:
    """Old files have negative sizes."""
    return box_around([(item.x, item.y), (item.x + item.width, item.y + item.height)])


def points_of_item(item: Item) -> list[Vector]:
    """On the page, before any rotation."""
    points: list[list[float]] = item.points or [[0, 0]]
    if len(points) < 2 and item.type != "freedraw":
        points = [[0, 0], [item.width, item.height]]
    return [(item.x + point[0], item.y + point[1]) for point in points]


def not_a_drawing(cause: str) -> Refusal:
    reason = f"This is not a readable .excalidraw file: {cause[:300]}."
    return invalid("INVALID_FILE", reason, "In Excalidraw, save the drawing to disk, and import that file.")
