"""Routes for straight and curved arrows, and loops."""

import math
from collections.abc import Sequence
from itertools import pairwise

from impasto.canvas.geometry import box_around, centred, entry, midpoint, union
from impasto.canvas.metrics import ARROW
from impasto.canvas.routing.search import CLEARANCE, Point, slanted
from impasto.canvas.routing.trip import MARGIN, Trip

_LANE = 16
_SIDES = ((1, 0), (0, -1), (-1, 0), (0, 1))


def direct_route(trip: Trip, siblings: Sequence[str], *, avoid: bool) -> list[Point]:
    """`siblings` are the arrows that would otherwise lie on this one, itself included."""
    stops = _own_lane(trip, siblings) if len(siblings) > 1 else [trip.start.aim, *trip.bends, trip.end.aim]
    clearance = CLEARANCE + (_LANE * siblings.index(trip.id) if siblings else 0)
    route = stops[:1]
    for a, b in pairwise(stops):
        way = slanted(a, b, trip.blocker, trip.may_go_on, clearance) if avoid else None
        route += way[1:] if way else [b]
    return [trip.start.landing(route[1], route[0]), *route[1:-1], trip.end.landing(route[-2], route[-1])]


def _own_lane(trip: Trip, siblings: Sequence[str]) -> list[Point]:
    """Side by side where the ends are broad enough for that, and otherwise bowed apart."""
    a, b = trip.start.aim, trip.end.aim
    # Arrows that run opposite ways must agree on which side is which.
    scale = (1 if trip.arrow["from"] < trip.arrow["to"] else -1) / (math.dist(a, b) or 1)
    nx, ny = (a[1] - b[1]) * scale, (b[0] - a[0]) * scale
    sizes = map(trip.nearby.label_size, siblings)
    widths = [max(_LANE, abs(nx) * width + abs(ny) * height + 4) for width, height in sizes]
    index = siblings.index(trip.id)
    offset = sum(widths[:index]) + widths[index] / 2 - sum(widths) / 2
    widest = (sum(widths) - min(widths[0], widths[-1])) / 2
    room = min(0.4 * max(abs(nx) * end.box.width, abs(ny) * end.box.height) for end in (trip.start, trip.end))
    shift = offset if widest <= room else offset * room / widest / 2
    bow = [((a[0] + b[0]) / 2 + nx * offset, (a[1] + b[1]) / 2 + ny * offset)] if shift != offset else []
    return [(a[0] + nx * shift, a[1] + ny * shift), *bow, (b[0] + nx * shift, b[1] + ny * shift)]


def loop_reach(labels: Sequence[float]) -> list[float]:
    """How far out each of an element's loops goes, given each label's extent in that direction."""
    reaches, taken = [], ARROW["loop"] / 3
    for extent in labels:
        reaches.append(max(ARROW["loop"], taken + max(extent, _LANE) / 2))
        taken = reaches[-1] + max(extent, _LANE) / 2 + 4
    return reaches


def loop_route(trip: Trip, siblings: Sequence[str]) -> list[Point]:
    """Out of the side that has most room, and back into it."""
    box, nearby, index = trip.start.box, trip.nearby, siblings.index(trip.id)
    cx, cy = box.centre
    loops = []
    for dx, dy in _SIDES:
        reach = loop_reach([nearby.label_size(key)[abs(dy)] for key in siblings])[index]
        half = (box.height if dx else box.width) * 0.45 * (index + 1) / (len(siblings) + 0.6)
        half = min(half, 24 + 12 * index)
        x, y = cx + dx * (box.width / 2 + reach), cy + dy * (box.height / 2 + reach)
        aims = [(cx - dy * half * sign, cy + dx * half * sign) for sign in (-1, 1)]
        out, back = ((x, aim[1]) if dx else (aim[0], y) for aim in aims)
        route = [trip.start.landing(out, aims[0]), out, back, trip.end.landing(back, aims[1])]
        room = union([box_around(route), centred(midpoint(route), *nearby.label_size(trip.id))]).grown(MARGIN)
        solids = sum(not other.overlaps(box) for _, other in nearby.solids(trip.page, room))
        arrows = nearby.segments(trip.page, room)
        lines = any(key not in siblings and entry(*segment, room) is not None for key, segment in arrows)
        loops.append(((solids, lines), route))
        if not solids and not lines:
            break
    return min(loops, key=lambda loop: loop[0])[1]
