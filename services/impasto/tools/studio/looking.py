"""Reading a composition, and moving the caller's own selection and playhead."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated

import msgspec
from msgspec import Meta

from impasto.canvas.animation.properties import animatable
from impasto.canvas.animation.timeline import channels_of, in_time, is_on, length_of
from impasto.canvas.catalogue import by_page
from impasto.canvas.kinds import filled
from impasto.canvas.order import Order
from impasto.canvas.reading import size_of
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ANIMATIONS, ELEMENTS
from impasto.canvas.values import Id, Record, whole
from impasto.canvas.views import View
from impasto.engine.writer import Writer
from impasto.pacing import compute
from impasto.projections.activity import redoable, undoable
from impasto.projections.turns import Turn
from impasto.render.composition import Composition
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor
from impasto.tools.lookups import in_order
from impasto.tools.registry import Arguments, WriteArguments, tool
from impasto.tools.studio.films import export_urls
from impasto.tools.studio.frames import timing_of
from impasto.tools.studio.placing import can_be_placed
from impasto.tools.studio.styles import styles_of
from impasto.tools.studio.targets import Handle, Target, label_of, summary_of, tag_of, target_of, why_not_writable
from impasto.tools.studio.texts import text_fields

_SMALL_CANVAS = 200
_TEXT_BUDGET, _LONGEST_TEXT, _LISTED_PAGES = 4_000, 500, 20


class Look(Arguments):
    filter: Annotated[str, Meta(max_length=128, description="Part of a label, tag or handle.")] = ""
    limit: Annotated[int, Meta(ge=1, le=200)] = 200
    page: Id | None = None
    cursor: Cursor = "0"


@tool("studio")
async def studio_look(call: Call, arguments: Look) -> Record:
    """Start here. Gives a page's duration, your playhead and selection, and its elements with their handles and times.

    Times are in seconds. exports has the URLs of the page as an animated file.
    """
    scene, view = await call.look(Writer.scene)
    composition = await timing_of(call, scene, arguments.page or view.page)
    reason = await why_not_writable(call)
    selected = view.selection[0] if view.selection else None
    answer = {
        "revision": scene.revision,
        "project": scene.settings["name"],
        "projectId": call.canvas,
        "compositionPath": composition.page,
        "pages": [key for key, _ in scene.pages()[:_LISTED_PAGES]],
        "width": scene.settings["width"],
        "height": scene.settings["height"],
        **_time(view, composition),
        "canWrite": reason is None,
        "writeBlockedReason": reason,
        "history": await _history(call),
        "selection": selected and summary_of(selected, scene.records[ELEMENTS][selected]),
        "selectionCount": len(view.selection),
        "exports": export_urls(call, composition.page),
    }
    budget = PAGE_BUDGET + 2_000 - size_of(answer)
    order = await in_order(call, scene, by_page, composition.page)
    is_search = bool(arguments.filter) and len(order) > _SMALL_CANVAS
    listed = await compute(is_search, _listed, scene, order, composition, arguments, budget)
    return answer | listed | {"untrusted": UNTRUSTED}


def _time(view: View, composition: Composition) -> Record:
    playhead = min(view.playhead, composition.duration)
    return {"playhead": whole(playhead), "duration": whole(composition.duration), "isPlaying": view.playing}


async def _history(call: Call) -> Record:
    undo: list[Turn] = []
    redo: list[Turn] = []
    if call.caller.role != "viewer":
        async with call.engine.history(call.canvas, call.caller) as past:
            actor = call.caller.actor(call.instance)
            undo, redo = await undoable(past, call.canvas, actor), await redoable(past, call.canvas, actor)
    labels = [(turns[0].label or turns[0].tool or "edit") if turns else None for turns in (undo, redo)]
    return {
        "canUndo": bool(undo),
        "canRedo": bool(redo),
        "undoLabel": labels[0],
        "redoLabel": labels[1],
        "undoTurnId": undo[0].id if undo else None,
    }


def _listed(scene: Scene, order: Order, composition: Composition, arguments: Look, budget: int) -> Record:
    needle, first, elements = arguments.filter.strip().casefold(), int(arguments.cursor), scene.records[ELEMENTS]
    found: Iterable[tuple[int, str]] = enumerate(order.starting_at(first), first)
    count = len(order)
    if needle:
        every = enumerate(order.starting_at(0))
        named = [
            pair for pair in every if any(needle in name.casefold() for name in _names(pair[1], elements[pair[1]]))
        ]
        count, found = len(named), named[first:]
    rows: list[Record] = []
    for depth, key in islice(found, arguments.limit):
        element = elements[key]
        row = {"handle": key, "label": label_of(element), "tag": tag_of(element), "kind": element["kind"]}
        row |= _clip(element, composition.duration) | {"zIndex": depth}
        optional = {"animations": len(composition.animations.get(key, ())), "hidden": element.get("hidden")}
        row |= {name: value for name, value in optional.items() if value}
        if (budget := budget - size_of(row) - 2 * len(row)) < 0:
            break
        rows.append(row)
    more = {"nextCursor": str(first + len(rows))} if first + len(rows) < count else {}
    return {"elementCount": count, "elements": rows, **more}


def _names(key: str, element: Record) -> tuple[str, ...]:
    return key, label_of(element), tag_of(element), element["kind"], element["text"]


def _clip(element: Record, duration: float) -> Record:
    start, own = element.get("start", 0), element.get("duration")
    length = whole(round(max(0, duration - start), 6)) if own is None else own
    return {"start": start, "duration": length, "track": element.get("track", 0)}


class Select(WriteArguments):
    handle: Id


@tool("studio", complexity=1)
async def studio_select(call: Call, arguments: Select) -> Record:
    """Select an element, and go to its page. The tools that take a handle then act on it when they are given none."""
    target = await target_of(call, arguments.handle)
    view = msgspec.structs.replace(target.view, page=target.element["page"], selection=(target.handle,))
    return await call.set_view(view, report=target.summary())


class Seek(WriteArguments):
    time: Annotated[float, Meta(description="In seconds. It is kept within the page's duration.")]
    page: Id | None = None


@tool("studio", complexity=1)
async def studio_seek(call: Call, arguments: Seek) -> Record:
    """Move your playhead. New animations start there, and studio_frame shows that time."""
    scene, before = await call.look(Writer.scene)
    composition = await timing_of(call, scene, arguments.page or before.page)
    playhead = min(max(0, arguments.time), composition.duration)
    view = msgspec.structs.replace(before, page=composition.page, playhead=playhead, playing=False).within(
        scene.records
    )
    return await call.set_view(view, report=_time(view, composition) | {"moved": playhead != before.playhead})


class Inspect(Arguments):
    handle: Handle | None = None
    cursor: Cursor = "0"


@tool("studio")
async def studio_inspect(call: Call, arguments: Inspect) -> Record:
    """Read an element: its box, text fields, styles and animations, and its animated values at your playhead."""
    target = await target_of(call, arguments.handle)
    scene, view, handle, element = target
    composition = await timing_of(call, scene, element["page"])
    reason = await why_not_writable(call) or ("The element is locked." if element["locked"] else None)
    texts, styles = text_fields(element), styles_of(element)
    usual = styles_of(filled({"kind": element["kind"]}))
    can_place = not reason and can_be_placed(element)
    clip = _clip(element, composition.duration)
    answer = {
        "revision": scene.revision,
        **target.summary(),
        "kind": element["kind"],
        "rotation": element["rotation"],
        **clip,
        "sourceFile": element["page"],
        "text": texts["text"][:_LONGEST_TEXT] if "text" in texts else None,
        **_text_fields(texts, tag_of(element)),
        "styles": styles,
        "inlineStyles": {name: v for name, v in styles.items() if v != usual[name]},
        "dataAttributes": {name: str(value) for name, value in clip.items()},
        "can": {
            "editStyles": not reason,
            **dict.fromkeys(("move", "resize", "rotate"), can_place),
            "crop": False,
            "editText": not reason and bool(texts),
            "reasonIfDisabled": reason,
        },
        "animatable": animatable(element["kind"]),
        "animationEditingBlocked": reason,
        "isCurrentSelection": handle in view.selection,
        "untrusted": UNTRUSTED,
    }
    large = len(scene.records[ANIMATIONS]) > _SMALL_CANVAS
    budget = PAGE_BUDGET - size_of(answer)
    return answer | await compute(large, _animations, target, composition.duration, int(arguments.cursor), budget)


def _text_fields(texts: dict[str, str], tag: str) -> Record:
    fields, budget = [], _TEXT_BUDGET
    for key, text in texts.items():
        field: Record = {"key": key, "label": f"Cell {key}" if tag == "table" else key, "value": text[:_LONGEST_TEXT]}
        field |= {"tagName": tag} | ({"truncated": True} if len(text) > _LONGEST_TEXT else {})
        if (budget := budget - size_of(field)) < 0:
            break
        fields.append(field)
    return {"textFields": fields} | ({"moreTextFields": len(texts) - len(fields)} if len(fields) < len(texts) else {})


def _animations(target: Target, duration: float, first: int, budget: int) -> Record:
    scene, view, handle, element = target
    own = in_time(pair for pair in scene.animations() if pair[1]["element"] == handle)
    shown: list[Record] = []
    for key, animation in own[first:]:
        row = _shown(key, animation)
        if size_of(row) > budget and shown:
            break
        while size_of(row) > budget:
            kept = row["keyframes"][: len(row["keyframes"]) // 2]
            row |= {"keyframes": kept, "moreKeyframes": len(animation["keyframes"]) - len(kept)}
        shown.append(row)
        budget -= size_of(row)
    time = min(view.playhead, duration)
    values = {name: channel.at(time) for name, channel in channels_of(element, own).items()}
    values = {name: value if isinstance(value, str) else whole(round(value, 4)) for name, value in values.items()}
    more = {"nextCursor": str(first + len(shown))} if first + len(shown) < len(own) else {}
    now = {"time": whole(time), "isOn": is_on(element, time, duration) and not element["hidden"], "properties": values}
    return {"animations": shown, **more, "atPlayhead": now}


def _shown(key: str, animation: Record) -> Record:
    return {
        "animationId": key,
        "target": animation["element"],
        **{name: animation[name] for name in ("method", "position", "ease", "properties", "keyframes")},
        **({"fromProperties": animation["fromProperties"]} if animation["method"] == "fromTo" else {}),
        "duration": whole(length_of(animation)),
        "hasKeyframes": bool(animation["keyframes"]),
        "hasArcPath": False,
    }
