"""The scoped operations that change or remove what a scene has."""

import math
from collections.abc import Collection, Iterator

from impasto.canvas.drawing import font_of
from impasto.canvas.geometry import bounds, box_of, distance_to
from impasto.canvas.kinds import filled
from impasto.canvas.kinds.shape import label_room
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.routing.trip import outline_of
from impasto.canvas.values import Record, is_clear
from impasto.formats.excalidraw_file import ENDS, FRAMES, SHAPES
from impasto.formats.excalidraw_import import placed
from impasto.formats.excalidraw_lettering import clean
from impasto.formats.excalidraw_paths import CENTRE
from impasto.formats.scoped.model import Model
from impasto.formats.scoped.request import Disconnect, Move, Remove, SetLabel, SetStyle, Stroke, bad_request
from impasto.formats.scoped.routes import aimed, crosses, inward
from impasto.render.typesetting import typeset

_TIPS = {"from": 0, "to": -1}


def paints(style: Stroke) -> Record:
    chosen = {"stroke": style.stroke_color, "fill": getattr(style, "background_color", None)}
    return {name: "none" if is_clear(color) else color for name, color in chosen.items() if color}


def set_style(model: Model, operation: SetStyle) -> None:
    key = model.target(operation.target_id, SHAPES, "setStyle")
    if not (fields := paints(operation.style)):
        raise bad_request("The style is empty.", "Give backgroundColor, strokeColor or both.")
    model.change(key, **fields)


def set_label(model: Model, operation: SetLabel) -> None:
    key = model.target(operation.target_id)
    if key not in model.containers or model.containers[key] not in model.elements:
        key = model.target(operation.target_id, SHAPES, "setLabel")
    elif model.type_of(key := model.containers[key]) not in SHAPES:
        raise invalid("UNSUPPORTED_TARGET", "That is an arrow's label.", f"setLabel takes: {', '.join(SHAPES)}.")
    if key not in model.containers.values():
        reason = f"{model.name(key)} has no bound label."
        raise invalid("UNSUPPORTED_TARGET", reason, "setLabel changes a label that is there.")
    if (text := clean(operation.text)) != model.elements[key]["text"]:
        label(model, key, text=text)


def label(model: Model, key: str, **lettering: object) -> None:
    """It wraps, but neither shrinks nor resizes its shape."""
    model.change(key, **lettering, overflow=True)
    shape = filled(model.elements[key])
    room = label_room(shape)
    block = typeset(shape["text"], font_of(shape), room.width)
    if block.height > room.height + 0.5 or block.width > room.width + 0.5:
        reason = (
            f"The label needs {block.width:.0f} by {block.height:.0f}, "
            f"and {model.name(key)} has room for {room.width:.0f} by {room.height:.0f}."
        )
        raise invalid("TEXT_OVERFLOW", reason, "Use fewer words or, for a new node, a larger one.")


def disconnect(model: Model, operation: Disconnect) -> None:
    key = model.target(operation.target_id, ("arrow",), "disconnect")
    asked = [end for end, word in (("from", "start"), ("to", "end")) if operation.end in (word, "both")]
    if not (ends := [end for end in asked if model.elements[key].get(end)]):
        reason = f"{model.name(key)} is bound to no shape, text or image there."
        raise invalid("INVALID_BINDING", reason, "inspect_scene gives each arrow's bindings.")
    model.relay(key, **dict.fromkeys(ends))


