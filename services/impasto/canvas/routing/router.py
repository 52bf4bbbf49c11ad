"""Which arrows an edit affects, and their new routes."""

import math
from collections.abc import Collection, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from impasto.canvas.geometry import Vector, bounds, distance_to, entry, length_of, path_fields, route_of
from impasto.canvas.kinds import KINDS, bound_ids
from impasto.canvas.nearby import Nearby, is_obstacle
from impasto.canvas.routing.direct import direct_route, loop_route
from impasto.canvas.routing.drawn import drawn_route
from impasto.canvas.routing.elbow import elbow_route
from impasto.canvas.routing.labels import label_share
from impasto.canvas.routing.search import BEND, CLEARANCE
from impasto.canvas.routing.trip import GRAZE, End, Trip
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.state import Canvas
from impasto.canvas.text_style import STYLE_FIELDS
from impasto.canvas.values import Record

_FORM = ("width", "height", "rotation", "shape", "sides", "innerRadius", "vertices")
_PRESENCE = ("removed", "hidden", "page")
OUTLINE = ("x", "y", *_FORM, *_PRESENCE)
COURSE = ("from", "to", "fromAnchor", "toAnchor", "waypoints", "path", "avoid", "page")
LETTERING = ("text", *STYLE_FIELDS)
_PAIRING = (*COURSE, *LETTERING, "removed", "hidden")
_SEARCHES = {"arrow": 4_000, "edit": 4_000, "element": 200, "most": 100_000}
"""Budgets, in searches of the index. An arrow that is past them goes straight."""
_MAX_BENDS = 200
_MAX_PASSING = 100
_MAX_SIBLINGS = 24


class Proposed(NamedTuple):
    """A route that is kept if it fits: from a layout, a copy, or the time before an undone turn."""

    points: Sequence[Vector]
    label_at: float | None
    since: int | None = None
    """It may run through what has not changed since this revision, because it did then."""


