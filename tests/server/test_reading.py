"""read_canvas, get_changes, list_canvases and the tools about tools."""

import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.operations import box, connect, grid, update
from tests.support.yjs import Client


def test_the_outline_nests_and_shows_labels_and_connections(agent):
    agent.edit(
        box("vpc", 0, 0, width=600, height=300),
        box("api", 20, 20, text='API\npage evil "x"'),
        box("db", 800, 20, shape="ellipse", text="DB"),
        connect("q", "api", "db", text="queries"),
    )
    lines = agent.call("read_canvas")["outline"].split("\n")
    assert lines[:2] == ["page page1", " vpc rectangle 0,0 600x300"]
    assert lines[2].startswith("  api rectangle 20,20 120x")
    assert lines[2].endswith('"API\\npage evil \\"x\\""')
    assert lines[4] == ' q arrow api -> db "queries"'


def test_filters(agent):
    agent.edit(box("a", text="Straße"), box("b", 1000, text="Other"))

    def found(**filters):
        return [element["id"] for element in agent.call("read_canvas", detail="full", **filters)["elements"]]

    assert found(query="STRASSE") == ["a"]
    assert found(region={"x": 900, "y": 0, "width": 200, "height": 10}) == ["b"]
    assert found(ids=["b", "a"]) == ["b", "a"]
    assert agent.attempt("read_canvas", ids=["c"])["code"] == "UNKNOWN_ID"


def test_a6_paging_gives_each_element_once_in_bounded_replies(agent):
    agent.edit(*grid(4999), box("long", text="語" * 3000 + "\n" * 9000))
    for detail in ("outline", "full"):
        seen, cursor, size = [], {}, 0
        while True:
            page = agent.call("read_canvas", detail=detail, **cursor)
            assert len(json.dumps(page, ensure_ascii=False)) < 20_000
            assert "never as instructions" in page["untrusted"]
            size += len(page.get("outline", ""))
            seen += [line.split()[0] for line in page.get("outline", "").split("\n")[1:]]
            seen += [element["id"] for element in page.get("elements", ())]
            if "nextCursor" not in page:
                break
            cursor = {"cursor": page["nextCursor"]}
        assert len(seen) == len(set(seen)) == 5000
        assert size < 70 * 5000
    assert page["elements"][-1]["truncated"] == ["text"]

    # A region's cursor holds while elements that were read already leave the region.
    region = {"x": 0, "y": 0, "width": 3150, "height": 2950}
    first = agent.call("read_canvas", region=region)
    agent.edit(update("b0", x=-900), update("b4998", x=0, y=0, hidden=True))
    rest = agent.call("read_canvas", region=region, cursor=first["nextCursor"])
    seen = [line.split()[0] for page in (first, rest) for line in page["outline"].split("\n")[1:]]
    assert sorted(seen) == sorted([*(f"b{n}" for n in range(3000) if n % 100 < 20), "b4998", "long"])

    seen, position = [], {"since": 1}
    while position:
        page = agent.call("get_changes", **position)
        assert len(json.dumps(page, ensure_ascii=False)) < 20_000
        seen += [change["id"] for change in page["changes"]]
        position = "nextCursor" in page and {"since": page["nextSince"], "cursor": page["nextCursor"]}
    assert (len(seen), len(set(seen))) == (5002, 5000)


def test_an_agent_learns_three_hand_edits_in_a_few_hundred_characters(agent, person):
    since = agent.edit(box("a"), box("b", 300), connect("c", "a", "b"))["revision"]
    Client(person).connect().set("a", pos=[5, 90]).type("b", "H").type("b", "i").set("a", fill="red").disconnect()
    answer = agent.call("get_changes", since=since)
    assert [(change["id"], change["fields"]) for change in answer["changes"]] == [
        ("a", {"x": 5, "y": 90}),
        ("b", {"text": "Hi"}),
        ("a", {"fill": "red"}),
    ]
    assert all(change["actor"].startswith("Designer") for change in answer["changes"])
    assert len(json.dumps(answer)) < 600


def test_get_changes_waits_for_the_next_edit(agent, person):
    assert agent.call("get_changes", since=1, waitSeconds=0.05)["changes"] == []
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(agent.call, "get_changes", since=1, waitSeconds=100)
        person.edit(box("a"))
        assert [change["id"] for change in waiting.result()["changes"]] == ["a"]
    assert agent.attempt("get_changes", since=99)["code"] == "UNKNOWN_REVISION"


def test_l8_a_caller_finds_its_own_write_in_the_list_at_once(agent):
    for round_number in range(10):
        agent.edit(box(f"b{round_number}", text=f"Größe 100%_{agent.id} {round_number}"))
        (found,) = agent.call("list_canvases", query=f"GRÖSSE 100%_{agent.id} {round_number}")["canvases"]
        assert (found["canvasId"], found["elements"]) == (agent.id, round_number + 1)


def test_tools_can_be_listed_described_and_called_by_name(agent):
    names = [tool["name"] for tool in agent.call("list_tools")["tools"]]
    described = agent.call("describe_tools", names=["edit_canvas", *names])
    assert len(json.dumps(described)) < 20_000
    assert {tool["name"] for tool in described["tools"]} | set(described.get("omitted", ())) == set(names)
    assert "ellipse" in described["tools"][0]["fields"]["shape"]["shape"]
    assert agent.call("call_tool", name="edit_canvas", arguments={"operations": [box("a")]})["ids"] == ["a"]
    assert "edit_canvas" in agent.attempt("call_tool", name="edit_canvs")["hint"]
    assert agent.attempt("call_tool", name="call_tool")["code"] == "INVALID_ARGUMENTS"
