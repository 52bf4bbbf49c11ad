"""Operations that mend an issue. Each is tried on a draft before it is offered."""

import math
from collections.abc import Iterator
from itertools import chain, islice

from impasto.canvas.checks.inspector import Inspector, Issue
from impasto.canvas.draft import Draft
from impasto.canvas.geometry import Box, Vector, bounds, route_of
from impasto.canvas.kinds import KINDS, bound_ids
from impasto.canvas.kinds.base import INK
from impasto.canvas.metrics import LABEL_ROOMS
from impasto.canvas.operations import run_operations
from impasto.canvas.operations.base import Editor
from impasto.canvas.placement import Beside, Placer
from impasto.canvas.refusal import Refusal
from impasto.canvas.routing.direct import way_through
from impasto.canvas.routing.trip import Trip
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Record, rounded

Fix = list[Record]

_GAP = 20
_MAX_CONTENTS = 8
_COMPARED = 50
_UNMENDED = ("OFF_BOARD", "NEAR_EDGE", "NARROW_TEXT")
_MINOR = ("TIGHT_SPACING", "NEAR_MISS")


class Mender:
    """Its fixes work alone, and together: each is also tried after all those before it."""

    def __init__(self, draft: Draft, known: Box | None = None) -> None:
        """If the draft has only what lies in a `known` region, no fix moves anything out of that."""
        self._known = known
        self._draft, self._nearby, self._inspector = draft, draft.nearby, Inspector(draft)
        self._offered: list[tuple[Issue, Fix]] = []

    def fix(self, issue: Issue) -> Fix | None:
        if issue.code in _UNMENDED or (issue.code in _MINOR and not any(issue.offset)):
            return None
        related = [fix for _, fix in self._offered if any(op.get("id") in issue.ids for op in fix)]
        best, limit = None, 1 if issue.code in _MINOR else _COMPARED
        for fix in chain(related, self._candidates(issue)):
            if (harm := self._harm([issue], fix, fix, limit)) is None:
                continue
            near = self._offered_near(fix)
            together = [operation for _, earlier in near for operation in earlier] + fix
            shared = self._harm([*(other for other, _ in near), issue], together, fix, limit) if near else 0
            if shared is not None:
                best, limit = fix, max(harm, shared)
                if not limit:
                    break
        if best:
            self._offered.append((issue, best))
        return best

    def _offered_near(self, fix: Fix) -> list[tuple[Issue, Fix]]:
        def region(operations: Fix) -> Box:
            return bounds(self._nearby.element(operations[0].get("id") or operations[0]["ids"][0])).grown(500)

        return [pair for pair in self._offered if region(pair[1]).overlaps(region(fix))]

    def _harm(self, issues: list[Issue], operations: Fix, fix: Fix, limit: int) -> int | None:
        """Weighs the issues that the fix brings in. None if that reaches `limit`, or one of `issues` is still there."""
        draft = Draft(self._draft.canvas, self._draft.typeset)
        try:
            run_operations(Editor(draft, str), operations)
        except Refusal:
            return None
        moved = (bounds(element) for element in draft.edited[ELEMENTS].values() if not bound_ids(element))
        if self._known and not all(map(self._known.encloses, moved)):
            return None
        # Routing is most of the cost. It can only add to the harm, and the trial of each fix alone has done it.
        if not any(self._is_arrow(issue.ids[0]) for issue in issues):
            harm = self._weighed(draft, issues, fix, limit, routed=False)
            if harm is None or len(issues) > 1:
                return harm
        draft.finish()
        return self._weighed(draft, issues, fix, limit, routed=True)

    def _weighed(self, draft: Draft, issues: list[Issue], fix: Fix, limit: int, *, routed: bool) -> int | None:
        after = Inspector(draft)
        if any(found.identity == issue.identity for issue in issues for found in after.issues(issue.ids[0])):
            return None
        harm = 0
        for key in (operation["id"] for operation in fix if "id" in operation):
            known = {found.identity for found in islice(self._inspector.issues(key), _COMPARED)}
            new = {found.identity for found in islice(after.issues(key), _COMPARED)} - known
            harm += sum(
                1 if code in _MINOR else _COMPARED for code, ids in new if routed or not any(map(self._is_arrow, ids))
            )
        return harm if harm < limit else None

    def _is_arrow(self, key: str) -> bool:
        return bool(KINDS[self._nearby.element(key)["kind"]].bindings)

    def _candidates(self, issue: Issue) -> Iterator[Fix]:
        key, element = issue.ids[0], self._nearby.element(issue.ids[0])
        if issue.code == "LOW_CONTRAST":
            yield from ([_update(key, color=color)] for color in (INK, "#ffffff", "#000000"))
        elif issue.code == "TEXT_CLIPPED":
            share = LABEL_ROOMS[element.get("shape", "rectangle")][2]
            growth = math.ceil(issue.offset[0] / share) + 1
            for shift in (growth / 2, 0, growth):
                yield [_update(key, x=rounded(element["x"] - shift), width=rounded(element["width"] + growth))]
        elif issue.code == "TEXT_COVERED":
            yield from ([_update(key, verticalAlign=side)] for side in ("top", "bottom"))
            yield from self._apart(issue.ids[1], key)
        elif issue.code == "ARROW_THROUGH":
            yield from self._round(key, element)
        elif self._is_arrow(key):
            yield from self._lengthened(key, element)
        elif issue.code == "OVERLAP":
            if bounds(self._nearby.element(issue.ids[1])).encloses(bounds(element)):
                yield [{"op": "reorder", "ids": [key], "to": "front"}]
            yield from self._apart(*issue.ids)
        else:
            yield self._moved(key, issue.offset)
            yield from (self._moved(other, [-step for step in issue.offset]) for other in issue.ids[1:])

    def _moved(self, key: str, by: Vector) -> Fix:
        """What a shape holds goes with it."""
        element = self._nearby.element(key)
        frame = bounds(element)
        near = self._nearby.boxes(element["page"], frame) if element["kind"] == "shape" else ()
        held = dict.fromkeys(other for other, box in near if frame.encloses(box) and box != frame)
        moved = {other: self._nearby.element(other) for other in [key, *(held if len(held) <= _MAX_CONTENTS else ())]}
        return [_update(k, **{n: rounded(e[n] + by[i]) for i, n in enumerate("xy") if by[i]}) for k, e in moved.items()]

    def _apart(self, key: str, other_id: str) -> Iterator[Fix]:
        element = self._nearby.element(key)
        box, other = bounds(element), bounds(self._nearby.element(other_id))
        if other.holds(box.centre) and box.width < other.width and box.height < other.height:
            inner = other.grown(-min(8, (other.width - box.width) / 2, (other.height - box.height) / 2))
            yield self._moved(
                key, [max(0, inner[i] - box[i]) + min(0, inner[i] + inner[i + 2] - box[i] - box[i + 2]) for i in (0, 1)]
            )
        ways = [
            (other.right + _GAP - box.x, 0),
            (0, other.bottom + _GAP - box.y),
            (other.x - _GAP - box.right, 0),
            (0, other.y - _GAP - box.bottom),
        ]
        for way in sorted(ways, key=lambda way: math.hypot(*way)):
            yield self._moved(key, way)
        reserved = Draft(self._draft.canvas, self._draft.typeset)
        run_operations(Editor(reserved, str), [operation for _, fix in self._offered for operation in fix])
        reserved.nearby.absent.add(key)
        place = Placer(reserved, element["page"]).beside(box, Beside([other]))
        yield self._moved(key, (place.x - box.x, place.y - box.y))

    def _round(self, key: str, arrow: Record) -> Iterator[Fix]:
        ends = [self._draft.element(arrow[name]) if arrow.get(name) else None for name in ("from", "to")]
        if bound_ids(arrow):
            yield [_update(key, avoid=True)]
            yield from [[_update(key, avoid=True, waypoints=[])]] if all(ends) else []
        trip = Trip(key, self._nearby, [None if e is None or e.get("removed") else e for e in ends], 2_000)
        route = way_through(trip, [trip.start.aim, *trip.bends, trip.end.aim])
        free = route[bool(arrow.get("from")) : -1 if arrow.get("to") else None]
        if len(free) <= 2 * _MAX_CONTENTS:
            yield [_update(key, waypoints=[[rounded(x), rounded(y)] for x, y in free])]

    def _lengthened(self, key: str, arrow: Record) -> Iterator[Fix]:
        """Move an end away, to make room for the label."""
        route = route_of(arrow)
        axis = int(abs(route[-1][1] - route[0][1]) > abs(route[-1][0] - route[0][0]))
        span = route[-1][axis] - route[0][axis]
        step = math.copysign(math.ceil(max(_GAP, self._nearby.label_size(key)[axis] + 2 * _GAP - abs(span))), span)
        for name, sign in (("to", 1), ("from", -1)):
            if arrow.get(name) and self._draft.element(arrow[name]):
                yield self._moved(arrow[name], (0, sign * step) if axis else (sign * step, 0))


def _update(key: str, **fields: object) -> Record:
    return {"op": "update", "id": key, **fields}
