"""One of our elements as Excalidraw's, before they are given ids and bound to each other."""

import math
import zlib

from impasto.canvas.drawing import ALIGNMENTS, Label
from impasto.canvas.geometry import Vector, box_around, box_of, distance_to, local_points, rotated
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.routing.drawn import is_square
from impasto.canvas.routing.trip import outline_of
from impasto.canvas.sketch.marks import is_sketched
from impasto.canvas.sketch.metrics import SKETCH
from impasto.canvas.values import Record, is_clear, whole
from impasto.formats.excalidraw_file import FONTS, HEADS, ROUND_CORNER, SHAPES
from impasto.formats.excalidraw_paths import pivot_of, shift_for
from impasto.formats.images import read_image
from impasto.formats.stand_ins import Images, parts_of
from impasto.render.font_catalogue import family_named
from impasto.render.typesetting import typeset

LABEL = "label"

_FONTS = {family: number for number, family in FONTS.items()}
_NEAREST_FONTS = {"mono": 3, "handwriting": 5, "display": 7}
_HELVETICA = 2
_HEADS = {ours: theirs for theirs, ours in HEADS.items()} | {"none": None, "cross": "bar"}
_ROUND = {"type": 2}


def items_of(key: str, element: Record, images: Images) -> dict[str, Record]:
    """By part, back to front. A label's part is its container's, followed by `label`."""
    items = {}
    element = filled(element)
    if element.get("labelAt") is not None:
        element["labelAt"] = None  # Excalidraw keeps a label in the middle of its arrow.
    for part, plain in parts_of(key, element, images).items():
        item = items[part] = _common(key, plain) | _particular(plain, images)
        marks = KINDS[plain["kind"]].draw(plain, typeset) if plain["text"] else ()
        for label in (mark for mark in marks if isinstance(mark, Label)):
            if plain["kind"] == "text":
                item |= _lettering(plain, label)
            else:
                items[f"{part}:{LABEL}".removeprefix(":")] = _label(key, plain, label)
    return {part: whole(item) for part, item in items.items()}


def frame_of(key: str, board: Record) -> Record:
    plain = filled({"kind": "line", "stroke": "#bbb", **box_of(board)._asdict()})
    return _common(key, plain) | {"type": "frame", "name": board["name"]}


def color_of(color: str) -> str:
    return "transparent" if is_clear(color) else color


def binding_to(target: Record, arrow: Record, end: str) -> Record:
    """Where an end of one of Excalidraw's arrows meets one of our elements, as Excalidraw describes it."""
    box, route = box_of(target), [(arrow["x"] + x, arrow["y"] + y) for x, y, *_ in arrow["points"]]
    tip, previous = route[:2] if end == "from" else route[:-3:-1]
    gap = max(1, round(distance_to(tip, outline_of(target))))
    (x, y), (from_x, from_y) = (rotated(point, box.centre, -target["rotation"]) for point in (tip, previous))
    # The focus is how much the element must shrink for the arrow's line to touch it, signed by the side.
    dx, dy = x - from_x, y - from_y
    reach = (max if target.get("shape") == "diamond" else sum)((abs(dy) * box.width / 2, abs(dx) * box.height / 2))
    miss = dy * (x - box.centre[0]) - dx * (y - box.centre[1])
    binding = {"focus": whole(round(max(-1, min(1, miss / reach)), 3) + 0.0) if reach else 0, "gap": gap}
    if arrow.get("elbowed"):
        binding["fixedPoint"] = [round((x - box.x) / (box.width or 1), 4), round((y - box.y) / (box.height or 1), 4)]
    return binding


def _common(key: str, element: Record) -> Record:
    seed = element.get("seed") or (1 if "seed" in element and is_sketched(element) else zlib.crc32(key.encode()) >> 1)
    return {
        "type": None,
        **box_of(element)._asdict(),
        "angle": math.radians(element["rotation"] % 360),
        "strokeColor": color_of(element["stroke"] if element.get("strokeWidth", 1) else "none"),
        "backgroundColor": color_of(element["fill"]),
        "fillStyle": element.get("fillStyle", "solid"),
        "strokeWidth": element.get("strokeWidth") or 1,
        "strokeStyle": element.get("strokeStyle", "solid"),
        "roughness": element.get("roughness", 0),
        "opacity": 0 if element["hidden"] else round(element["opacity"] * 100),
        "groupIds": element["groups"],
        "frameId": None,
        "roundness": None,
        "seed": seed,
        "version": 1,
        "versionNonce": 0,
        "isDeleted": False,
        "boundElements": [],
        "link": element["link"] or None,
        "locked": element["locked"],
    }


