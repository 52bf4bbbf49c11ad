"""Time travel, comparing, who did this, names, restoring and forking."""

import json

from tests.support.operations import box, connect, data_url, picture, png, remove, update
from tests.support.stores import check_l7
from tests.support.yjs import Client


def test_reads_pictures_and_exports_show_a_past_revision_and_change_nothing(server, canvas):
    canvas.edit(box("a", fill="#ff0000", stroke="none", text=""))
    outline, export = canvas.call("read_canvas"), canvas.export()
    canvas.edit(update("a", fill="#0000ff"), box("b", 300))
    canvas.edit(remove("a"))

    assert canvas.call("read_canvas", at=2) == outline
    assert canvas.call("read_canvas", at=1, detail="full")["elements"] == []
    shown = picture(canvas.call("get_canvas_snapshot", at=2))
    assert shown.getpixel((shown.width // 2, shown.height // 2)) == (255, 0, 0)
    url = canvas.call("export_canvas", format="json", at=2)["url"]
    assert canvas.request("GET", url.removeprefix(server.url)).json() == export
    assert canvas.revision() == 4

    for tool, arguments in {
        "read_canvas": {"at": 5},
        "get_canvas_snapshot": {"at": 0},
        "compare_revisions": {"from": 9},
        "restore_revision": {"revision": 9},
        "name_revision": {"revision": 9, "name": "Late"},
        "fork_canvas": {"at": 9},
        "who_changed": {"id": "a", "at": 9},
    }.items():
        refusal = canvas.attempt(tool, **arguments)
        assert (refusal["code"], "1 to 4" in refusal["reason"]) == ("UNKNOWN_REVISION", True), tool
    assert canvas.get(f"/api/canvases/{canvas.id}/export.json", at=-1)["code"] == "UNKNOWN_REVISION"

    viewer = server.user(role="viewer").on(canvas)
    assert viewer.attempt("read_canvas", at=2)["code"] == "FORBIDDEN"
    assert viewer.attempt("who_changed", id="b")["code"] == viewer.attempt("read_log")["code"] == "FORBIDDEN"
    for path in (
        "export.json?at=2",
        "log",
        "timeline",
        "revisions",
        "revisions/2",
        "revisions/2/records",
        "diff?from=0",
    ):
        assert viewer.request("GET", f"/api/canvases/{canvas.id}/{path}").status_code == 403, path
    assert viewer.request("GET", f"/api/canvases/{canvas.id}/blobs/{'0' * 64}").status_code == 403


def test_two_revisions_compare_either_way_in_small_pages(canvas):
    canvas.edit(box("a"), box("b", 300), box("same", 0, 300))
    canvas.edit(update("a", x=40, text="Hi"), remove("b"), box("c", 600), update("same", bold=True))
    canvas.edit(update("same", bold=False))
    found = canvas.call("compare_revisions", **{"from": 2})
    assert [(row["change"], row["id"]) for row in found["differences"]] == [
        ("changed", "a"),
        ("removed", "b"),
        ("added", "c"),
    ]
    assert [found["differences"][0][side] for side in ("before", "after")] == [
        {"x": 0, "text": ""},
        {"x": 40, "text": "Hi"},
    ]
    back = canvas.call("compare_revisions", **{"from": 4, "to": 2})
    assert [row["change"] for row in back["differences"]] == ["changed", "added", "removed"]

    canvas.edit(*(box(f"n{i}", i * 200, 900) for i in range(150)))
    seen, page = [], {"nextCursor": "0"}
    while "nextCursor" in page:
        page = canvas.call("compare_revisions", cursor=page["nextCursor"], **{"from": 4})
        assert len(json.dumps(page)) < 20_000
        seen += [row["id"] for row in page["differences"]]
    assert seen == [f"n{i}" for i in range(150)]


def test_each_field_has_its_last_author_turn_and_call(agent, person):
    made = agent.edit(box("a"), {"op": "add", "id": "t", "kind": "table", "rows": [["A", "B"]]}, turnLabel="Draw")
    Client(person).connect().set("a", pos=[50, 0]).disconnect()
    painted = agent.edit(update("a", fill="red"), update("t", cells={"B1": "C"}))

    latest, by_hand, first = agent.call("who_changed", id="a")["writes"]
    assert (latest["fields"], latest["turnId"], latest["tool"]) == (["fill"], painted["turnId"], "edit_canvas")
    assert latest["arguments"]["operations"][0] == update("a", fill="red")
    assert (by_hand["fields"], by_hand["actor"][:8], by_hand["revision"], "tool" in by_hand) == (
        ["x"],
        "Designer",
        3,
        False,
    )
    assert (first["turnId"], first["turnLabel"], first["created"]) == (made["turnId"], "Draw", True)
    assert {"x", "y", "fill", "text"} & set(first["fields"]) == {"y", "text"}
    assert [write["revision"] for write in agent.call("who_changed", id="a", at=3)["writes"]] == [3, 2]
    assert agent.call("who_changed", id="t")["writes"][0]["fields"] == ["B1"]
    assert agent.attempt("who_changed", id="t", at=1)["code"] == "UNKNOWN_ID"


def test_the_log_is_filtered_and_paged(agent, person):
    first = agent.edit(box("a"), box("b", 300))
    agent.try_edit(update("a", fill="nonsense"), turnId=first["turnId"])
    person.edit(update("b", x=400))
    agent.call("read_canvas")

    def found(**wanted):
        rows = person.call("read_log", order="oldest", **wanted)["events"]
        return [row.get("revision") or row["result"].get("code", row["tool"]) for row in rows]

    assert found(failures=True) == ["INVALID_FIELD"]
    assert found(turn=first["turnId"]) == found(element="a") == [2, "INVALID_FIELD"]
    assert found(element="b") == [2, 3]
    assert found(actor="agent", tool="read_canvas") == ["read_canvas"]
    assert found(actor="Designer", tool="edit_canvas") == [3]
    pages = [agent.call("read_log", tool="edit_canvas", limit=2)]
    pages.append(agent.call("read_log", tool="edit_canvas", limit=2, cursor=pages[0]["nextCursor"]))
    assert ([len(page["events"]) for page in pages], "nextCursor" in pages[1]) == ([2, 1], False)


def test_a_revision_is_named_without_a_new_one(canvas):
    canvas.edit(box("a"))
    assert canvas.call("name_revision", name=" Draft ", requestId="n") == {"ok": True, "revision": 2, "named": 2}
    assert canvas.call("name_revision", name=" Draft ", requestId="n")["named"] == 2
    canvas.call("name_revision", name="Empty", revision=1)
    assert canvas.attempt("name_revision", name="draft", revision=1)["code"] == "DUPLICATE_NAME"
    assert canvas.attempt("name_revision", name="Draft")["code"] == "NOTHING_CHANGED"
    assert canvas.attempt("name_revision", name="12")["code"] == "INVALID_ARGUMENTS"
    canvas.call("name_revision", name="Final")
    canvas.call("name_revision", name="", revision=1)
    assert [(row["revision"], row["name"]) for row in canvas.call("list_named_revisions")["names"]] == [(2, "Final")]
    assert canvas.revision() == 2


def same(user, one, other):
    return user.call("compare_revisions", **{"from": one, "to": other})["differences"] == []


def test_restoring_is_a_turn_that_needs_approval_and_can_be_undone(agent, person):
    table = {"op": "add", "id": "t", "kind": "table", "x": 0, "y": 300, "rows": [["A", "B"]]}
    fitted = {"op": "add", "id": "f", "kind": "shape", "x": 0, "y": 500, "text": "Fits"}
    agent.edit(box("a", text="One two"), box("b", 400), connect("ab", "a", "b"), table, fitted)
    person.edit(
        update("a", y=80, text="One three", radius=9),
        remove("b"),
        box("theirs", 700),
        update("t", rows=[["A", "B", "C"], ["1", "2", "3"]]),
        update("f", text="Fits a good deal more"),
        {"op": "configure", "background": "#eeeeee"},
    )
    tab = Client(person).connect()

    asked = agent.attempt("restore_revision", revision=2)
    assert (asked["code"], agent.revision()) == ("APPROVAL_REQUIRED", 3)
    assert person.decide(asked, True)["revision"] == 4
    assert same(person, 2, 4)
    assert str(tab.settle().elements["a"]["text"]) == "One two"
    assert person.attempt("restore_revision", revision=2)["code"] == "NOTHING_CHANGED"
    undone = person.undo(asked)
    assert same(person, 3, 5)
    person.undo(undone)
    assert same(person, 2, 6)

    agent.call("set_ui_lock", locked=True)
    assert person.attempt("restore_revision", revision=3, agentId="other")["code"] == "UI_LOCKED"
    agent.call("set_ui_lock", locked=False)
    stale = person.attempt("restore_revision", revision=3, expectedRevision=5)
    assert stale["code"] == "CONFLICT"
    person.call("add_comment", text="Stays", x=0, y=0)
    person.call("restore_revision", revision=1)
    assert (person.elements(), len(person.call("list_comments")["comments"])) == ({}, 1)
    tab.disconnect()


def test_what_is_done_while_a_restore_waits_stays_joined_up(agent, person):
    person.edit(box("a"), box("b", 400), box("far", 0, 600))
    person.edit(update("a", y=200), box("new", 800))
    asked = agent.attempt("restore_revision", revision=2)
    person.edit(connect("later", "far", "a"))
    assert person.decide(asked, True)["ok"]
    elements = person.elements()
    assert (elements["a"]["y"], "new" in elements, elements["later"]["points"][-1][1]) == (0, False, 60)


def test_a_fork_starts_from_a_past_revision_with_its_images(canvas):
    content = png()
    canvas.edit(box("a"), {"op": "add", "id": "i", "kind": "image", "src": data_url(content)})
    then = canvas.elements()
    canvas.edit(remove("i"), update("a", x=99))
    answer = canvas.call("fork_canvas", at=2)
    fork = canvas.on(answer["canvasId"])
    assert (answer["forkedFrom"], fork.elements()) == ({"canvasId": canvas.id, "revision": 2}, then)
    assert fork.request("GET", f"/api/canvases/{fork.id}/files/{then['i']['src']}").content == content
    fork.edit(update("a", x=5))
    assert (canvas.elements()["a"]["x"], fork.export()["settings"]["name"]) == (99, "Test at revision 2")
    check_l7(fork)
