from concurrent.futures import ThreadPoolExecutor

import pytest

from impasto.engine.rights import LEVELS
from impasto.tools.registry import TOOLS
from tests.support.operations import box, data_url, png, remove

NEEDED = {1: "STUDENT", 2: "INTERN", 3: "SUPERVISED", 4: "AUTONOMOUS"}
STATED = {
    **dict.fromkeys(("present_chart", "present_markdown", "read_canvas", "get_changes"), 1),
    **dict.fromkeys(("present_form", "update_canvas"), 2),
    **dict.fromkeys(("submit_form", "edit_canvas", "undo_turn", "create_canvas"), 3),
}


def set_level(user, agent, **level):
    return user.request("PATCH", f"/api/tokens/{agent.token_id}", json=level).json()


@pytest.mark.parametrize("level", LEVELS)
def test_every_tool_against_every_level_directly_and_through_call_tool(server, canvas, level):
    """No tool can take these arguments, so one that a level may call is refused for them, and none runs."""
    agent, junk = server.agent(maturity=level).on(canvas), {"noToolTakesThis": 1}
    registry = {entry["name"]: entry for entry in agent.get("/api/tools")["tools"]}
    assert registry.keys() == TOOLS.keys()
    allowed = set()
    for name, entry in registry.items():
        needed = NEEDED[entry["complexity"]]
        assert entry["maturity_required"] == needed
        answers = [agent.attempt(name, **junk)]
        if name != "call_tool":
            answers.append(agent.attempt("call_tool", name=name, arguments=junk))
        for answer in answers:
            if LEVELS.index(level) >= LEVELS.index(needed):
                assert answer["kind"] == "invalid", (name, answer)
                allowed.add(name)
            else:
                assert (answer["code"], answer["requiredMaturity"]) == ("FORBIDDEN", needed), (name, answer)
                assert f"{name} takes {needed}" in answer["reason"]
    assert {entry["name"] for entry in agent.get("/api/tools", maturity=level.lower())["tools"]} == allowed


def test_the_complexities_are_as_stated_and_a_viewer_reaches_no_write(server, canvas):
    assert {name: TOOLS[name].complexity for name in STATED} == STATED
    viewer = server.agent(role="viewer", maturity="AUTONOMOUS").on(canvas)
    for name, tool in TOOLS.items():
        if tool.writes and not tool.delegates:
            assert viewer.attempt("call_tool", name=name)["code"] == "FORBIDDEN", name


def test_a_confidence_score_sets_the_level(server):
    def made(**grant):
        return server.owner.post("/api/tokens", {"name": "Scored", "kind": "agent", **grant})

    scores = {0: 0, 0.49: 0, 0.5: 1, 0.69: 1, 0.7: 2, 0.9: 2, 0.91: 3, 1: 3}
    assert {score: LEVELS.index(made(confidence=score)["maturity"]) for score in scores} == scores
    assert "means STUDENT" in made(confidence=0.2, maturity="AUTONOMOUS")["reason"]
    for bad in ({"confidence": 1.1}, {"confidence": 90}, {"confidence": "high"}, {"confidence": 0.5, "kind": "human"}):
        assert made(**bad)["code"] == "INVALID_ARGUMENTS"


def test_only_an_owner_changes_a_level_and_it_holds_from_the_next_call(server, canvas, agent, person):
    person.edit(box("theirs"))
    for outsider in (agent, person, server.agent(role="owner", maturity="AUTONOMOUS")):
        assert set_level(outsider, agent, maturity="AUTONOMOUS")["code"] == "FORBIDDEN"
    assert set_level(server.user(role="owner"), agent, maturity="AUTONOMOUS")["code"] == "UNKNOWN_TOKEN"
    assert set_level(server.owner, person, maturity="STUDENT")["code"] == "INVALID_ARGUMENTS"
    assert set_level(server.owner, agent)["code"] == "INVALID_ARGUMENTS"

    assert agent.try_edit(remove("theirs"))["requiredMaturity"] == "AUTONOMOUS"
    assert set_level(server.owner, agent, confidence=0.6)["maturity"] == "INTERN"
    assert agent.try_edit(box("mine"))["requiredMaturity"] == "SUPERVISED"
    assert agent.request("POST", f"/api/canvases/{canvas.id}/files", content=b"").status_code == 403
    assert set_level(server.owner, agent, maturity="AUTONOMOUS")["confidence"] is None
    agent.edit(remove("theirs"))
    assert agent.token_id in server.owner.get("/api/audit", tool="set_level", limit=1)["calls"][0]["arguments"]


def test_a_revoked_agents_proposal_cannot_be_accepted(server, canvas, person):
    person.edit(box("theirs"))
    issuer = server.user(role="owner")
    for revoked, agent in ((None, server.agent()), (issuer, issuer.issue("Second hand", "agent"))):
        proposal = agent.on(canvas).try_edit(remove("theirs"))
        server.owner.request("DELETE", f"/api/tokens/{(revoked or agent).token_id}")
        assert "revoked" in person.decide(proposal, accept=True)["reason"]
    assert "theirs" in canvas.elements()
    assert person.get(f"/api/canvases/{canvas.id}/proposals")["proposals"] == []


def test_the_registry_is_browsed_by_category_name_and_words(agent):
    stats, categories = agent.get("/api/tools/stats")["stats"], agent.get("/api/tools/categories")["categories"]
    for counts in ("categories", "complexity_distribution", "maturity_distribution"):
        assert sum(stats[counts].values()) == stats["total_tools"] == len(TOOLS)
    for category in categories:
        listed = agent.get("/api/tools", category=category["name"].upper())
        assert [entry["category"] for entry in listed["tools"]] == [category["name"]] * category["count"]

    entry = agent.get("/api/tools/undo_turn")["tool"]
    assert (entry["complexity"], entry["parameters"]["turnId"]["required"]) == (3, True)
    found = [entry["name"] for entry in agent.get("/api/tools/search", query=" MERMAID diagram")["tools"]]
    assert "add_diagram" in found
    assert "read_canvas" not in found

    assert "undo_turn" in agent.get("/api/tools/undo_trun")["hint"]
    assert "STUDENT" in agent.get("/api/tools", maturity="wizard")["hint"]
    assert "core" in agent.get("/api/tools", category="nothing")["hint"]
    assert agent.get("/api/tools/search")["code"] == "INVALID_ARGUMENTS"


def test_a4_retries_at_the_same_moment_run_a_write_with_no_event_once(server):
    designer, logo = server.user(role="owner"), {"name": "Mark", "src": data_url(png()), "requestId": "once"}
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: designer.call("save_brand_logo", **logo), range(4)))
    assert answers == answers[:1] * 4
    assert len(designer.call("get_brand_kit")["logos"]) == 1