def _particular(element: Record, images: Images) -> Record:
    kind = element["kind"]
    if kind == "text":
        return {"type": "text", "text": "", "originalText": "", "backgroundColor": "transparent", "containerId": None}
    if kind == "image":
        return _image(element, images)
    if kind == "shape":
        shape = element["shape"] if element["shape"] in SHAPES else "rectangle"
        is_round = shape == "rectangle" or (shape == "diamond" and is_sketched(element))
        return {"type": shape, "roundness": _roundness(element) if is_round else None}
    if kind == "freehand":
        pressures = element["pressures"] if len(element["pressures"]) == len(element["points"]) else []
        pen = {"strokeWidth": round(element["strokeWidth"] / SKETCH["penWidth"], 2), "simulatePressure": not pressures}
        return {"type": "freedraw", **_path(element), "pressures": pressures, **pen}
    line = {"type": kind, **_path(element), "roundness": _ROUND if element["path"] == "curved" else None}
    line |= {"startBinding": None, "endBinding": None}
    line |= {f"{end}Arrowhead": _HEADS[element.get(f"{end}Head", "none")] for end in ("start", "end")}
    if kind == "arrow":
        line["elbowed"] = element["path"] == "elbow" and is_square(line["points"])
    elif not is_clear(element["fill"]) and math.hypot(*line["points"][-1]) > 8:
        line["points"].append([0, 0])  # Excalidraw fills only a line that ends where it began.
    return line


def _roundness(element: Record) -> Record | None:
    if not (radius := element["radius"]):
        return None
    return {"type": 3} if radius == ROUND_CORNER else {"type": 3, "value": radius}


def _image(element: Record, images: Images) -> Record:
    scale = [-1 if element[name] else 1 for name in ("flipX", "flipY")]
    item = {"type": "image", "fileId": element["src"], "status": "saved", "scale": scale, "crop": None}
    if element["src"] in images and list(element["crop"]) != [0, 0, 1, 1]:
        image = read_image(images[element["src"]][0])  # Excalidraw counts in the file's pixels.
        parts = zip(("x", "y", "width", "height"), element["crop"], (image.width, image.height) * 2, strict=True)
        natural = {"naturalWidth": image.width, "naturalHeight": image.height}
        item["crop"] = {name: share * side for name, share, side in parts} | natural
    return item | {"roundness": _roundness(element)}


def _path(element: Record) -> Record:
    """Excalidraw counts points from the first one."""
    width, height = element["width"], element["height"]
    points: list[Vector] = [
        (element["x"] + (width - x if element["flipX"] else x), element["y"] + (height - y if element["flipY"] else y))
        for x, y in local_points(element)
    ]
    exact = element.get("drawn", [])[2:-2]  # It has more digits.
    if len(exact) == len(points) and max(map(math.dist, exact, points)) < 0.03:
        points = exact
    box, (left, top), (dx, dy) = box_around(points), points[0], (0.0, 0.0)
    if element["rotation"]:
        pivot = pivot_of(points, is_curved=element.get("path") == "curved")
        dx, dy = shift_for(pivot, box.centre, math.radians(element["rotation"]))
    place = {"x": left + dx, "y": top + dy, "width": box.width, "height": box.height}
    relative = [[round(x - left, 6), round(y - top, 6)] for x, y in points]
    return {name: round(value, 6) for name, value in place.items()} | {"points": relative}


def _lettering(element: Record, label: Label) -> Record:
    is_free = element["kind"] == "text"
    return {
        "text": "\n".join(label.block.lines),
        "originalText": element["text"],
        "fontSize": label.font.size,
        "fontFamily": _font_number(label.font.family),
        "lineHeight": label.font.line_height,
        "textAlign": label.align,
        "verticalAlign": element.get("verticalAlign", "top" if is_free else "middle"),
        "strokeColor": color_of(label.color),
        "autoResize": not is_free or element["autoSize"],
    }


def _font_number(name: str) -> int:
    if (family := family_named(name)) is None:
        return _HELVETICA
    return _FONTS.get(family.name) or _NEAREST_FONTS.get(family.kind, _HELVETICA)


def _label(key: str, container: Record, label: Label) -> Record:
    """It turns about its own centre, so that centre has to be turned about the container's."""
    width, height = label.block.width, label.block.height
    left = container["x"] + label.box.x + (label.box.width - width) * ALIGNMENTS[label.align]
    centre = left + width / 2, container["y"] + label.box.y + height / 2
    x, y = rotated(centre, box_of(container).centre, container["rotation"])
    box = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height}
    shared = {name: container[name] for name in ("rotation", "opacity", "hidden", "groups", "locked")}
    text = filled({"kind": "text", **shared, **{name: round(value, 3) for name, value in box.items()}})
    return _common(key, text) | {"type": "text"} | _lettering(container, label)
