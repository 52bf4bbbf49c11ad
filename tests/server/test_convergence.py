"""Rule L7 under seeded runs of several agents and real Yjs clients that edit, go offline, reorder and undo."""

import random
from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from tests.support.operations import box, connect
from tests.support.server import eventually
from tests.support.steps import EXPECTED_REFUSALS, agent_step, client_step
from tests.support.stores import as_document, check_l7, differences, events
from tests.support.yjs import Client, NodeClient, YPyClient


@pytest.mark.parametrize("seed", range(6))
def test_l7_every_copy_ends_equal(server, canvas, seed):
    chance = random.Random(seed)
    canvas.edit(*(box(f"s{i}", i * 200, text="start") for i in range(4)), connect("c", "s0", "s1"))
    agents = [server.agent(maturity=level).on(canvas) for level in ("SUPERVISED", "AUTONOMOUS", "AUTONOMOUS")]
    with ExitStack() as stack:
        ids = chance.sample(range(1, 2**31), 4)
        nodes = [stack.enter_context(NodeClient(server.user().on(canvas), ids.pop())) for _ in range(2)]
        in_process = [Client, YPyClient] if find_spec("y_py") else [Client]
        others = [kind(server.user().on(canvas), client_id=ids.pop()) for kind in in_process]
        for client in (*nodes, *others):
            client.connect()

        open_turns, undos = {}, []
        for step in range(250):
            roll = chance.random()
            if roll < 0.6:
                client_step(chance, chance.choice([*nodes, *nodes, *others]), f"h{step}")
                continue
            if roll < 0.85:
                answer = agent_step(chance, chance.choice(agents), f"a{step}", open_turns)
            else:
                turns = [turn["id"] for turn in canvas.turns()[:12]] + undos[-3:]
                answer = canvas.attempt("undo_turn", turnId=chance.choice(turns))
                undos += [answer["turnId"]] if answer["ok"] else []
            assert answer["ok"] or answer["code"] in EXPECTED_REFUSALS, answer
            if "proposalId" in answer:
                canvas.decide(answer, chance.random() < 0.7)

        for node in nodes:
            node.release()
            node.connect()
        for client in others:
            client.disconnect().connect()

        def all_equal():
            seen = [client.settle().records() for client in others] + [node.records() for node in nodes]
            return all(records == seen[0] for records in seen) and seen[0]

        assert differences(eventually(all_equal), as_document(check_l7(canvas))) == []
        assert [client.denials for client in others] == [[]] * len(others)
        assert not any(4400 <= code < 4500 for node in nodes for code in node.closes())
        for client in others:
            client.disconnect()
    revisions = [event.revision for event in events(canvas) if event.revision]
    assert revisions == list(range(1, len(revisions) + 1))
