"""A canvas with no server, for tests that need many of them, and graphs to draw on it."""

import itertools
import random

from impasto.canvas.actors import Actor
from impasto.canvas.checks.warnings import warnings_of
from impasto.canvas.draft import Draft
from impasto.canvas.geometry import Box
from impasto.canvas.operations import run_operations
from impasto.canvas.operations.base import LAYOUT_NEEDED, Editor
from impasto.canvas.refusal import Refusal
from impasto.canvas.state import Canvas
from impasto.render.graphviz import solve
from impasto.render.report import report
from impasto.render.typesetting import typeset

WORDS = ["API", "gateway", "orders", "billing", "search", "queue", "cache", "订单服务", "Платежи", "authentication"]
SHAPES = ["rectangle"] * 6 + ["ellipse", "diamond", "cylinder", "hexagon"]
ACTOR = Actor("user", "User", "agent")


class Sketch:
    def __init__(self, *operations, **settings):
        self.canvas = Canvas()
        self._ids = (f"id{number}" for number in itertools.count())
        draft = Draft(self.canvas, typeset)
        draft.create("settings", "canvas", settings)
        draft.create("pages", "page1", {})
        self.canvas.apply(draft.finish(), ACTOR, "turn")
        self.edit(*operations)

    def edit(self, *operations):
        """Gives the changes by id, and leaves the write's warnings in `warnings`."""
        layouts = []
        while True:
            draft = Draft(self.canvas, typeset)
            try:
                run_operations(Editor(draft, self._ids.__next__, layouts), operations)
                break
            except Refusal as refusal:
                if refusal.code != LAYOUT_NEEDED:
                    raise
                layouts += solve(refusal.details["graphs"], 60)
        changes = draft.finish()
        self.warnings = warnings_of(draft, changes)
        self.canvas.apply(changes, ACTOR, "turn")
        return {change.id: change for change in changes}

    def elements(self):
        return {element["id"]: element for element in self.canvas.scene().public()["elements"]}

    def issues(self):
        return report(self.canvas.scene(), None, None, 16_000)["issues"]


def node(element_id, text=None, **fields):
    return {"op": "add", "id": element_id, "kind": "shape", "text": text or element_id, **fields}


def graph(seed, size, edges_per_node=1.5, containers=0, labelled=0.25):
    """Mostly short edges in one direction, as real diagrams have, with some long ones, cycles, twins and loops."""
    chance = random.Random(seed)

    def words(most):
        return " ".join(chance.sample(WORDS, chance.randint(1, most)))

    operations = [node(f"c{i}", words(2), **({"parent": "c0"} if i == 2 else {})) for i in range(containers)]
    for i in range(size):
        home = i * (2 * containers + 1) // size
        inside = {"parent": f"c{home // 2}"} if home % 2 else {}
        operations.append(node(f"n{i}", words(4), shape=chance.choice(SHAPES), **inside))
    pairs = [(chance.randrange(i // 3, i), i) for i in range(1, size)]
    while len(pairs) < size * edges_per_node:
        a = chance.randrange(size)
        b = chance.randrange(size) if chance.random() < 0.2 else min(size - 1, a + chance.randint(1, 8))
        pairs.append((a, b))
    for i, (a, b) in enumerate(pairs):
        label = {"text": words(2)} if chance.random() < labelled else {}
        operations.append({"op": "connect", "id": f"e{i}", "from": f"n{a}", "to": f"n{b}", **label})
    return operations


def crossings(elements, boxes):
    """The arrows that pass within a box other than their ends'. It tries points, to share no code with the router."""
    found = set()
    for arrow in (element for element in elements.values() if element["kind"] == "arrow"):
        for (x0, y0), (x1, y1) in itertools.pairwise(arrow["points"]):
            left, right, top, bottom = min(x0, x1), max(x0, x1), min(y0, y1), max(y0, y1)
            for key, box in boxes.items():
                if key not in (arrow["from"], arrow["to"]) and box.touches(Box(left, top, right - left, bottom - top)):
                    steps = int(right - left + bottom - top) // 4 + 1
                    points = ((x0 + (x1 - x0) * i / steps, y0 + (y1 - y0) * i / steps) for i in range(steps + 1))
                    found.update([(arrow["id"], key)] if any(map(box.grown(-1).holds, points)) else [])
    return sorted(found)
