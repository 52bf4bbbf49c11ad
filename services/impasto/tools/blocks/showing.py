"""Blocks as answers show them.

A write's stored answer only names its blocks, under `id` or `blocks`. They are then shown as of that answer's revision,
so a repeated request id gets the first answer whatever has happened to them since (rule A4).
"""

from collections.abc import Awaitable, Callable, Mapping
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from impasto.canvas.geometry import Box
from impasto.canvas.kinds import filled
from impasto.canvas.refusal import Refusal
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Record, rounded, whole
from impasto.engine.writer import Writer
from impasto.tools.blocks.block_type import type_of
from impasto.tools.call import Call

_CROP_SIDES = ("top", "right", "bottom", "left")
_SHOWN_CHARACTERS, _SHOWN_ITEMS = 300, 12
_P = ParamSpec("_P")


def shows_blocks(
    write: Callable[Concatenate[Call, _P], Awaitable[Record]],
) -> Callable[Concatenate[Call, _P], Awaitable[Record]]:
    @wraps(write)
    async def run(call: Call, /, *arguments: _P.args, **options: _P.kwargs) -> Record:
        try:
            answer = await write(call, *arguments, **options)
        except Refusal:
            # A retry may find its block removed or locked.
            if (first := await call.first_answer()) is None:
                raise
            answer = first
        return await with_blocks(call, answer)

    return run


async def with_blocks(call: Call, answer: Record) -> Record:
    if answer["ok"] and "id" in answer:
        (element,) = await _elements(call, [answer["id"]], answer["revision"])
        return answer | block_of(answer["id"], element)
    if answer["ok"] and (ids := answer.get("blocks")):
        elements = await _elements(call, ids, answer["revision"])
        boxes = ({name: whole(element[name]) for name in Box._fields} for element in elements)
        return answer | {"blocks": [{"id": key, **box} for key, box in zip(ids, boxes, strict=True)]}
    return answer


async def _elements(call: Call, ids: list[str], revision: int) -> list[Record]:
    def read(at: Writer) -> tuple[list[Record], bool]:
        canvas = at.state.canvas
        has_changed = any(canvas.origin((ELEMENTS, key)).touched > revision for key in ids)
        return [canvas.elements[key] for key in ids], has_changed

    elements, has_changed = await call.engine.read(call.canvas, call.caller, read)
    if not (has_changed and getattr(call.arguments, "request_id", None)):
        return elements
    past = await call.engine.scene(call.canvas, call.caller, revision)
    return [past.records[ELEMENTS][key] for key in ids]


def block_of(block_id: str, stored: Record) -> Record:
    """An element as these tools show it. An element that is no block has its kind for a type."""
    element, block_type = filled(stored), type_of(stored)
    known = block_type.all_properties
    properties = {
        name: _shortened(value)
        for name, value in block_type.properties_of(element).items()
        if value != known[name].default
    }
    if block_type.shown_as is None and element["text"]:
        properties["text"] = _shortened(element["text"])
    crop = dict(zip(_CROP_SIDES, (rounded(share * 100) for share in element["clip"]), strict=True))
    return {
        "id": block_id,
        "type": block_type.shown_as or element["kind"],
        "name": element["name"],
        "parentId": next(iter(element["groups"]), None),
        "visible": not element["hidden"],
        "locked": element["locked"],
        **{name: element[name] for name in ("x", "y", "width", "height", "rotation")},
        **({"crop": crop} if any(element["clip"]) else {}),
        "properties": properties,
    }


def _shortened(value: Any) -> Any:
    if isinstance(value, str) and len(value) > _SHOWN_CHARACTERS:
        return f"{value[: _SHOWN_CHARACTERS - 1]}…"
    if isinstance(value, list) and len(value) > _SHOWN_ITEMS:
        return [*value[:_SHOWN_ITEMS], "…"]
    return {name: _shortened(part) for name, part in value.items()} if isinstance(value, Mapping) else value
