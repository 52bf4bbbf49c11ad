"""The scoped operations that add to a scene. What they add looks as Excalidraw's own new elements do."""

import zlib
from collections.abc import Iterator

from impasto.canvas.geometry import Box, bounds, box_of
from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Record
from impasto.formats.excalidraw_file import EMBEDS, FONTS, FRAMES, LABEL_PADDING, SHAPES
from impasto.formats.excalidraw_items import LABEL
from impasto.formats.excalidraw_lettering import clean, weight_of
from impasto.formats.excalidraw_paths import CENTRE
from impasto.formats.scoped.alterations import label, paints
from impasto.formats.scoped.model import Model
from impasto.formats.scoped.request import AddNode, Connect
from impasto.formats.scoped.routes import aimed, crosses

_INK = "#1e1e1e"
_CONNECTABLE = (*SHAPES, "text", "image", *EMBEDS)
_SLACK = 0.01


def _hand(file_id: str) -> Record:
    return {"stroke": _INK, "strokeWidth": 2, "roughness": 1, "seed": zlib.crc32(file_id.encode()) >> 1 or 1}


def add_node(model: Model, operation: AddNode) -> Iterator[None]:
    if operation.type not in SHAPES:
        reason = f"A node cannot be of type {quoted(operation.type)}."
        raise invalid("UNSUPPORTED_TARGET", reason, f"addNode takes: {', '.join(SHAPES)}.")
    box = Box(operation.x, operation.y, operation.width, operation.height)
    fields = {"kind": "shape", "shape": operation.type, **box._asdict(), "rotation": 0, "radius": 0, "fill": "none"}
    key = model.add(operation.id, operation.type, fields | _hand(operation.id) | paints(operation.style))
    if (words := operation.label) is not None:
        model.claim(words.id, key, LABEL)
        if words.font_family not in FONTS:
            hint = f"The fontFamily is one of: {', '.join(f'{number} ({name})' for number, name in FONTS.items())}."
            raise invalid("UNSUPPORTED_FONT", f"There is no font number {words.font_family}.", hint)
        stroke = model.elements[key]["stroke"]
        font = {"fontSize": words.font_size, "fontFamily": FONTS[words.font_family], "lineHeight": words.line_height}
        font |= weight_of(FONTS[words.font_family])
        color = _INK if stroke == "none" else stroke
        label(model, key, text=clean(words.text), color=color, padding=LABEL_PADDING, **font)
    around = _container(model, operation, box)
    yield
    inner = box.grown(-_SLACK)
    for other, room in model.solids():
        if other != key and room.overlaps(inner) and not (around and room.grown(_SLACK).encloses(around)):
            inside = f" To put it inside, give region.containerId {model.name(other)}." * room.encloses(box)
            raise _conflict(f"The node would overlap {model.name(other)}.", f"Choose a free place.{inside}")
    for other, arrow in model.arrows():
        if key not in (arrow.get("from"), arrow.get("to")) and crosses(arrow["points"], inner):
            if len(arrow["points"]) == 2:
                raise _conflict(f"The arrow {model.name(other)} would cross the node.", "Choose a free place.")
            model.warnings.append(f"The bent arrow {model.name(other)} may cross {model.name(key)}.")


def _container(model: Model, operation: AddNode, box: Box) -> Box | None:
    """The box of the rectangle or frame that the node may lie in."""
    asked = operation.region
    region = Box(asked.x, asked.y, asked.width, asked.height)
    if not region.grown(_SLACK).encloses(box):
        raise _conflict("The node does not fit its region.", "The region must enclose x, y, width and height.")
    if asked.container_id is None:
        return None
    key = model.target(asked.container_id)
    if model.type_of(key) not in ("rectangle", *FRAMES) or model.elements[key].get("rotation"):
        raise _conflict(f"{model.name(key)} cannot hold a node.", "A container is an upright rectangle or a frame.")
    if not (around := box_of(model.elements[key])).grown(_SLACK).encloses(region):
        raise _conflict(f"The region is not inside {model.name(key)}.", "Make the region smaller.")
    return around


def connect(model: Model, operation: Connect) -> None:
    ends = [model.target(file_id, _CONNECTABLE, "connect") for file_id in (operation.from_id, operation.to_id)]
    if ends[0] == ends[1]:
        raise invalid("UNSUPPORTED_GEOMETRY", "A straight arrow cannot end where it starts.", "Join two elements.")
    start, end = (model.elements[key] for key in ends)
    if (route := aimed([(0, 0), (0, 0)], {0: (start, operation.gap), -1: (end, operation.gap)})) is None:
        reason = f"There is no room for an arrow between {model.name(ends[0])} and {model.name(ends[1])}."
        raise invalid("UNSUPPORTED_GEOMETRY", reason, "Move them apart, or give a smaller gap.")
    boxes = bounds(start), bounds(end)
    for other, room in model.solids():
        # An arrow may leave or enter what holds one of its ends.
        is_apart = other not in ends and not any(room.grown(_SLACK).encloses(box) for box in boxes)
        if is_apart and crosses(route, room.grown(-_SLACK)):
            raise _conflict(f"The arrow would cross {model.name(other)}.", "Move one of them out of the way.")
    bound = {"from": ends[0], "to": ends[1], "fromAnchor": CENTRE, "toAnchor": CENTRE}
    fields = {"kind": "arrow", "path": "straight", **bound, **_hand(operation.id), **paints(operation.style)}
    key = model.add(operation.id, "arrow", fields)
    model.relay(key, points=[list(tip) for tip in route])
    model.gaps[key] = operation.gap


def _conflict(reason: str, hint: str) -> Refusal:
    return invalid("PLACEMENT_CONFLICT", reason, hint)
