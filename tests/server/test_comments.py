"""Comments, as agents and people write them through the tools."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.grpc import Grpc
from tests.support.operations import box, remove
from tests.support.server import eventually
from tests.support.yjs import Client


def listed(user, **arguments):
    return user.call("list_comments", **arguments)["comments"]


def test_an_agent_with_only_the_core_tools_hears_a_comment_and_answers_it(person, agent):
    revision = agent.edit(box("a"))["revision"]
    watcher = Client(person, "notices=1").connect()
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(agent.call, "get_changes", since=revision, waitSeconds=100)
        eventually(lambda: any(notice.get("waiting") for notice in watcher.settle().notices))
        thread = person.call("add_comment", element="a", text=" Make it red\r\n")["commentId"]
        heard = waiting.result(30)
    watcher.disconnect()
    [change] = heard["changes"]
    assert (change["root"], change["id"]) == ("comments", thread)
    assert change["fields"] == {"author": "Designer", "text": "Make it red", "page": "page1", "element": "a"}
    assert "reply_to_comment" in heard["hint"]
    assert "list_comments" in agent.call("read_canvas")["comments"]
    assert Grpc(agent).invoke("ReadCanvas").comments.startswith("1 open")
    assert Grpc(agent).invoke("GetChanges", since=revision).hint == heard["hint"]

    agent.call("call_tool", name="reply_to_comment", arguments={"id": thread, "text": "Done", "resolve": True})
    assert listed(person) == []
    assert "comments" not in agent.call("read_canvas")
    first, reply = listed(person, includeResolved=True)
    assert (first["resolved"], reply["thread"], reply["author"], reply["text"]) == (True, thread, "Agent", "Done")
    person.call("reply_to_comment", id=reply["id"], text="Darker, please")
    assert [comment.get("thread") for comment in listed(agent)] == [None, thread, thread]


def test_an_author_cannot_be_forged(server, person, agent):
    assert person.attempt("add_comment", x=0, y=0, text="Hi", author="owner")["code"] == "INVALID_ARGUMENTS"
    pinned = {"canvasId": person.id, "x": 0, "y": 0, "text": "Hi"}
    thread = person.post("/api/tools/add_comment?alias=owner", pinned)["commentId"]
    agent.post("/api/tools/add_comment?alias=owner", pinned)
    assert person.post("/api/tools/add_comment?alias=x)+(owner", pinned)["code"] == "INVALID_ARGUMENTS"
    client = Client(person).connect()
    client.edit(lambda: client.roots["comments"][thread].update({"author": "owner"}))
    assert "cannot be written through /sync" in client.denials[0]

    viewer = server.user("Viewer", role="viewer").on(person)
    assert [comment["author"] for comment in listed(viewer)] == ["owner (Designer)", "Agent"]
    assert viewer.attempt("resolve_comment", id=thread)["code"] == "FORBIDDEN"
    assert agent.attempt("remove_comment", id=thread)["code"] == "FORBIDDEN"


def test_a_thread_outlives_its_element_and_no_one_loses_a_reply(person, agent):
    person.edit(box("a", 100, 50))
    opened = agent.call("add_comment", element="a", text="Why this?")
    thread = opened["commentId"]
    reply = person.call("reply_to_comment", id=thread, text="It stays")["commentId"]
    person.edit(remove("a"))
    assert {"x": 220, "y": 50, "removedElement": "a"}.items() <= listed(agent)[0].items()
    assert agent.attempt("remove_comment", id=thread)["code"] == "FORBIDDEN"
    assert [kept["id"] for kept in agent.undo(opened)["kept"]] == [thread]
    person.call("remove_comment", id=reply)
    agent.call("remove_comment", id=thread)
    assert listed(agent, includeResolved=True) == []


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"text": "Where?"}, "INVALID_ARGUMENTS"),
        ({"text": "Half", "x": 1}, "INVALID_ARGUMENTS"),
        ({"text": "Both", "x": 1, "y": 1, "element": "a"}, "INVALID_ARGUMENTS"),
        ({"text": " \n", "x": 1, "y": 1}, "INVALID_ARGUMENTS"),
        ({"text": "x" * 3001, "x": 1, "y": 1}, "INVALID_ARGUMENTS"),
        ({"text": "Lost", "element": "nowhere"}, "UNKNOWN_ID"),
        ({"text": "Lost", "x": 1, "y": 1, "page": "nowhere"}, "UNKNOWN_ID"),
    ],
)
def test_a_bad_comment_is_refused(agent, arguments, code):
    assert agent.attempt("add_comment", **arguments)["code"] == code
    assert listed(agent) == []


def test_a6_long_threads_come_in_pages(agent):
    made = [agent.call("add_comment", x=n, y=0, text="订" * 3000)["commentId"] for n in range(4)]
    found, cursor = [], "0"
    while cursor:
        page = agent.call("list_comments", cursor=cursor)
        assert len(str(page)) < 20_000
        found, cursor = found + page["comments"], page.get("nextCursor")
    assert [comment["id"] for comment in found] == made
