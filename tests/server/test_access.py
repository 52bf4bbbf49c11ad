"""Tokens, roles, Host and Origin (rule A9)."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from impasto.tools.registry import TOOLS
from tests.support.drawings import PIPELINE
from tests.support.mcp import over_http
from tests.support.operations import box, data_url, png
from tests.support.stores import events
from tests.support.yjs import Client, sync_url


def test_every_route_but_the_public_ones_needs_a_token(server, canvas):
    spec = server.http.get(f"{server.url}/openapi.json").json()
    routes = [
        (method, path) for path, methods in spec["paths"].items() for method in methods if path.startswith("/api")
    ]
    assert len(routes) > len(TOOLS) + 10
    for method, path in [*routes, ("post", "/mcp")]:
        for headers in ({}, {"authorization": "Bearer imp_wrong"}):
            response = server.http.request(method, server.url + path.replace("{canvas}", canvas.id), headers=headers)
            assert (response.status_code, response.json()["code"]) == (401, "UNAUTHENTICATED"), path
    assert server.http.post(f"{server.url}//api/tools/list_canvases").status_code == 401
    with pytest.raises(InvalidStatus):
        connect(f"{sync_url(canvas)}/{canvas.id}", proxy=None).__enter__()
    assert [server.http.get(server.url + path).status_code for path in ("/healthz", "/readyz", "/")] == [200] * 3


@pytest.mark.parametrize(
    "headers",
    [{"origin": "http://example.com"}, {"origin": "null"}, {"origin": "http://127.0.0.1:1"}, {"host": "example.com"}],
)
def test_a_foreign_origin_or_host_is_refused(canvas, headers):
    for path in ("/api/tools/list_canvases", "/mcp", "/"):
        assert canvas.request("POST", path, headers=headers).status_code == 403
    if "origin" in headers:
        with pytest.raises(InvalidStatus):
            connect(
                f"{sync_url(canvas)}/{canvas.id}?token={canvas.token}", origin=headers["origin"], proxy=None
            ).__enter__()


def test_a9_a_viewer_sees_the_present_and_cannot_write_by_any_route(server, canvas):
    turn = canvas.edit(box("a"))
    viewer = server.user(role="viewer").on(canvas)
    writes = {
        "edit_canvas": {"operations": [box("b")]},
        "undo_turn": {"turnId": turn["turnId"]},
        "create_canvas": {"name": "x"},
        "import_file": {"name": "x", "content": PIPELINE},
        "call_tool": {"name": "edit_canvas", "arguments": {"operations": [box("b")]}},
    }
    writes = {name: writes.get(name, {}) for name, tool in TOOLS.items() if tool.writes}
    with over_http(viewer, f"?canvas={canvas.id}") as mcp:
        for tool, arguments in writes.items():
            assert viewer.attempt(tool, **arguments)["code"] == mcp.call(tool, **arguments)["code"] == "FORBIDDEN"
    for path in ("/api/import", f"/api/canvases/{canvas.id}/files", "/api/rebuild"):
        assert viewer.request("POST", path, content=png()).status_code == 403
    assert viewer.post("/api/tokens", {"name": "x", "kind": "human", "canvasId": canvas.id})["code"] == "FORBIDDEN"
    client = Client(viewer).connect()
    assert "a" in client.elements
    assert client.set("a", fill="red").close_code == 4403

    assert viewer.attempt("get_changes", since=0)["code"] == "FORBIDDEN"
    assert [viewer.get(f"/api/canvases/{canvas.id}/{part}")["code"] for part in ("turns", "proposals")] == [
        "FORBIDDEN"
    ] * 2
    assert viewer.call("call_tool", name="read_canvas")["revision"] == turn["revision"]


def test_a9_an_agent_cannot_write_through_sync_or_make_tokens(server, canvas):
    canvas.edit(box("a"))
    agent = server.agent(role="owner", maturity="AUTONOMOUS").on(canvas)
    assert Client(agent).connect().set("a", removed=True).close_code == 4403
    assert agent.post("/api/tokens", {"name": "x", "kind": "agent"})["code"] == "FORBIDDEN"
    assert server.owner.post("/api/tokens", {"name": "x", "kind": "agent"})["maturity"] == "SUPERVISED"
    assert server.agent(maturity="INTERN").on(canvas).try_edit(box("b"))["code"] == "FORBIDDEN"


def test_a9_an_editor_may_only_share_a_canvas_with_a_person(person):
    def grant(**fields):
        return person.post("/api/tokens", {"name": "Guest", "kind": "human", "canvasId": person.id} | fields)["ok"]

    assert [grant(), grant(role="viewer")] == [True] * 2
    assert [grant(role="owner"), grant(kind="agent"), grant(canvasId=None)] == [False] * 3


def test_a9_a_token_for_one_canvas_reaches_no_other(server, canvas):
    other = server.owner.create()
    other.edit({"op": "add", "id": "i", "kind": "image", "src": data_url(png())})
    src = other.elements()["i"]["src"]
    guest = server.user(canvasId=canvas.id)
    assert guest.edit(box("a"))
    assert [found["canvasId"] for found in guest.call("list_canvases")["canvases"]] == [canvas.id]
    assert (
        guest.on(other).attempt("read_canvas")["code"]
        == guest.attempt("create_canvas", name="x")["code"]
        == "FORBIDDEN"
    )
    assert guest.request("GET", f"/api/canvases/{other.id}/files/{src}").status_code == 403
    assert guest.request("GET", f"/api/canvases/{canvas.id}/files/{src}").status_code == 404
    assert guest.try_edit({"op": "add", "kind": "image", "src": src})["code"] == "UNKNOWN_FILE"
    assert Client(guest.on(other)).connect().close_code == 4403


def test_a9_an_agent_reaches_only_its_issuers_canvases_and_what_it_makes_is_theirs(server):
    one, two = server.user(role="owner"), server.user(role="owner")
    agent = one.issue("Helper", "agent")
    made, foreign = agent.create(), two.create()
    assert one.on(made).revision() == 1
    assert (
        two.on(made).attempt("read_canvas")["code"]
        == agent.on(foreign).attempt("read_canvas")["code"]
        == "UNKNOWN_CANVAS"
    )
    assert foreign.id not in {found["canvasId"] for found in agent.call("list_canvases")["canvases"]}
    assert one.post("/api/tokens", {"name": "x", "kind": "agent", "canvasId": foreign.id})["code"] == "UNKNOWN_CANVAS"


def test_revoking_a_token_closes_its_sockets_and_ends_the_tokens_that_it_made(server, canvas, person):
    guest = person.issue("Guest", "human", canvasId=canvas.id).on(canvas)
    clients = [Client(person).connect(), Client(guest).connect()]
    assert person.token_id in {token["id"] for token in canvas.get("/api/tokens")["tokens"]}
    assert guest.request("DELETE", f"/api/tokens/{person.token_id}").status_code == 404
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(person.attempt, "get_changes", since=1, waitSeconds=100)
        assert canvas.request("DELETE", f"/api/tokens/{person.token_id}").json()["ok"]
        canvas.edit(box("secret"))
        assert waiting.result()["code"] == "UNAUTHENTICATED"
    assert [client.settle().close_code for client in clients] == [4401, 4401]
    assert not any("secret" in client.elements for client in clients)
    assert guest.attempt("read_canvas")["code"] == "UNAUTHENTICATED"


def test_a_viewer_cannot_fetch_the_original_of_an_import(server):
    imported = server.owner.imported(PIPELINE)
    original = events(imported)[0].outside["original"]
    assert server.user(role="viewer").request("GET", f"/api/canvases/{imported.id}/files/{original}").status_code == 404


def test_a_browser_swaps_its_token_for_a_cookie(server, person):
    cookie = person.request("POST", "/api/session").headers["set-cookie"]
    server.http.cookies.clear()
    assert "httponly" in cookie.lower()
    assert (
        server.http.get(f"{server.url}/api/session", headers={"cookie": cookie.split(";")[0]}).json()["name"]
        == "Designer"
    )
