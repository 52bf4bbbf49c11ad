"""Routes for straight and curved arrows, and loops."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, islice, pairwise

from impasto.canvas.geometry import box_around, centred, entry, midpoint, union
from impasto.canvas.metrics import ARROW
from impasto.canvas.routing.search import CLEARANCE, Point, slanted
from impasto.canvas.routing.trip import MARGIN, Trip

_LANE = 16
_SIDES = ((1, 0), (0, -1), (-1, 0), (0, 1))


def direct_route(trip: Trip, siblings: Sequence[str], *, avoid: bool) -> list[Point]:
    """`siblings` are the arrows that would otherwise lie on this one, itself included."""
    stops = [trip.start.aim, *trip.bends, trip.end.aim]
    if len(siblings) > 1:
        route = _in_own_lane(trip, siblings, avoid=avoid)
    else:
        route = way_through(trip, stops) if avoid else stops
    return [trip.start.landing(route[1], route[0]), *route[1:-1], trip.end.landing(route[-2], route[-1])]


def way_through(trip: Trip, stops: Sequence[Point], half_width: float = 0) -> list[Point]:
    route, blocker = [stops[0]], partial(trip.blocker, margin=MARGIN + half_width)
    for a, b in pairwise(stops):
        route += (slanted(a, b, blocker, trip.may_go_on, CLEARANCE + half_width) or [a, b])[1:]
    return route


def _in_own_lane(trip: Trip, siblings: Sequence[str], *, avoid: bool) -> list[Point]:
    """Beside the way that the siblings share. Where their ends are too narrow for that, they bow apart."""
    # Arrows that run opposite ways must agree on that way, and on which side of it is which.
    order = 1 if trip.arrow["from"] < trip.arrow["to"] else -1
    ends = [trip.start.aim, trip.end.aim][::order]
    nx, ny = _normal(*ends)
    sizes = map(trip.nearby.label_size, siblings)
    widths = [max(_LANE, abs(nx) * width + abs(ny) * height + 2) for width, height in sizes]
    lanes = [0, *accumulate((a + b) / 2 for a, b in pairwise(widths))]
    widest = lanes[-1] / 2
    offset = lanes[siblings.index(trip.id)] - widest
    room = min(0.42 * max(abs(nx) * end.box.width, abs(ny) * end.box.height) for end in (trip.start, trip.end))
    shift = offset if widest <= room else offset * room / widest * 0.7
    shared = way_through(trip, ends, widest) if avoid else ends
    if len(shared) == 2 and abs(shift - offset) > 1:
        x, y = midpoint(shared)
        shared = [ends[0], (x, y), ends[1]]
    route = []
    for index, (x, y) in enumerate(shared):
        nx, ny = _normal(shared[max(0, index - 1)], shared[min(len(shared) - 1, index + 1)])
        step = offset if 0 < index < len(shared) - 1 else shift
        route.append((x + nx * step, y + ny * step))
    route = route[::order]
    return way_through(trip, [route[0], route[-1]]) if avoid and any(trip.crossed(route)) else route


def _normal(a: Point, b: Point) -> Point:
    length = math.dist(a, b) or 1
    return (a[1] - b[1]) / length, (b[0] - a[0]) / length


def loop_reach(labels: Sequence[float]) -> list[float]:
    """How far out each of an element's loops goes, given each label's extent in that direction."""
    reaches, taken = [], ARROW["loop"] / 2
    for extent in labels:
        reaches.append(max(ARROW["loop"], taken + max(extent, _LANE) / 2))
        taken = reaches[-1] + max(extent, _LANE) / 2 + 4
    return reaches


def loop_route(trip: Trip, siblings: Sequence[str]) -> list[Point]:
    """Out of the side that has most room, and back into it."""
    box, nearby = trip.start.box, trip.nearby
    # The first four have a side each, and further ones go round those.
    index, side = divmod(siblings.index(trip.id), len(_SIDES))
    siblings = siblings[side :: len(_SIDES)]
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
        lines = {
            key for key, segment in islice(arrows, 50) if key not in siblings and entry(*segment, room) is not None
        }
        has_loop = any(nearby.element(key).get("from") == nearby.element(key).get("to") for key in lines)
        loops.append(((has_loop, solids, len(lines)), route))
        if not solids and not lines:
            break
    return min(loops, key=lambda loop: loop[0])[1]
