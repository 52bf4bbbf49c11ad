"""Paged reads, small enough for a model's context (rule A6)."""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any

import msgspec

from impasto.canvas.changes import Change
from impasto.canvas.geometry import Box, bounds, union
from impasto.canvas.kinds import KINDS, bound_ids, filled
from impasto.canvas.scene import Scene, board_of, public
from impasto.canvas.schema import BOARDS, ELEMENTS, PRIMARY_BOARD
from impasto.canvas.values import Record, rounded

Found = tuple[int, str, Record]
"""An element with its id and its place in the order of creation. That order never changes, so it makes a cursor."""

ROW_CURSOR = 10**9
"""A cursor is an element's place, plus this for each of its rows that has been read."""

_GEOMETRY_BUDGET = 6_000
_LABEL = 120
_MAX_DEPTH = 4
_LONG_FIELD = 6_000


def size_of(value: Any) -> int:
    return len(msgspec.json.encode(value))


def cut_short(encoded: bytes, length: int) -> str:
    """JSON as text, so that a long value can be cut anywhere."""
    return encoded[:length].decode(errors="ignore") + "…" * (len(encoded) > length)


def one_page(rows: Iterable[Record], budget: int) -> list[Record]:
    """The first rows that fit. The very first is taken whatever its size, so that a cursor always moves on."""
    page: list[Record] = []
    for row in rows:
        budget -= size_of(row)
        if budget < 0 and page:
            break
        page.append(row)
    return page


def find(
    scene: Scene,
    places: Iterable[tuple[int, str]],
    *,
    page: str | None,
    board: str | None,
    region: Box | None,
    query: str | None,
) -> Iterator[Found]:
    """Those of some elements that pass every given filter."""
    tests: list[Callable[[Record], bool]] = []
    if page is not None:
        page_id = scene.page_id(page)
        tests.append(lambda element: bool(element["page"] == page_id))
    if board is not None:
        if board != PRIMARY_BOARD:
            scene.require(BOARDS, board)
        boards = list(scene.live(BOARDS))
        tests.append(lambda element: board_of(element, boards) == board)
    if region is not None:
        tests.append(lambda element: bounds(element).touches(region))
    if query is not None:
        needle = query.casefold()
        tests.append(lambda element: needle in _words(element).casefold() or needle in element["name"].casefold())
    elements = scene.records[ELEMENTS]
    for position, element_id in places:
        element = elements[element_id]
        for test in tests:
            if not test(element):
                break
        else:
            if not element.get("removed"):
                yield position, element_id, element


def _words(element: Record) -> str:
    return KINDS[element["kind"]].words(element)


def full_page(found: Iterator[Found], budget: int, first_row: int = 0) -> tuple[list[Record], int | None]:
    """As many whole elements as fit, and where the next page starts. A long table goes on there, at `firstRow`."""
    elements: list[Record] = []
    for position, element_id, element in found:
        shown = public(element_id, element)
        if rows := shown.get("rows"):
            start = 0 if elements else first_row
            part = _within(rows[start:], budget - size_of(shown | {"rows": []}) - 100)
            if len(part) < len(rows):
                if elements:
                    return elements, position
                shown |= {"rows": part, "firstRow": start + 1, "rowCount": len(rows)}
                if not part:
                    shown |= abridged({"rows": rows[start : start + 1]})
                if (end := start + len(shown["rows"])) < len(rows):
                    return [shown], position + end * ROW_CURSOR
        else:
            shown = abridged(shown)
        budget -= size_of(shown) + 1
        if budget < 0 and elements:
            return elements, position
        elements.append(shown)
    return elements, None


def geometry_of(ids: list[str], changes: list[Change]) -> Record:
    """Where an edit's new elements are. Of very many it gives the first ids and boxes, and counts the rest."""
    added = {change.id: change.after for change in changes if change.root == ELEMENTS and change.before is None}
    if not added:
        return {}
    boxes = [(key, [*map(rounded, bounds(element))]) for key, element in added.items() if not bound_ids(element)]
    shown_ids = _within(ids, _GEOMETRY_BUDGET)
    return {
        "ids": shown_ids,
        "bounds": [*map(rounded, union(map(bounds, added.values())))],
        "boxes": dict(_within(boxes, _GEOMETRY_BUDGET)),
    } | ({"moreIds": len(ids) - len(shown_ids)} if len(shown_ids) < len(ids) else {})


