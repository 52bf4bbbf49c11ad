"""Where on its route an arrow's label goes."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise

from impasto.canvas.geometry import Box, Vector, along, centred, entry
from impasto.canvas.routing.trip import Trip

_SHARES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.12, 0.88, 0.45, 0.55, 0.35, 0.65, 0.25, 0.75)
_ENOUGH = 8


def label_share(trip: Trip, route: Sequence[Vector], *, as_drawn: bool, keep: bool) -> float | None:
    """The best free place, as `labelAt`. On a route that is `as_drawn`, with no derived bend, that is the midpoint.

    With `keep`, a label that covers nothing stays where it is.
    """
    size = trip.nearby.label_size(trip.id)
    present: float | None = trip.arrow["labelAt"]
    if keep and present is not None and not as_drawn and _clutter(trip, centred(along(route, present), *size)) < 2:
        return present
    tried = []
    for share in [None] if as_drawn and trip.arrow["path"] == "curved" and len(route) > 2 else _shares(route, as_drawn):
        tried.append((_clutter(trip, centred(along(route, share), *size)), share))
        if not tried[-1][0] or not trip.may_go_on():
            break
    return min(tried, key=lambda pair: pair[0])[1]


def _shares(route: Sequence[Vector], as_drawn: bool) -> Iterator[float | None]:
    if as_drawn:
        yield None
    lengths = [math.dist(a, b) for a, b in pairwise(route)]
    if total := sum(lengths):
        longest = sorted(zip(lengths, accumulate(lengths), strict=True), key=lambda pair: -pair[0])
        yield from (round((reached - length / 2) / total, 5) for length, reached in longest[:5])
    yield from _SHARES


def _clutter(trip: Trip, label: Box) -> float:
    nearby, page = trip.nearby, trip.page
    ends = trip.start.box, trip.end.box
    solids = sum(
        # Lying across the edge of an end's container is the least of these evils.
        2 if box in ends else 0 if box.encloses(label) else 0.5 if any(map(box.encloses, ends)) else 2
        for box in dict(islice(nearby.solids(page, label), _ENOUGH)).values()
    )
    labels = len(list(islice(nearby.labels(page, label), _ENOUGH)))
    lines = any(entry(*segment, label) is not None for _, segment in islice(nearby.segments(page, label), 50))
    return solids + 2 * labels + lines