def remove(model: Model, operation: Remove, doomed: Collection[str]) -> None:
    """`doomed` has the ids of all that the request removes by name."""
    key = model.target(operation.target_id)
    if key in model.containers:
        if model.containers[key] in model.elements:
            model.change(model.containers[key], text="")
        return
    if key not in model.elements:
        reason = f"{model.name(key)} is of type {quoted(model.type_of(key))}, which is only kept."
        raise invalid("UNSUPPORTED_TARGET", reason, "Remove it in Excalidraw.")
    arrows = [arrow for arrow in model.arrows_at(key) if arrow not in doomed]
    if arrows and operation.connections is None:
        reason = f"Arrows are bound to {model.name(key)}: {', '.join(map(model.name, arrows[:10]))}."
        raise invalid("AMBIGUOUS_REMOVAL", reason, 'Say what becomes of them: connections "detach" or "remove".')
    for arrow in arrows:
        if operation.connections == "remove":
            del model.elements[arrow]
        else:
            model.relay(arrow, **{end: None for end in ENDS if model.elements[arrow].get(end) == key})
    del model.elements[key]


def move(model: Model, operation: Move) -> Iterator[None]:
    key = model.target(operation.target_id, SHAPES, "move")
    shape = model.elements[key]
    dx, dy = operation.x - shape["x"], operation.y - shape["y"]
    if math.hypot(dx, dy) < 0.01:
        return
    model.change(key, x=operation.x, y=operation.y)
    # The engine routes an elbow arrow.
    followers = [arrow for arrow in model.arrows_at(key) if model.elements[arrow]["path"] != "elbow"]
    for arrow in followers:
        fields = model.elements[arrow]
        route = list(fields["points"])
        carried = [index for end, index in _TIPS.items() if fields.get(end) == key]
        for index in range(len(route)) if len(carried) == 2 else carried:
            route[index] = [route[index][0] + dx, route[index][1] + dy]
        model.relay(arrow, points=route)
    yield
    _check_room(model, key)
    for arrow in followers:
        _aim(model, arrow, key)


def _check_room(model: Model, key: str) -> None:
    was, now = bounds(model.original[key]), bounds(model.elements[key]).grown(-0.01)
    for other, box in model.solids():
        is_in_way = other != key and other in model.original and model.type_of(other) not in FRAMES
        if is_in_way and box.overlaps(now) and not bounds(model.original[other]).overlaps(was):
            reason = f"There, {model.name(key)} would overlap {model.name(other)}."
            raise invalid("GEOMETRY_COLLISION", reason, "Choose a free place.")
    for other, arrow in model.arrows():
        is_own = key in (arrow.get("from"), arrow.get("to"))
        if not is_own and crosses(arrow["points"], now) and not crosses(arrow["points"], was):
            model.warnings.append(f"{model.name(key)} now lies across the arrow {model.name(other)}.")


def _aim(model: Model, key: str, moved: str) -> None:
    """An end that pointed at a centre still does. So does one that would now have to pass through its own shape."""
    arrow, item = model.elements[key], model.items[key]
    if arrow.get("from") == arrow.get("to"):
        return
    route, centred = arrow["points"], {}
    for (end, index), binding in zip(_TIPS.items(), (item.start_binding, item.end_binding), strict=True):
        if not arrow.get(end) or binding is None or (arrow[end] != moved and len(route) > 2):
            continue
        target, first = placed(model.elements[arrow[end]]), model.original[key]["points"]
        before = placed(model.original[arrow[end]])
        is_centred = arrow[f"{end}Anchor"] == CENTRE or (binding.focus == 0 and binding.fixed_point is None)
        if not is_centred and _cuts(route, index, target) and not _cuts(first, index, before):
            model.change(key, **{f"{end}Anchor": CENTRE})
            is_centred = True
        if is_centred:
            gap = binding.gap if binding.gap is not None else distance_to(first[index], outline_of(before))
            centred[index] = target, max(1, gap)
    if (tips := aimed(route, centred)) is None:
        reason = f"There, the arrow {model.name(key)} would have no room between its ends."
        raise invalid("GEOMETRY_COLLISION", reason, "Leave more space.")
    model.relay(key, points=[list(tip) for tip in tips])


def _cuts(route: list[list[float]], index: int, target: Record) -> bool:
    box = box_of(target)
    return crosses([route[inward(index)], route[index]], box.grown(-min(box.width, box.height) / 6))
