"""Where each edge crosses each rank, with as few sideways steps as the room there allows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from impasto.canvas.geometry import Box
from impasto.canvas.layout.graph import Graph

_PORT = 28
_APART = 16
_PASSES = 3


@dataclass(slots=True)
class Wire:
    edge: int
    stops: list[int]
    """A box in each rank from the upper end to the lower."""
    label: int | None
    """Which of the stops holds the label."""
    backward: bool
    xs: list[float] = field(default_factory=list)
    """An end's is beside its node, if it leaves from a tip there."""
    tracks: dict[int, int] = field(default_factory=dict)
    """For each stop after which it steps sideways."""


@dataclass(slots=True, eq=False)
class _Slot:
    """Something in a rank or on a node's side. It keeps its order among its neighbours there."""

    x: float
    half: float = 0
    low: float = -math.inf
    high: float = math.inf
    left: "_Slot | None" = None
    right: "_Slot | None" = None
    wish: float | None = None

    def play(self) -> tuple[float, float]:
        low, high, left, right = self.low, self.high, self.left, self.right
        if left is not None:
            low = max(low, left.x + left.half + _APART + self.half)
        if right is not None:
            high = min(high, right.x - right.half - _APART - self.half)
        return min(low, self.x), max(high, self.x)


def straighten(
    graph: Graph, boxes: list[Box], ranks: list[tuple[int, int]], loops: Mapping[int, float], wires: list[Wire]
) -> None:
    """Set each wire's `xs`. `ranks` has the first and last of each box, and `loops` the room beside nodes."""
    slots = [_Slot(box.centre[0], box.width / 2 + loops.get(index, 0)) for index, box in enumerate(boxes)]
    rows: dict[int, list[_Slot]] = {}
    for index, (first, last) in enumerate(ranks):
        if index < len(graph.nodes) and graph.nodes[index].holds:
            for rank in range(first, last + 1):
                rows.setdefault(rank, []).extend((_Slot(boxes[index].x), _Slot(boxes[index].right)))
        else:
            rows.setdefault(first, []).append(slots[index])
    for row in rows.values():
        _link(sorted(row, key=lambda slot: slot.x))
    chains = [[slots[stop] for stop in wire.stops] for wire in wires]
    sides: dict[tuple[int, int], list[list[_Slot]]] = {}
    for wire, chain in zip(wires, chains, strict=True):
        for end in (0, -1):
            sides.setdefault((wire.stops[end], end), []).append(chain)
    for (_, end), ends in sides.items():
        ends.sort(key=lambda chain: chain[-2 if end else 1].x)
    tips: set[tuple[int, int]] = {(node, side) for node in loops for side in (-1, 1)}
    for (node, end), ends in sorted(sides.items(), key=lambda pair: -pair[0][1]):
        for side in () if graph.nodes[node].flat else (-1, 1):
            outermost = -(side > 0)
            if len(ends) > 1 and (node, side) not in tips and _use_tip(slots[node], side, ends[outermost], end):
                tips.add((node, side))
                del ends[outermost]
        _spread(boxes[node], ends, end, flat=graph.nodes[node].flat)
    for chain in sorted(chains, key=len) * _PASSES:
        _pull_straight(chain)
    for wire, chain in zip(wires, chains, strict=True):
        wire.xs = [slot.x for slot in chain]


def _link(row: list[_Slot]) -> None:
    for left, right in pairwise(row):
        left.right, right.left = right, left


def _use_tip(node: _Slot, side: int, chain: list[_Slot], end: int) -> bool:
    """A diamond's outer branches look best from its left and right corners."""
    tip, beyond = node.x + side * node.half, node.right if side > 0 else node.left
    wanted = side * max(side * slot.x for slot in (chain[-3:-1] if end else chain[1:3]))
    room = side * (beyond.x - tip) - beyond.half - _APART if beyond else math.inf
    if side * (wanted - node.x) < node.half * 0.7 or room < _PORT:
        return False
    slot = chain[end] = _Slot(tip + side * min(room, max(_PORT, side * (wanted - tip))))
    slot.low, slot.high = (tip + _PORT, math.inf) if side > 0 else (-math.inf, tip - _PORT)
    _link([node, slot, *filter(None, [beyond])][::side])
    return True


def _spread(box: Box, ends: list[list[_Slot]], end: int, *, flat: bool) -> None:
    centre, half = box.centre[0], max(box.width / 2 - 10, box.width / 4) if flat else box.width * 0.3
    step = min(_PORT, 2 * half / max(1, len(ends) - 1))
    if len(ends) == 1:
        half = half * 0.7 if flat else min(half, 5)
    for number, chain in enumerate(ends):
        x = centre + (number - (len(ends) - 1) / 2) * step
        chain[end] = _Slot(x, 0, centre - half, centre + half, wish=x)
    _link([chain[end] for chain in ends])


def _pull_straight(chain: list[_Slot]) -> None:
    """Cut a wire into the fewest runs that can each be one upright line."""
    plays = [slot.play() for slot in chain]
    start = 0
    while start < len(chain):
        (low, high), stop = plays[start], start + 1
        while stop < len(chain) and plays[stop][0] <= high and low <= plays[stop][1]:
            low, high, stop = max(low, plays[stop][0]), min(high, plays[stop][1]), stop + 1
        run = chain[start:stop]
        wish = next((slot.wish for slot in reversed(run) if slot.wish is not None), run[len(run) // 2].x)
        for slot in run:
            slot.x = min(high, max(low, wish))
        start = stop
