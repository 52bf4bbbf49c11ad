"""The rules for agents: collisions, retries, approval and identity."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.drawings import PIPELINE
from tests.support.operations import box, connect, remove, update
from tests.support.stores import check_l7, events
from tests.support.yjs import Client


def test_a3_only_a_real_collision_is_refused(agent, person):
    seen = agent.edit(box("a"), box("b", 300), box("c", 600), connect("arrow", "a", "b"))["revision"]
    Client(person).connect().set("a", pos=[70, 80]).set("c", removed=True).disconnect()

    recolour = agent.edit(update("a", fill="red"), update("arrow", text="x"), update("b", x=350), expectedRevision=seen)
    assert {"x": 70, "y": 80, "fill": "red"}.items() <= agent.elements()["a"].items()
    assert agent.edit(update("a", fill="blue"), expectedRevision=seen, turnId=recolour["turnId"])

    refusal = agent.try_edit(update("a", x=500, y=0), expectedRevision=seen)
    assert (refusal["kind"], refusal["code"]) == ("blocked", "CONFLICT")
    assert "Designer" in refusal["reason"]
    assert refusal["conflicts"][0]["fields"] == {"x": 70, "y": 80}
    removed = agent.try_edit(update("c", fill="red"), expectedRevision=seen)
    assert (removed["code"], "removed 'c'" in removed["reason"]) == ("CONFLICT", True)
    assert agent.try_edit(update("a", x=1), expectedRevision=999)["code"] == "UNKNOWN_REVISION"


def test_a4_a_repeated_request_gets_the_first_answer(server, agent):
    operation = {"op": "add", "kind": "shape", "x": 1}
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: agent.edit(operation, requestId="r"), range(8)))
    assert all(answer == answers[0] for answer in answers)
    assert agent.edit({"x": 1.0, "kind": "shape", "op": "add"}, requestId="r") == answers[0]
    assert len(agent.elements()) == 1
    assert agent.try_edit(box("other"), requestId="r")["code"] == "REQUEST_ID_REUSED"
    assert server.agent().on(agent).edit(operation, requestId="r") != answers[0]


def test_a4_a_repeated_creation_makes_one_canvas(server):
    agent = server.agent()
    for tool, arguments in [("create_canvas", {}), ("import_file", {"content": PIPELINE})]:
        first = agent.call(tool, name="Once", requestId=tool, **arguments)
        assert agent.call(tool, name="Once", requestId=tool, **arguments) == first
        assert agent.attempt(tool, name="Twice", requestId=tool, **arguments)["code"] == "REQUEST_ID_REUSED"
        check_l7(agent.on(first["canvasId"]))


def test_a7_an_agent_removes_its_own_untouched_work(agent, person):
    agent.edit(box("mine"), box("other", 300), connect("c", "mine", "other"))
    person.edit(update("other", x=500))  # The arrow only follows, which is no edit of it.
    assert agent.edit(remove("mine"), remove("c"))["ids"] == ["mine", "c"]
    assert agent.try_edit(remove("other"))["code"] == "APPROVAL_REQUIRED"


@pytest.mark.parametrize(
    "operation",
    [
        remove("theirs"),
        update("theirs", text=" "),
        update("theirs", hidden=True),
        update("theirs", opacity=0),
        update("theirs", color="transparent"),
        update("theirs", fontSize=1),
        update("theirs", fill="none", stroke="#00000000"),
        update("theirs", stroke="none", shape="polygon", vertices=[[0, 0], [0.5, 0.5], [1, 1]]),
        {"op": "remove_page", "id": "page1"},
    ],
)
def test_a7_a5_taking_away_the_work_of_others_becomes_a_proposal(server, agent, person, operation):
    person.edit(box("theirs", text="Mine"), {"op": "add_page"})
    before = agent.export()
    for answer in (
        agent.try_edit(box("new"), operation),
        agent.attempt("call_tool", name="edit_canvas", arguments={"operations": [operation]}),
    ):
        assert (answer["kind"], answer["code"], "proposalId" in answer) == ("blocked", "APPROVAL_REQUIRED", True)
    assert agent.export() == before
    assert server.agent(maturity="AUTONOMOUS").on(agent).edit(operation)


def test_a7_imported_elements_and_the_turns_of_others_need_approval(server, agent, person):
    imported = agent.imported(PIPELINE)
    assert imported.try_edit(remove("source"))["code"] == "APPROVAL_REQUIRED"
    agent.edit(box("a"))
    turn = person.edit(update("a", x=9))
    proposal = agent.attempt("undo_turn", turnId=turn["turnId"])
    assert proposal["code"] == "APPROVAL_REQUIRED"
    assert person.decide(proposal, True)["ok"]
    assert agent.elements()["a"]["x"] == 0


def test_a8_an_accepted_proposal_joins_the_proposers_turn_and_names_the_approver(server, agent, person):
    person.edit(box("theirs"), box("bystander", 300))
    turn = agent.edit(box("first", 600))
    proposal = agent.try_edit(remove("theirs"), box("new"), turnId=turn["turnId"], requestId="p")
    assert agent.try_edit(remove("theirs"), box("new"), turnId=turn["turnId"], requestId="p") == proposal
    (listed,) = person.get(f"/api/canvases/{person.id}/proposals")["proposals"]
    assert (listed["id"], listed["ids"]) == (proposal["proposalId"], ["theirs"])
    for outsider in (agent, server.agent(maturity="AUTONOMOUS"), server.user(role="viewer")):
        assert outsider.on(agent).decide(proposal, True)["code"] == "FORBIDDEN"

    person.edit(update("bystander", x=310))
    assert person.decide(proposal, True)["outcome"] == "accepted"
    assert set(agent.elements()) == {"bystander", "first", "new"}
    event = events(agent)[-1]
    assert (event.turn, event.actor.name, event.decision.by.name) == (turn["turnId"], "Agent", "Designer")
    assert agent.call("get_changes", since=proposal["revision"])["proposals"][0]["outcome"] == "accepted"
    assert person.decide(proposal, True)["code"] == "UNKNOWN_PROPOSAL"
    person.undo(turn)
    assert set(agent.elements()) == {"theirs", "bystander"}


def test_a8_a_proposal_can_be_rejected_and_is_stale_once_its_target_changes(agent, person):
    person.edit(box("theirs"))
    rejected, stale = agent.try_edit(remove("theirs")), agent.try_edit(remove("theirs"))
    assert person.decide(rejected, False)["outcome"] == "rejected"
    person.edit(update("theirs", text="Still needed"))
    assert person.decide(stale, True)["code"] == "STALE_PROPOSAL"
    assert "theirs" in agent.elements()
    assert [p["outcome"] for p in agent.call("get_changes", since=2)["proposals"]] == ["rejected", "stale"]


def test_a8_a_rejection_from_just_before_the_call_ends_its_wait(agent, person):
    person.edit(box("a", text="Mine"))
    for operation in (update("a", text="\u2003\u200c"), update("a", color="#00000001")):
        proposal = agent.try_edit(operation)
        person.decide(proposal, False)
        asked = {"canvasId": agent.id, "since": proposal["revision"], "waitSeconds": 120}
        answer = agent.request("POST", "/api/tools/get_changes", json=asked, timeout=60).json()
        assert answer["proposals"][-1]["proposalId"] == proposal["proposalId"]


def test_a10_two_agents_on_one_token_are_two_actors(agent):
    first = agent.edit(box("a"), agentId="one")
    assert agent.try_edit(box("b"), agentId="two", turnId=first["turnId"])["code"] == "FOREIGN_TURN"
    assert agent.try_edit(remove("a"), agentId="two")["code"] == "APPROVAL_REQUIRED"
    assert agent.call("undo_turn", agentId="one", turnId=first["turnId"])["ids"] == ["a"]


def test_there_is_no_current_canvas(server, agent):
    other = agent.create()
    agent.edit(box("here"))
    other.edit(box("there"))
    assert (list(agent.elements()), list(other.elements())) == (["here"], ["there"])
    assert agent.on(None).try_edit(box("lost"))["code"] == "NO_CANVAS"
    for name in ("nowhere", "a.b", "*", ">", "a b"):
        assert agent.on(name).try_edit(box("lost"))["code"] == "UNKNOWN_CANVAS"
