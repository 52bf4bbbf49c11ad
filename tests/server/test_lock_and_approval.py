import json

from tests.support.mcp import over_http
from tests.support.operations import box, picture, update
from tests.support.pages import Holder, placed
from tests.support.server import cli

SHAPE = {"elementType": "shape", **placed()}


def test_a5_the_five_steps_over_mcp_with_no_tab(agent):
    with over_http(agent, f"?toolsets=editor&canvas={agent.id}") as mcp:
        assert len(mcp.tools()) == 25
        blank = picture(agent.call("get_canvas_snapshot"))
        locked = mcp.call("set_ui_lock", locked=True)
        assert (locked["locked"], locked["autoUnlockMinutes"], locked["revision"]) == (True, 5, 1)
        seen = mcp.call("capture_canvas")
        added = mcp.call("add_element", expectedRevision=seen["revision"], **SHAPE, color="#ff0000")
        seen = mcp.call("capture_canvas")
        assert (seen["revision"], seen["uiLocked"], seen["selectedIds"]) == (2, True, [added["element"]["id"]])
        unlocked = mcp.call("set_ui_lock", locked=False)
        assert (unlocked["locked"], unlocked["autoUnlockMinutes"], unlocked["revision"]) == (False, None, 2)
    drawn = picture(agent.call("get_canvas_snapshot"))
    assert drawn.getpixel((drawn.width // 2, drawn.height // 2)) == (255, 0, 0) != blank.getpixel((9, 9))


def test_writes_need_the_lock_then_the_exact_revision_then_good_values(agent, person):
    assert agent.attempt("add_page", expectedRevision=1, colour="red")["code"] == "INVALID_INPUT"
    assert agent.attempt("add_element", expectedRevision=9, **SHAPE, shapeType="blob")["code"] == "UI_NOT_LOCKED"
    assert agent.attempt("zoom_canvas", direction="in")["code"] == "UI_NOT_LOCKED"
    holder = Holder(agent)
    assert agent.attempt("add_page")["code"] == "INVALID_INPUT"
    person.edit(box("elsewhere"))
    for stale in (1, 3):
        assert holder.refusal("add_element", expectedRevision=stale, **SHAPE, shapeType="blob") == "STALE_CANVAS"
    assert holder.refusal("add_element", **SHAPE, shapeType="blob") == "INVALID_INPUT"


def test_a10_p1_the_lock_stops_other_agents_and_no_person(server, agent, person):
    other, holder = server.agent("Other").on(agent), Holder(agent)
    for refused in (
        other.try_edit(box("a")),
        other.attempt("set_ui_lock", locked=True),
        other.attempt("set_ui_lock", locked=False),
        agent.try_edit(box("a"), agentId="twin"),
        person.attempt("set_ui_lock", locked=True),
    ):
        assert (refused["kind"], refused["code"], refused["reason"]) == (
            "blocked",
            "UI_LOCKED",
            "Agent holds this canvas's lock.",
        )
    assert other.call("capture_canvas")["lockedBy"] == "Agent"
    person.edit(box("by hand"))
    person.call("set_ui_lock", locked=False)
    assert holder.refusal("add_page") == "UI_NOT_LOCKED"
    other.edit(box("a"))


def test_u1_all_that_is_done_under_one_lock_is_one_turn(agent, person):
    holder = Holder(agent, turnLabel="Cover page")
    holder.add()
    assert {agent.edit(box("core", 400))["turnId"], holder.write("add_board")["turnId"]} == {holder.turn}
    assert person.turns()[0]["label"] == "Cover page"
    person.undo(holder.turn)
    assert (person.elements(), person.export()["boards"]) == ({}, [])
    later = {holder.write("add_page")["turnId"], holder.write("add_page")["turnId"]}
    assert len(later - {holder.turn}) == 1


def test_a4_a_retry_gets_its_first_answer_though_its_revision_is_stale(agent):
    holder = Holder(agent)
    for tool, arguments in (("add_element", SHAPE), ("generate_layout", {"layoutDescription": "x", "layoutStyle": ""})):
        arguments = arguments | {"expectedRevision": agent.revision(), "requestId": tool}
        first = holder.attempt(tool, **arguments)
        holder.write("add_page")
        assert holder.attempt(tool, **arguments) == first
        holder.write("add_element", **SHAPE)


def test_a8_a_removal_waits_for_a_person_and_its_agent_hears_the_outcome(server, agent, person):
    holder = Holder(agent)
    kept, gone, moved = (holder.add(name=name, y=y) for name, y in (("Kept", 0), ("Gone", 100), ("Moved", 200)))
    since = agent.revision()
    asked = [holder.propose("remove_element", elementName=name, reason="Tidying") for name in ("kept", "GONE", "Moved")]
    assert (asked[1]["element"]["id"], asked[1]["requiresConfirmation"], agent.revision()) == (gone, True, since)

    for token in (
        agent,
        server.agent(maturity="AUTONOMOUS", role="owner").on(agent),
        server.user(role="viewer").on(agent),
    ):
        assert token.decide(asked[1], True)["code"] == "FORBIDDEN"
    person.edit(update(moved, x=300))
    preview = f"/api/canvases/{agent.id}/proposals/"
    assert person.get(preview + asked[1]["proposalId"])["records"][0]["fields"]["removed"]
    assert person.get(preview + asked[2]["proposalId"])["stale"]

    listed = cli(server.path, "proposals", "--canvas", agent.id).stdout.splitlines()
    assert [line.split()[0] for line in listed] == [each["proposalId"] for each in asked]
    assert "Agent asks to remove 'Gone'" in listed[1]
    assert listed[1].endswith("Its reason: Tidying")
    person.decide(asked[0], False)
    accepted = json.loads(cli(server.path, "proposals", "accept", asked[1]["proposalId"], "--json").stdout)
    assert (accepted["outcome"], accepted["turnId"]) == ("accepted", holder.turn)
    stale = cli(server.path, "proposals", "accept", asked[2]["proposalId"])
    assert (stale.returncode, "has changed since" in stale.stderr) == (1, True)

    outcomes = [each["outcome"] for each in agent.call("get_changes", since=since)["proposals"]]
    assert (outcomes, set(agent.elements())) == (["rejected", "accepted", "stale"], {kept, moved})
    assert [p for p in server.owner.get("/api/proposals")["proposals"] if p["canvasId"] == agent.id] == []


def test_edit_canvas_can_propose_what_it_could_have_written(server, canvas):
    agent = server.agent(maturity="AUTONOMOUS").on(canvas)
    agent.edit(box("a", text="Old"))
    asked = agent.try_edit(box("b", 300, text="New"), update("a", fill="red"), propose=True)
    assert (asked["code"], set(agent.elements())) == ("APPROVAL_REQUIRED", {"a"})
    assert "add 'New', and change 'Old'" in asked["reason"]
    assert agent.try_edit(update("nothing", x=1), propose=True)["code"] == "UNKNOWN_ID"
    assert canvas.decide(asked, True)["ok"]
    assert [element["fill"] for element in agent.elements().values()] == ["red", "#ffffff"]
    asked = agent.try_edit({"op": "add_page", "name": "Two"}, {"op": "configure", "bleed": 9}, propose=True)
    assert "add the page 'Two', and change the canvas's settings (bleed)" in asked["reason"]
