"""The queue of calls that wait for a canvas's writer."""

from types import SimpleNamespace

import pytest

from impasto.canvas.actors import Actor
from impasto.canvas.refusal import Refusal
from impasto.engine.jobs import Calls, CommandJob


def call(user, size):
    request = SimpleNamespace(actor=Actor(user, user, "agent"), arguments=b" " * size)
    return CommandJob(request, None, None, size > 4_000, None)


def test_actors_get_equal_shares_and_keep_their_own_order():
    calls, jobs = Calls(), [call("a", 90_000), call("a", 10), call("a", 90_000), call("b", 100_000), call("c", 10)]
    for job in jobs:
        calls.add(job)
    assert [jobs.index(calls.pop()) for _ in jobs] == [4, 0, 1, 3, 2]


def test_a_small_call_waits_for_no_run_of_large_ones_and_starves_none():
    calls = Calls()
    for agent in range(20):
        calls.add(call(f"{agent}", 100_000))
    for _ in range(19):
        assert calls.pop().is_large
        calls.add(small := call("small", 100))
        assert calls.pop() is small
    for newcomer in range(10_000):
        calls.add(call(f"new{newcomer}", 100))
        if calls.pop().is_large:
            return
    pytest.fail("The last large call never got its turn.")


@pytest.mark.parametrize(("size", "most"), [(10, 1_000), (2**20, 32)])
def test_the_queue_of_calls_is_bounded_for_each_user_and_in_all(size, most):
    calls = Calls()
    for user in "abcd":
        for _ in range(most):
            calls.add(call(user, size))
        with pytest.raises(Refusal, match="Too many of your calls"):
            calls.add(call(user, size))
    with pytest.raises(Refusal, match="Too many calls"):
        calls.add(call("e", size))
    calls.add(calls.pop())
