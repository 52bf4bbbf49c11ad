"""Undoing every turn, in any order, gives back the canvas that they started from."""

import random

import msgspec

from impasto.canvas.actors import Actor
from impasto.canvas.commands import Create, Edit, Undo
from impasto.canvas.kinds import filled
from impasto.canvas.refusal import Refusal
from impasto.engine.decide import Decider, World
from impasto.engine.history import Evidence, Past, Recent
from impasto.engine.ids import random_id
from impasto.engine.request import Request
from impasto.engine.state import CanvasState
from impasto.render.typesetting import typeset
from tests.support.operations import box, connect, remove, update

START = [
    box("fixed", text="one two"),
    {"op": "add", "id": "fitted", "kind": "shape", "x": 400, "y": 0, "text": "bee"},
    {"op": "add", "id": "text", "kind": "text", "x": 0, "y": 300, "text": "free"},
    {"op": "add", "id": "line", "kind": "line", "points": [[0, 600], [50, 650]]},
    {"op": "add", "id": "loose", "kind": "arrow", "points": [[0, 800], [50, 850]]},
    connect("bound", "fixed", "fitted"),
]


class Writer:
    """Decides and applies commands, with no log behind it."""

    def __init__(self):
        self.state, self.recent = CanvasState(), Recent(0, 0)
        self.run(Create("user", {}, START))

    def run(self, command):
        actor = Actor("user", "Person", "human")
        request = Request(
            command=command, actor=actor, needs_approval=False, tool="", arguments=msgspec.Raw(), started=0
        )
        try:
            event = Decider(
                self.state, Past(self.recent, Evidence()), World(typeset, random_id, float), request
            ).decide()
        except Refusal:
            return None
        self.state.evolve(event)
        self.recent.add(event)
        return event.turn

    def elements(self):
        return {
            (key, name): value for key, e in self.state.canvas.elements.items() for name, value in filled(e).items()
        }


def any_edit(chance, target):
    fields = [
        {"text": chance.choice(["", "one", "two 😀 one", "long words " * 9])},
        {chance.choice("xy"): chance.randrange(90)},
        {chance.choice(["width", "height"]): chance.randrange(30, 300)},
        {"points": [[1, 2], [70, 9], [200, chance.randrange(99)]]},
        {"to": chance.choice([None, "text"])},
        {"rotation": 30},
        {"fontSize": 30},
        {"autoSize": True},
    ]
    return chance.choice([remove(target), *(update(target, **changed) for changed in fields)])


def test_u3_undoing_everything_in_any_order_restores_every_field():
    for seed in range(1500):
        chance, writer = random.Random(seed), Writer()
        before, targets = writer.elements(), chance.sample([operation["id"] for operation in START], 1 + seed % 3)
        edits = [any_edit(chance, chance.choice(targets)) for _ in range(4)]
        turns = [(writer.run(Edit([edit])), edit) for edit in edits]
        order = chance.sample([pair for pair in turns if pair[0]], sum(bool(turn) for turn, _ in turns))
        for turn, _ in order:
            writer.run(Undo(turn))
        differing = {key: (before[key], value) for key, value in writer.elements().items() if value != before[key]}
        assert differing == {}, (seed, [edit for turn, edit in turns if turn], [edit for _, edit in order])
