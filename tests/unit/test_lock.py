"""The lock's expiry, on a clock that the test holds."""

import msgspec
import pytest

from impasto.canvas.actors import Actor
from impasto.canvas.commands import Create, Edit, SetLock
from impasto.canvas.refusal import Refusal
from impasto.engine.decide import Decider, World
from impasto.engine.history import Evidence, Past, Recent
from impasto.engine.ids import random_id
from impasto.engine.request import Request
from impasto.engine.state import CanvasState
from impasto.render.typesetting import typeset
from tests.support.operations import box


def run(state, now, name, command, **options):
    actor, arguments = Actor(name, name, "agent"), msgspec.Raw(b"{}")
    request = Request(
        command=command,
        actor=actor,
        needs_approval=True,
        tool="t",
        arguments=arguments,
        started=now,
        as_agent=True,
        **options,
    )
    event = Decider(state, Past(Recent(0, 0), Evidence()), World(typeset, random_id, lambda: now), request).decide()
    state.evolve(event)
    return event


def test_the_lock_lasts_five_minutes_from_when_it_was_last_taken_and_is_in_snapshots():
    state = CanvasState()
    run(state, 0, "first", Create("owner", {}))
    turn = run(state, 0, "first", SetLock(True)).turn
    assert run(state, 100, "first", SetLock(True)).turn == turn
    state = CanvasState(None, state.save())

    with pytest.raises(Refusal, match="in 1 s") as refused:
        run(state, 399.5, "second", Edit([box("a")]))
    assert refused.value.code == "UI_LOCKED"
    assert run(state, 399.5, "first", Edit([box("a")]), needs_lock=True).turn == turn

    with pytest.raises(Refusal, match="expired"):
        run(state, 400, "first", Edit([box("b")]), needs_lock=True)
    assert run(state, 400, "second", Edit([box("b")])).revision == 3
    assert run(state, 401, "first", SetLock(True)).turn != turn
