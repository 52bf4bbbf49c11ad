"""The parts of an .excalidraw file that the importer reads."""

from typing import Any

import msgspec
from msgspec import Struct

from impasto.canvas.limits import MAX_ELEMENTS
from impasto.canvas.refusal import Refusal, invalid


class Binding(Struct, rename="camel"):
    element_id: str | None = None


class Crop(Struct, rename="camel"):
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    natural_width: float = 0
    natural_height: float = 0


class Item(Struct, rename="camel"):
    """An Excalidraw element of any type and age."""

    type: str
    id: str = ""
    is_deleted: bool = False
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    angle: float = 0
    stroke_color: str = "#1e1e1e"
    background_color: str = "transparent"
    fill_style: str = "solid"
    stroke_width: float = 1
    stroke_style: str = "solid"
    opacity: float = 100
    roughness: float = 0
    roundness: dict[str, Any] | None = None
    stroke_sharpness: str = "sharp"
    group_ids: list[str] = []
    name: str = ""
    link: str = ""
    text: str = ""
    original_text: str = ""
    font_size: float = 20
    font_family: float | str = 1
    text_align: str = "left"
    vertical_align: str = "top"
    container_id: str = ""
    points: list[list[float]] = []
    elbowed: bool = False
    start_binding: Binding | None = None
    end_binding: Binding | None = None
    start_arrowhead: str = "none"
    end_arrowhead: str = "arrow"
    file_id: str = ""
    crop: Crop | None = None

    @property
    def is_round(self) -> bool:
        return self.roundness is not None or self.stroke_sharpness == "round"


class _Attachment(Struct):
    url: str = msgspec.field(default="", name="dataURL")


class _View(Struct, rename="camel"):
    view_background_color: str | None = None


class _File(Struct, rename="camel"):
    elements: list[dict[str, Any]]
    type: str = "excalidraw"
    app_state: _View | None = None
    files: dict[str, _Attachment] | None = None


class Drawing(Struct):
    items: list[Item]
    background: str | None
    files: dict[str, str]
    """A data: URL for each file id."""


def parse(content: str) -> Drawing:
    try:
        file = msgspec.json.decode(content.removeprefix("\ufeff"), type=_File)
    except (msgspec.DecodeError, RecursionError) as error:
        raise not_a_drawing(str(error)) from None
    if not file.type.startswith("excalidraw"):
        raise not_a_drawing(f"its type is {file.type[:40]!r}")
    live = [(index, fields) for index, fields in enumerate(file.elements) if not fields.get("isDeleted")]
    if sum(not fields.get("containerId") for _, fields in live) > MAX_ELEMENTS:
        raise invalid("TOO_LARGE", f"A canvas holds at most {MAX_ELEMENTS:,} elements.", "Split the drawing.")
    files = {file_id: attachment.url for file_id, attachment in (file.files or {}).items()}
    return Drawing([_item(*pair) for pair in live], (file.app_state or _View()).view_background_color, files)


def _item(index: int, fields: dict[str, Any]) -> Item:
    # Excalidraw writes null for "not set". The exception is an end with no head: old files leave that key out.
    given = {name: value for name, value in fields.items() if value is not None}
    if "endArrowhead" in fields:
        given.setdefault("endArrowhead", "none")
    try:
        item = msgspec.convert(given, Item)
    except msgspec.ValidationError as error:
        raise not_a_drawing(f"in elements[{index}]: {error}") from None
    if any(len(point) < 2 for point in item.points):
        raise not_a_drawing(f"in elements[{index}]: a point lacks a coordinate")
    return item


def not_a_drawing(cause: str) -> Refusal:
    reason = f"This is not a readable .excalidraw file: {cause[:300]}."
    return invalid("INVALID_FILE", reason, "In Excalidraw, save the drawing to disk, and import that file.")