def _within(items: list[Any], budget: int) -> list[Any]:
    return items[: bisect(list(accumulate(size_of(item) + 1 for item in items)), budget)]


def abridged(fields: Record, limit: int = _LONG_FIELD) -> Record:
    """Cut long texts and point lists, and name them under `truncated`."""
    long = [name for name, value in fields.items() if isinstance(value, str | list) and len(value) * 40 > limit]
    cut: Record = {}
    if size_of(cells := fields.get("cells", {})) > limit:
        cut["cells"] = {address: text[:_LABEL] for address, text in list(cells.items())[:20]}
    if size_of(rows := list(fields.get("rows", ()))) > limit:
        cut["rows"] = _within(rows, limit) or [[text[: limit // (6 * len(rows[0]))] for text in rows[0]]]
    for name in long:
        value = (fields | cut)[name]
        while (size := size_of(value)) > limit:
            value = cut[name] = value[: len(value) * limit // (size + 1)]
    return fields | cut | {"truncated": list(cut)} if cut else fields


def outline_page(scene: Scene, found: Iterator[Found], budget: int) -> tuple[str, int | None]:
    """A line for each element that fits, under its page, its board and the shapes that hold it."""
    boards = list(scene.live(BOARDS))
    sections: dict[tuple[str, str], list[tuple[Record, str]]] = {}
    following = None
    for position, element_id, element in found:
        line, section = _line(element_id, element), (element["page"], board_of(element, boards))
        budget -= size_of(line) + _MAX_DEPTH + (0 if section in sections else size_of(_heading(*section)))
        if budget < 0 and sections:
            following = position
            break
        sections.setdefault(section, []).append((element, line))
    lines = [line for section, members in sections.items() for line in (_heading(*section), *_nested(members))]
    return "\n".join(lines), following


def _heading(page: str, board: str) -> str:
    return f"page {page}" + ("" if board == PRIMARY_BOARD else f" board {board}")


def _line(element_id: str, element: Record) -> str:
    if len(ends := bound_ids(element)) == 2:
        line = f"{element_id} arrow {ends[0]} -> {ends[1]}"
    else:
        kind = filled(element).get("shape", element["kind"])
        line = (
            f"{element_id} {kind} {element['x']:.0f},{element['y']:.0f} {element['width']:.0f}x{element['height']:.0f}"
        )
        if ends:
            line += f" {element.get('from') or '.'} -> {element.get('to') or '.'}"
    if label := _words(element) or element["name"]:
        # As a JSON string, so that a label cannot pass for further lines of the outline.
        line += " " + msgspec.json.encode(label if len(label) <= _LABEL else label[:_LABEL] + "…").decode()
    return line + (" hidden" if element.get("hidden") else "")


def _nested(members: list[tuple[Record, str]]) -> Iterator[str]:
    boxes = [bounds(element) for element, _ in members]
    areas = [box.width * box.height for box in boxes]
    holders = sorted((i for i, (element, _) in enumerate(members) if element["kind"] == "shape"), key=areas.__getitem__)
    edges = [(boxes[i].x, boxes[i].y, boxes[i].right, boxes[i].bottom, i) for i in holders]
    children: dict[int | None, list[int]] = {}
    for index, (x, y, width, height) in enumerate(boxes):
        larger = () if bound_ids(members[index][0]) else edges[bisect(holders, areas[index], key=areas.__getitem__) :]
        right, bottom = x + width, y + height
        around = (i for x0, y0, x1, y1, i in larger if x0 <= x and right <= x1 and y0 <= y and bottom <= y1)
        children.setdefault(next(around, None), []).append(index)
    stack = [(index, 1) for index in reversed(children.get(None, []))]
    while stack:
        index, depth = stack.pop()
        yield " " * min(depth, _MAX_DEPTH) + members[index][1]
        stack += [(child, depth + 1) for child in reversed(children.get(index, []))]