class Router:
    def __init__(self, canvas: Canvas, edited: dict[str, Record], nearby: Nearby) -> None:
        self._canvas, self._stored, self._edited, self._nearby = canvas, canvas.elements, edited, nearby
        self._pairs: dict[frozenset[str], list[str]] = {}
        self._stored_pairs: dict[frozenset[str], list[str]] = {}
        self._moved: set[str] = set()
        self._limit = 0

    def run(self, written: Collection[str], proposed: dict[str, Proposed], *, avoid: bool) -> None:
        """Put the routes in `edited`. `written` has the arrows whose own fields call for one."""
        due = dict.fromkeys(sorted(written), True)
        for key, element in self._edited.items():
            if KINDS[element["kind"]].bindings:
                self._pair(key, element, due)
            elif self._differs(key, OUTLINE):
                self._moved.add(key)
                if not element.get("removed") and key in self._canvas.followers:
                    due |= dict.fromkeys(sorted(self._canvas.followers[key]), True)
        for key in sorted(self._moved) if avoid and self._canvas.followers else ():
            self._passing(key, due)
        for key, route in proposed.items():
            if route.since is None or self._moved:
                due[key] = due.get(key) or route.since is None
        if not due:
            return
        keys = [key for key in due if self._is_routed(key)]
        budget = min(_SEARCHES["most"], _SEARCHES["edit"] + _SEARCHES["element"] * len(self._edited))
        self._limit = self._nearby.searches + budget
        self._nearby.absent.update(keys)
        # Routes that stay go in first, so that new ones keep off them.
        for key in [key for key in keys if not self._keep(key, proposed.get(key))]:
            self._route(key, avoid=avoid, must=due[key])

    def _differs(self, key: str, names: Sequence[str]) -> bool:
        before, after = self._stored.get(key), self._nearby.element(key)
        return before is None or [*map(before.get, names)] != [*map(after.get, names)]

    def _is_routed(self, key: str) -> bool:
        arrow = self._nearby.element(key)
        return bool(bound_ids(arrow)) and not arrow.get("removed")

    def _pair(self, key: str, arrow: Record, due: dict[str, bool]) -> None:
        """An arrow that comes or goes changes the lanes of the others between its ends."""
        self._pairs.setdefault(frozenset(bound_ids(arrow)), []).append(key)
        if self._differs(key, _PAIRING):
            due[key] = True
            for version in (self._stored.get(key), arrow):
                if version is not None and version.get("from") and version.get("to"):
                    due |= dict.fromkeys(self._stored_siblings(version), True)

    def _stored_siblings(self, arrow: Record) -> list[str]:
        followers, ends = self._canvas.followers, frozenset((arrow["from"], arrow["to"]))
        if ends not in self._stored_pairs:
            shared = sorted(followers.get(arrow["from"], set()) & followers.get(arrow["to"], set()))
            lanes = (key for key in shared if _shares_lane(self._nearby.element(key), ends))
            self._stored_pairs[ends] = list(islice(lanes, _MAX_SIBLINGS))
        return self._stored_pairs[ends]

    def _siblings(self, key: str, arrow: Record) -> list[str]:
        ends = frozenset((arrow["from"], arrow["to"]))
        if not _shares_lane(arrow, ends):
            return []
        drafted = self._pairs.get(ends, [])[:_MAX_SIBLINGS]
        fresh = (other for other in drafted if _shares_lane(self._nearby.element(other), ends))
        return sorted({key, *self._stored_siblings(arrow), *fresh})

    def _passing(self, key: str, due: dict[str, bool]) -> None:
        """Add the arrows that an element now blocks, and those that may have gone round where it was."""
        before, after, nearby = self._stored.get(key), self._edited[key], self._nearby
        found = []
        if is_obstacle(after):
            page, box = after["page"], bounds(after).grown(GRAZE)
            near = islice(nearby.segments(page, box), _MAX_PASSING)
            found = [other for other, segment in near if entry(*segment, box) is not None]
            if self._canvas.index().labels:
                found += [other for other, _ in islice(nearby.labels(page, box), 8)]
        if before is not None and is_obstacle(before):
            around = bounds(before).grown(3 * CLEARANCE)
            for other, segment in islice(nearby.segments(before["page"], around), _MAX_PASSING):
                arrow = nearby.element(other)
                bends = len(arrow.get("points", ())) - len(arrow.get("waypoints", ())) - len(bound_ids(arrow))
                if entry(*segment, around if bends > 0 else bounds(before)) is not None:
                    found.append(other)
        for other in found:
            if other not in due and self._may_yield(nearby.element(other)):
                due[other] = False

    def _may_yield(self, arrow: Record) -> bool:
        return arrow.get("avoid", True) and all(self._live(end) for end in bound_ids(arrow))

    def _live(self, key: str | None) -> Record | None:
        element = (self._edited.get(key) or self._stored.get(key)) if key else None
        return None if element is None or element.get("removed") else element

    def _trip(self, key: str) -> Trip:
        arrow = self._nearby.element(key)
        ends = self._live(arrow.get("from")), self._live(arrow.get("to"))
        return Trip(key, self._nearby, ends, min(_SEARCHES["arrow"], self._limit - self._nearby.searches))

    def _keep(self, key: str, proposed: Proposed | None) -> bool:
        if self._nearby.element(key).get("drawn") and (route := drawn_route(trip := self._trip(key))):
            self._store(trip, route, None)
            return True
        proposed = proposed or self._carried(key)
        if proposed is None:
            return False
        trip = self._trip(key)
        if not _fits(trip, proposed.points):
            return False
        if trip.arrow["avoid"]:
            for other, _ in trip.crossed(proposed.points):
                if proposed.since is None or (
                    other not in self._edited and self._canvas.origin((ELEMENTS, other)).touched > proposed.since
                ):
                    return False
        share = proposed.label_at
        if share is None and proposed.since is None and trip.arrow["text"] and trip.arrow["path"] == "elbow":
            share = label_share(trip, proposed.points, as_drawn=True, keep=False)
        self._store(trip, proposed.points, share)
        return True

    def _carried(self, key: str) -> Proposed | None:
        """An arrow whose ends both moved by the same amount goes along as it is."""
        arrow = self._stored.get(key)
        if arrow is None or len(ends := bound_ids(arrow)) < 2 or not self._moved.issuperset(ends):
            return None
        if any(end not in self._stored or self._differs(end, _FORM + _PRESENCE) for end in ends):
            return None
        shifts = [[self._edited[end][name] - self._stored[end][name] for name in "xy"] for end in ends]
        if math.dist(*shifts) > 0.05 or self._differs(key, [name for name in _PAIRING if name != "waypoints"]):
            return None
        if len(self._nearby.element(key).get("waypoints", ())) != len(arrow.get("waypoints", ())):
            return None
        return Proposed([(x + shifts[0][0], y + shifts[0][1]) for x, y in route_of(arrow)], arrow.get("labelAt"))

    def _route(self, key: str, *, avoid: bool, must: bool) -> None:
        trip = self._trip(key)
        arrow, route = trip.arrow, trip.last
        is_simple = len(trip.bends) <= _MAX_BENDS
        labels_move, avoid = avoid and is_simple, avoid and is_simple and arrow["avoid"] and trip.may_go_on()
        is_loop = trip.start.element is not None and arrow["from"] == arrow["to"] and not trip.bends
        is_elbow = arrow["path"] == "elbow" and is_simple and not is_loop
        # An elbow route is often a layout's, which is tidier than one made alone. It stays until it has to go.
        stands = (
            is_elbow
            and not self._differs(key, COURSE)
            and not any(end in self._moved and self._differs(end, ("x", "y", *_FORM)) for end in bound_ids(arrow))
            and _fits(trip, route)
            and not (avoid and any(trip.crossed(route)))
        )
        if not must and not trip.may_go_on():
            self._store(trip, route, arrow["labelAt"])
            return
        if is_loop:
            route = list(loop_route(trip, self._siblings(key, arrow) or [key]))
        elif not is_elbow:
            whole = trip.start.element is not None and trip.end.element is not None
            route = list(
                direct_route(trip, self._siblings(key, arrow) if whole and trip.may_go_on() else [], avoid=avoid)
            )
        elif not stands or (not must and _is_detour(route)):
            fresh = elbow_route(trip, avoid=avoid)
            if not stands or (_cost(fresh) < _cost(route) - BEND and not any(trip.crossed(fresh))):
                route = list(fresh)
        share = None
        if arrow["text"] and labels_move and trip.may_go_on():
            as_drawn = len(route) == len(trip.bends) + 2 or is_loop or (not is_elbow and len(route) == 3)
            as_drawn = as_drawn or arrow["path"] == "curved"
            share = label_share(trip, route, as_drawn=as_drawn, keep=route == trip.last)
        self._store(trip, route, share)

    def _store(self, trip: Trip, route: Sequence[Vector], label_at: float | None) -> None:
        arrow = self._nearby.element(trip.id)
        fields = {} if route is trip.last else path_fields(route) | {"rotation": 0}
        if label_at != arrow.get("labelAt"):
            fields["labelAt"] = label_at
        self._nearby.absent.discard(trip.id)
        if trip.id in self._edited or any(value != arrow.get(name) for name, value in fields.items()):
            self._edited[trip.id] = arrow | fields
            self._nearby.note(trip.id)


