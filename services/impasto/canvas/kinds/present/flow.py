"""A workflow's graph, in rows from the top. It is laid out at every update, so this is quick rather than optimal."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from impasto.canvas.drawing import Path
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import INK
from impasto.canvas.kinds.present.card import MUTED, SMALL, TONES, WASH, Card, Spot, Tone

_HEIGHT, _WIDEST, _GAP, _LANE = 38, 170, 12, 10
_WIRE, _IDLE = "#9aa1b0", Tone("#c9ced8", WASH)

_Link = tuple[str, str, str]
_Stop = str | tuple[int, int]
"""A node's id, or the link and the row where a link passes between nodes."""


def paint(card: Card, nodes: dict[str, tuple[str, str]], links: Sequence[_Link]) -> None:
    """`nodes` has each one's label and status, and a link is its two ends and its label."""
    links = [link for link in links if link[0] in nodes and link[1] in nodes]
    ranks = _ranks(list(nodes), links)
    routes: list[list[_Stop]] = []
    for number, link in enumerate(links):
        upper, lower = sorted(link[:2], key=ranks.__getitem__)
        routes.append([upper, *((number, rank) for rank in range(ranks[upper] + 1, ranks[lower])), lower])
    boxes = _placed(card, ranks, routes, 46 if any(label for _, _, label in links) else 28)
    labels = [
        _wire(card, [boxes[stop] for stop in route], way=(ranks[b] > ranks[a]) - (ranks[b] < ranks[a]))
        for (a, b, _), route in zip(links, routes, strict=True)
    ]
    for (_, _, label), (x, y) in zip(links, labels, strict=True):
        if label:
            width = min(card.measure(label, SMALL) + 9, 130)
            box = Box(min(max(x - width / 2, 2), card.right + 18 - width), y - 8, width, 16)
            card.box(box, "#ffffff", 4)
            card.text(label, SMALL, MUTED, box, "center")
    for key, (label, status) in nodes.items():
        box, tone = boxes[key], TONES.get(status, _IDLE)
        card.box(box, tone.wash, 8, tone.ink)
        indent = 32 if box.width >= 90 else 4
        if indent > 4:
            card.status_icon(box.x + 18, box.centre[1], status)
        if box.width >= 24:
            card.text(label, SMALL, INK, box._replace(x=box.x + indent, width=box.width - indent - 4), lines=2)
        card.spots.append(Spot("tip", f"{label}: {status}", box))


def _ranks(ids: list[str], links: Sequence[_Link]) -> dict[str, int]:
    """Each node's row: below all that lead to it, leaving out the links that close a loop."""
    following: dict[str, list[str]] = {key: [] for key in ids}
    for source, target, _ in links:
        following[source].append(target)
    seen: set[str] = set()
    finished: list[str] = []

    def visit(key: str) -> None:
        if key not in seen:
            seen.add(key)
            for target in following[key]:
                visit(target)
            finished.append(key)

    for key in ids:
        visit(key)
    order = {key: place for place, key in enumerate(reversed(finished))}
    ranks = dict.fromkeys(ids, 0)
    for key in order:
        for target in following[key]:
            if order[target] > order[key]:
                ranks[target] = max(ranks[target], ranks[key] + 1)
    return ranks


def _placed(card: Card, ranks: dict[str, int], routes: list[list[_Stop]], spacing: float) -> dict[_Stop, Box]:
    rows: list[list[_Stop]] = [[] for _ in range(max(ranks.values()) + 1)]
    above: dict[_Stop, list[_Stop]] = {}
    for key, rank in ranks.items():
        rows[rank].append(key)
    for route in routes:
        for upper, lower in pairwise(route):
            if upper != lower:
                above.setdefault(lower, []).append(upper)
            if isinstance(lower, tuple):
                rows[lower[1]].append(lower)
    boxes: dict[_Stop, Box] = {}
    for row in rows:
        row.sort(key=lambda stop: fmean(boxes[s].centre[0] for s in above[stop]) if stop in above else 0)
        count = sum(isinstance(stop, str) for stop in row)
        gap = min(_GAP, card.width / 4 / len(row))
        lanes = (len(row) - count) * min(_LANE, gap)
        width = min(_WIDEST, (card.width - lanes - gap * (len(row) - 1)) / count)
        x = card.left + (card.width - lanes - width * count - gap * (len(row) - 1)) / 2
        for stop in row:
            boxes[stop] = Box(x, card.y, width if isinstance(stop, str) else min(_LANE, gap), _HEIGHT)
            x = boxes[stop].right + gap
        card.y += _HEIGHT + spacing
    card.y -= spacing
    return boxes


def _wire(card: Card, stops: list[Box], way: int) -> tuple[float, float]:
    """`way` is 1 for a link down the rows, -1 for one back up, and 0 for a loop. Gives the place of its label."""
    if not way:
        x, y = stops[0].right, stops[0].centre[1]
        card.line(f"M{x:.2f} {y - 8}c16 -4 16 20 5 16", _WIRE, 1.5)
        card.marks.append(Path(f"M{x:.2f} {y + 8}l7 -4v8Z", _WIRE))
        return x, y - _HEIGHT / 2 - 8
    # A link back up keeps to one side, clear of the one that came down.
    xs = [box.centre[0] + (box.width * 0.3 if way < 0 else 0) for box in stops]
    data = f"M{xs[0]:.2f} {stops[0].bottom + 2}"
    for (upper, lower), (a, b) in zip(pairwise(stops), pairwise(xs), strict=True):
        top, bottom = upper.bottom + 6 * (way < 0), lower.y - 6 * (way > 0)
        data += f"V{top}C{a:.2f} {(top + bottom) / 2} {b:.2f} {(top + bottom) / 2} {b:.2f} {bottom}"
    card.line(data + f"V{stops[-1].y - 2}", _WIRE, 1.5)
    x, y = (xs[-1], stops[-1].y) if way > 0 else (xs[0], stops[0].bottom)
    card.marks.append(Path(f"M{x:.2f} {y}l-4 {-7 * way}h8Z", _WIRE))
    return (xs[0] + xs[1]) / 2, (stops[0].bottom + stops[1].y) / 2 - 2 * way
