"""A page as an .excalidraw file. This runs in a worker process."""

import base64
import math
import zlib
from collections.abc import Mapping

import msgspec

from impasto.canvas.drawing import Label
from impasto.canvas.geometry import Vector, local_points
from impasto.canvas.kinds import KINDS, bound_ids, filled
from impasto.canvas.metrics import LINE_HEIGHT, OUTLINES
from impasto.canvas.scene import Scene
from impasto.canvas.values import Record, is_clear
from impasto.formats import stand_ins
from impasto.formats.images import ImageFile, read_image
from impasto.render.typesetting import typeset

_FONTS = {"sans": 2, "mono": 3}
_ROUND = {"type": 2}


def export(scene: Scene, page: str, images: Mapping[str, tuple[bytes, str]]) -> bytes:
    elements = {element_id: filled(element) for element_id, element in scene.drawn(page)}
    elements, images = stand_ins.replaced(elements, images)
    items: dict[str, Record] = {}
    for element_id, element in elements.items():
        item = items[element_id] = _common(element_id, element) | _particular(element)
        if element.get("src") in images and element["crop"] != [0, 0, 1, 1]:
            item["crop"] = _crop(element["crop"], read_image(images[element["src"]][0]))
        for label in KINDS[element["kind"]].draw(element, typeset) if element["text"] else ():
            if isinstance(label, Label):
                text = _lettering(element, label)
                if element["kind"] == "text":
                    item |= text
                else:
                    items[f"{element_id}:label"] = _bound_label(item, element, label) | text
    for element_id, element in elements.items():
        for end, name in (("from", "startBinding"), ("to", "endBinding")) if bound_ids(element) else ():
            if (target := items.get(element[end])) and "points" not in target:
                items[element_id][name] = {"elementId": target["id"], "focus": 0, "gap": 1}
                if (back := {"id": element_id, "type": "arrow"}) not in target["boundElements"]:
                    target["boundElements"].append(back)
    frames = [
        {"id": f"{key}:board", "type": "frame", **_box(board), "name": board["name"]}
        for key, board in scene.boards(page)
    ]
    files = {
        key: {"id": key, "mimeType": kind, "dataURL": f"data:{kind};base64,{base64.b64encode(content).decode()}"}
        for key, (content, kind) in images.items()
    }
    drawing = {
        "type": "excalidraw",
        "version": 2,
        "source": "impasto",
        "elements": [*items.values(), *frames],
        "appState": {"viewBackgroundColor": _color(scene.settings["background"])},
        "files": files,
    }
    return msgspec.json.format(msgspec.json.encode(drawing))


def _box(record: Record) -> Record:
    return {name: record[name] for name in ("x", "y", "width", "height")}


def _color(color: str) -> str:
    return "transparent" if is_clear(color) else color


def _common(element_id: str, element: Record) -> Record:
    return {
        "id": element_id,
        **_box(element),
        "angle": math.radians(element["rotation"] % 360),
        "strokeColor": _color(element["stroke"]),
        "backgroundColor": _color(element["fill"]),
        "fillStyle": "solid",
        "strokeWidth": element.get("strokeWidth", 1),
        "strokeStyle": element.get("strokeStyle", "solid"),
        "roughness": 0,
        "opacity": round(element["opacity"] * 100),
        "groupIds": element["groups"],
        "roundness": None,
        "seed": zlib.crc32(element_id.encode()) >> 1,
        "version": 1,
        "isDeleted": False,
        "boundElements": [],
    }


def _particular(element: Record) -> Record:
    kind = element["kind"]
    if kind == "text":
        return {"type": "text", "text": ""}
    if kind == "image":
        return {"type": "image", "fileId": element["src"], "status": "saved", "scale": [1, 1]}
    if kind == "shape" and element["shape"] in ("rectangle", "ellipse", "diamond"):
        is_round = element["shape"] == "rectangle" and element["radius"]
        return {"type": element["shape"], "roundness": {"type": 3, "value": element["radius"]} if is_round else None}
    if kind == "shape":
        corners = [(x * element["width"], y * element["height"]) for x, y in OUTLINES[element["shape"]]]
        return {"type": "line", **_path(element, [*corners, corners[0]])}
    path = _path(element, local_points(element))
    if kind == "freehand":
        return {
            "type": "freedraw",
            **path,
            "pressures": [],
            "simulatePressure": True,
            "strokeWidth": element["strokeWidth"] / 1.7,
        }
    path["roundness"] = _ROUND if element["path"] == "curved" else None
    heads = {f"{end}Arrowhead": element.get(f"{end}Head", "none") for end in ("start", "end")}
    return {"type": kind, **path, **{name: None if head == "none" else head for name, head in heads.items()}}


def _crop(crop: list[float], image: ImageFile) -> Record:
    """Excalidraw counts in the file's pixels."""
    sides = (image.width, image.height) * 2
    part = {name: share * side for name, share, side in zip(("x", "y", "width", "height"), crop, sides, strict=True)}
    return part | {"naturalWidth": image.width, "naturalHeight": image.height}


def _path(element: Record, points: list[Vector]) -> Record:
    """Excalidraw counts points from the first one."""
    left, top = points[0]
    return {"x": element["x"] + left, "y": element["y"] + top, "points": [[x - left, y - top] for x, y in points]}


def _lettering(element: Record, label: Label) -> Record:
    return {
        "text": "\n".join(label.block.lines),
        "originalText": element["text"],
        "fontSize": label.font.size,
        "fontFamily": _FONTS[label.font.family],
        "lineHeight": LINE_HEIGHT,
        "textAlign": label.align,
        "verticalAlign": element.get("verticalAlign", "top" if element["kind"] == "text" else "middle"),
        "strokeColor": _color(label.color),
        "autoResize": element["kind"] != "text" or element["autoSize"],
    }


def _bound_label(container: Record, element: Record, label: Label) -> Record:
    """Excalidraw keeps a label as an element of its own, and cannot bind one to a polygon."""
    label_id, binds = f"{container['id']}:label", container["type"] != "line"
    if binds:
        container["boundElements"].append({"id": label_id, "type": "text"})
    spare = (label.box.width - label.block.width) * {"left": 0, "center": 0.5, "right": 1}[label.align]
    return _common(label_id, element) | {
        "type": "text",
        "x": element["x"] + label.box.x + spare,
        "y": element["y"] + label.box.y,
        "width": label.block.width,
        "height": label.block.height,
        "backgroundColor": "transparent",
        "containerId": container["id"] if binds else None,
    }
