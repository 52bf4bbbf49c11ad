"""Elements, boards and settings in this toolset's words. Sources and files are left out, and text is cut short."""

from impasto.canvas import grid
from impasto.canvas.drawing import font_of
from impasto.canvas.geometry import box_of
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.order import Order
from impasto.canvas.outlines import corners_of
from impasto.canvas.paper import preset_of
from impasto.canvas.schema import PRIMARY_BOARD
from impasto.canvas.slots import SLOT
from impasto.canvas.values import Record, rounded
from impasto.tools.editor.desk import Desk

SHAPE_NAMES = {
    "circle": "ellipse",
    "rhombus": "diamond",
    "trapezium": "trapezoid",
    "pic": "pie",
    "cross_sign": "cross",
}
"""This toolset's names for shapes, where the canvas has another."""

_SHAPE_TYPES = {ours: theirs for theirs, ours in SHAPE_NAMES.items()}
_TYPES = {"diagram": "mindmap", SLOT: "shape"}
_PREVIEW, _HEADER = 160, 40


def brief(key: str, element: Record, content: Record | None = None) -> Record:
    kind = (content or element)["kind"]
    return {"id": key, "type": _TYPES.get(kind, kind), "name": element["name"], "bounds": box_of(element).fields()}


def item(desk: Desk, objects: Order, key: str) -> Record:
    element, content = desk.elements[key], desk.content(key)
    flags = {name: element[name] for name in ("rotation", "locked", "hidden") if element.get(name)}
    shown = brief(key, element, content) | {"zIndex": objects.depth((element["z"], key))} | flags
    if element["kind"] == SLOT:
        shown["layoutSlot"] = slot_of(element, None if content is element else content["kind"])
        shown |= {"contentId": desk.contents[key]} if key in desk.contents else {}
    return shown | _details(filled(content))


def slot_of(slot: Record, role: str | None) -> Record:
    return {"templateId": slot.get("template", ""), "templateSlotId": slot.get("templateSlot", ""), "role": role}


def _details(element: Record) -> Record:
    kind, text = element["kind"], element["text"]
    if kind == "image":
        return {"image": {"kind": "stored" if element["src"] else "empty", "value": element["src"]}}
    if kind == "table":
        rows = grid.rows_of(element) or [[]]
        return {"table": {"rows": len(rows), "cols": len(rows[0]), "headers": [c[:_HEADER] for c in rows[0][:20]]}}
    if kind == "math":
        return {"math": _preview(text)}
    if kind == "diagram":
        return {"diagram": {"hasMermaidCode": bool(text.strip()), "sourceLength": len(text)}}
    details = {"shape": _shape(element)} if kind == "shape" else {}
    # The text of some kinds is source, so only that of the lettered ones is shown.
    if kind == "text" or (text and kind in ("shape", "arrow")):
        details["text"] = _preview(KINDS[kind].words(element)) | {"style": _style(element)}
    return details


def _preview(text: str) -> Record:
    return {"preview": text[:_PREVIEW], "truncated": len(text) > _PREVIEW}


def _style(element: Record) -> Record:
    weight = font_of(element).shown_weight
    return {
        "fontSize": element["fontSize"],
        "fontWeight": {400: "normal", 700: "bold"}.get(weight, str(weight)),
        "fontFamily": element["fontFamily"],
        "fontStyle": "italic" if element["italic"] else "normal",
        "textAlign": "justify" if element["justify"] else element.get("align", "center"),
        "color": element["color"],
        "lineHeight": element["lineHeight"],
    }


def _shape(element: Record) -> Record:
    is_custom = element["shape"] == "polygon" and element["vertices"]
    return {
        "shapeType": "custom_polygon" if is_custom else _SHAPE_TYPES.get(element["shape"], element["shape"]),
        "color": element["fill"],
        "strokeColor": element["stroke"],
        "strokeWidth": element["strokeWidth"],
        "pointCount": len(corners_of(element)) if element["shape"] in ("polygon", "star") else 0,
    }


def board_item(desk: Desk, key: str, count: int) -> Record:
    box, settings = desk.board_box(key), desk.scene.settings
    if key == PRIMARY_BOARD:
        name, config = "Main board", configuration(settings)
    else:
        name, config = desk.boards[key]["name"], {"backgroundColor": desk.boards[key]["fill"]}
    return {
        "id": key,
        "name": name,
        "isPrimary": key == PRIMARY_BOARD,
        "active": key == desk.view.board,
        "bounds": box and box.fields(),
        "config": config,
        "objectCount": count,
    }


def page_width(settings: Record) -> float | None:
    """A flipbook's main board is two pages wide."""
    return settings["width"] and rounded(settings["width"] / (2 if settings["flipbook"] else 1))


def configuration(settings: Record) -> Record:
    return {
        "width": page_width(settings),
        "height": settings["height"],
        "mode": settings["mode"],
        "presetName": preset_of(settings["preset"], page_width(settings), settings["height"]),
        "isFlipbook": settings["flipbook"],
        "borderRadius": settings["radius"],
        "backgroundColor": settings["background"],
        "bleed": settings["bleed"],
        "showGuides": settings["showMargins"],
        "gridRows": settings["gridRows"],
        "gridCols": settings["gridColumns"],
        "showGrid": settings["showGrid"],
    }