def _shares_lane(arrow: Record, ends: frozenset[str]) -> bool:
    """Whether it joins just these ends, by the way that any other such arrow would take."""
    if {arrow.get("from"), arrow.get("to")} != ends or arrow.get("removed") or arrow.get("hidden"):
        return False
    if len(ends) == 2 and arrow.get("drawn"):
        return False
    centred = all(list(arrow.get(name, (0.5, 0.5))) == [0.5, 0.5] for name in ("fromAnchor", "toAnchor"))
    return not arrow.get("waypoints") and (len(ends) == 1 or (centred and arrow.get("path") != "elbow"))


def _fits(trip: Trip, route: Sequence[Vector]) -> bool:
    """Whether a route has the arrow's ends, bends and kind of path."""
    if trip.arrow["path"] == "elbow" and any(
        min(abs(a[0] - b[0]), abs(a[1] - b[1])) > 0.05 for a, b in pairwise(route)
    ):
        return False
    corners = iter(route)
    in_order = all(any(math.dist(bend, corner) < 0.05 for corner in corners) for bend in trip.bends)
    return in_order and _ends_on(trip.start, route[0]) and _ends_on(trip.end, route[-1])


def _ends_on(end: End, point: Vector) -> bool:
    return (math.dist(point, end.aim) if end.element is None else distance_to(point, end.outline())) < 0.05


def _cost(route: Sequence[Vector]) -> float:
    return length_of(route) + BEND * len(route)


def _is_detour(route: Sequence[Vector]) -> bool:
    return len(route) > 4 or length_of(route) > sum(abs(route[0][i] - route[-1][i]) for i in (0, 1)) + 1
