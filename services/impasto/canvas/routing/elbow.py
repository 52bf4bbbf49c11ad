"""Routes of level and upright segments."""

from collections.abc import Iterator
from itertools import islice, pairwise

from impasto.canvas.geometry import Box, Vector, box_around, centred, entry
from impasto.canvas.routing.search import BEND, Point, Port, square
from impasto.canvas.routing.trip import MARGIN, End, Trip

_STUB = 24
_INSET = 10
_LANE = 16
_SHIFTS = [0, *(sign * step * _LANE for step in range(1, 5) for sign in (1, -1))]


def elbow_route(trip: Trip, *, avoid: bool) -> list[Point]:
    def blocker(a: Vector, b: Vector) -> Box | None:
        own = (box for box in ends if entry(a, b, box) is not None)
        return trip.blocker(a, b) or next(own, None)

    start, end = trip.start, trip.end
    ends = [] if start.box.overlaps(end.box) else [box for box in (start.box, end.box) if box.width and box.height]
    stops = [End(bend, Box(*bend, 0, 0)) for bend in trip.bends]
    route: list[Point] = []
    for a, b in pairwise([start, *stops, end]):
        starts, goals = _ports(a, b), _ports(b, a)
        if route:
            (x0, y0), (x1, y1) = route[-2:]
            starts = [Port(a.aim, ((x1 > x0) - (x1 < x0), (y1 > y0) - (y1 < y0)))]
        way = None
        if avoid and trip.may_go_on():
            way = square(_open(trip, starts), _open(trip, goals), blocker, trip.may_go_on)
        way = way or square(starts, goals, lambda a, b: None, lambda: True) or [a.aim, b.aim]
        route += way[bool(route) :]
    if not stops:
        for index in range(len(route) - 1):
            if trip.may_go_on():
                route = _in_own_lane(trip, route, index, ends)
    return [start.landing(route[1], route[0]), *route[1:-1], end.landing(route[-2], route[-1])]


def _ports(end: End, other: End) -> list[Port]:
    """One on each side, in line with the other end where the two face each other."""
    if end.element is None:
        return [Port(end.aim)]
    box, ports = end.box, []
    for axis, sign in ((0, 1), (1, 1), (0, -1), (1, -1)):
        edge = box[axis] + (box[axis + 2] if sign > 0 else 0)
        gap = sign * (other.box[axis] + (0 if sign > 0 else other.box[axis + 2]) - edge)
        across = _shared(end, other, 1 - axis) if gap > 0 else end.aim[1 - axis]
        out = edge + sign * (min(_STUB, gap / 2) if gap > 0 else _STUB)
        ports.append(
            Port((across, out), (0, sign), (across, edge)) if axis else Port((out, across), (sign, 0), (edge, across))
        )
    if end.pinned:
        return [min(ports, key=lambda port: sum(abs(a - b) for a, b in zip(port.foot or (), end.aim, strict=True)))]
    return ports


def _open(trip: Trip, ports: list[Port]) -> list[Port]:
    """Those that nothing stands in front of. One that another arrow uses costs more."""
    free = []
    for port in ports:
        if port.foot is None or trip.blocker(port.foot, port.at) is None:
            is_used = any(trip.nearby.segments(trip.page, centred(port.foot or port.at, _LANE, _LANE)))
            free.append(port._replace(toll=1.5 * BEND * is_used))
    return free or ports


def _shared(end: End, other: End, axis: int) -> float:
    low, high = max(_span(end, axis)[0], _span(other, axis)[0]), min(_span(end, axis)[1], _span(other, axis)[1])
    if low > high:
        return end.aim[axis]
    narrower = min(end, other, key=lambda one: (one.box[axis + 2], one.aim))
    return min(high, max(low, narrower.aim[axis]))


def _span(end: End, axis: int) -> tuple[float, float]:
    """The part of a side on which an arrow may end."""
    if end.element is None or end.pinned:
        return end.aim[axis], end.aim[axis]
    size = end.box[axis + 2]
    inset = min(_INSET, size / 2) if end.element.get("shape", "rectangle") == "rectangle" else size / 4
    return end.box[axis] + inset, end.box[axis] + size - inset


def _in_own_lane(trip: Trip, route: list[Point], index: int, ends: list[Box]) -> list[Point]:
    """Slide a segment sideways: to the middle if it is the step of a Z, and off any other arrow that it lies on."""
    axis = int(route[index][1] == route[index + 1][1])
    now = route[index][axis]
    for position in _positions(trip, route, index, axis):
        slid = list(route)
        for i in (index, index + 1):
            slid[i] = (slid[i][0], position) if axis else (position, slid[i][1])
        if _is_taken(trip, slid[index], slid[index + 1], axis):
            continue
        changed = list(pairwise(slid[max(0, index - 1) : index + 3]))
        if position == now:
            return slid
        grazes = any(trip.nearby.crossed(trip.page, slid[index], slid[index + 1], _INSET, trip.spared))
        if not grazes and not any(
            trip.blocker(a, b) or any(entry(a, b, box, -1) is not None for box in ends) for a, b in changed
        ):
            return slid
    return route


def _positions(trip: Trip, route: list[Point], index: int, axis: int) -> Iterator[float]:
    now = route[index][axis]
    low, high = now - 1e9, now + 1e9
    beyond = []
    for end, i in ((trip.start, index - 1), (trip.end, index + 2)):
        if not 0 <= i < len(route):
            low, high = max(low, _span(end, axis)[0]), min(high, _span(end, axis)[1])
            continue
        beyond.append(fixed := route[i][axis])
        least = min(abs(now - fixed), _STUB - 6 if i in (0, len(route) - 1) else MARGIN)
        low, high = (max(low, fixed + least), high) if fixed < now else (low, min(high, fixed - least))
    is_step = len(beyond) == 2 and min(beyond) < now < max(beyond)
    # An end that slides the way that it turns does not cross the arrow that it makes room for.
    first = -1 if len(beyond) == 1 and beyond[0] < now else 1
    for centre in dict.fromkeys([round(sum(beyond) / 2), now] if is_step else [now]):
        positions = (centre + first * shift for shift in _SHIFTS)
        yield from (position for position in positions if low <= position <= high and trip.may_go_on())


def _is_taken(trip: Trip, a: Point, b: Point, axis: int) -> bool:
    low, high = sorted((a[1 - axis], b[1 - axis]))
    for _, (c, d) in islice(trip.nearby.segments(trip.page, box_around((a, b)).grown(_LANE / 2 + 2)), 200):
        first, last = sorted((c[1 - axis], d[1 - axis]))
        if abs(c[axis] - d[axis]) < 1 and min(high, last) - max(low, first) > 1:
            return True
    return False
