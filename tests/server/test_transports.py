"""The same tools over HTTP, gRPC and MCP."""

import base64
import json
import subprocess
import sys

import jsonschema
import pytest

from impasto.canvas.geometry import Box
from impasto.tools.registry import TOOLS
from tests.support.grpc import Grpc
from tests.support.mcp import over_http, over_stdio
from tests.support.operations import box, connect, remove, update
from tests.support.server import cli
from tests.support.stores import events


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_stock_mcp_client_lists_calls_and_sees_a_picture(agent, mode):
    with over_http(agent, f"?canvas={agent.id}", mode=mode) as mcp:
        listing = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in mcp.tools()])
        assert len(listing) < 8000
        assert not any(word in listing for word in ("$ref", "anyOf", "oneOf", '"const"'))
        assert mcp.call("edit_canvas", operations=[box("a")])["ids"] == ["a"]
        assert mcp.call("edit_canvas", operations="all")["code"] == "INVALID_ARGUMENTS"
        assert mcp.call("no_such_tool")["code"] == "UNKNOWN_TOOL"
        snapshot = mcp.result("get_canvas_snapshot")
        assert base64.b64decode(snapshot.content[1].data).startswith(b"\x89PNG")
        assert snapshot.structured_content is None
        drawn = mcp.result("edit_canvas", operations=[box("b", 10)], snapshot=True)
        assert "b overlaps a" in drawn.content[0].text
        assert drawn.content[1].data == mcp.result("get_canvas_snapshot").content[1].data
    assert agent.request("POST", "/mcp?toolsets=nothing", json={}).json()["code"] == "UNKNOWN_TOOLSET"


def test_a_write_gives_a_picture_of_its_own_revision_and_page(agent):
    agent.edit({"op": "add_page", "id": "two"}, box("far", 5000, page="two"))
    drawing = {"source": "graph TD; A-->B", "page": "two", "snapshot": True, "requestId": "once"}
    first = agent.call("add_diagram", **drawing)
    region = Box(*first["bounds"]).grown(32)._asdict()
    assert first["image"] == agent.call("get_canvas_snapshot", page="two", region=region)["image"]
    recoloured = Grpc(agent).invoke("EditCanvas", operations=[update("A", fill="red")], snapshot=True)
    assert recoloured.image == base64.b64decode(agent.call("get_canvas_snapshot", page="two")["image"])
    assert agent.call("add_diagram", **drawing) == first
    assert "image" not in agent.try_edit(remove("A"), propose=True, snapshot=True)


def test_a1_every_transport_goes_through_one_pipeline(server, agent, person):
    person.edit(box("theirs"))
    arguments = {"canvasId": agent.id, "operations": [remove("theirs")]}
    with over_http(agent) as http, over_stdio(server.path) as stdio:
        answers = [
            agent.attempt("edit_canvas", **arguments),
            Grpc(agent).refusal("EditCanvas", **arguments)[1],
            http.call("edit_canvas", **arguments),
            stdio.call("edit_canvas", **arguments),
            json.loads(cli(server.path, "call", "edit_canvas", json.dumps(arguments)).stdout),
        ]
    assert [answer["code"] for answer in answers] == ["APPROVAL_REQUIRED"] * 5
    assert [event.type for event in events(agent)[2:]] == ["proposed"] * 5


def test_mcp_answers_alike_with_and_without_the_sdks_session(agent):
    """A request that names no version of the protocol goes through a session."""

    def asked(method, **params):
        return {"jsonrpc": "2.0", "id": "one", "method": method, "params": params}

    def answer(message, headers):
        body = message if isinstance(message, str) else json.dumps(message)
        headers |= {"content-type": "application/json", "accept": "application/json"}
        response = agent.request("POST", f"/mcp?canvas={agent.id}", content=body, headers=headers)
        return response.status_code, response.headers.get("content-type"), response.text

    for message, status in [
        (asked("tools/call", name="read_canvas"), 200),
        (asked("tools/call", name="read_canvas", arguments={"at": "never"}), 200),
        (asked("tools/call", name=7), 200),
        (asked("tools/list"), 200),
        (asked("ping"), 200),
        (asked("prompts/list"), 200),
        ({"jsonrpc": "2.0", "method": "notifications/initialized"}, 202),
        (asked("ping") | {"id": None}, 400),
        ([asked("ping")], 400),
        ("{", 400),
        (" " * (4 * 2**20 + 1), 413),
    ]:
        direct = answer(message, {"mcp-protocol-version": "2025-03-26"})
        assert (direct[0], direct) == (status, answer(message, {}))


def test_the_mcp_sdk_is_not_loaded_before_it_is_needed(tmp_path):
    script = "import sys, impasto.server; impasto.gateway.app.all_routes(); sys.exit('mcp' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_the_openapi_document_describes_each_tool(server):
    paths = server.http.get(f"{server.url}/openapi.json").json()["paths"]
    schemas = {
        name: paths[f"/api/tools/{name}"]["post"]["requestBody"]["content"]["application/json"]["schema"]
        for name in TOOLS
    }
    for schema in schemas.values():
        jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schemas["edit_canvas"])
    assert validator.is_valid({"operations": [box("a", text="x"), connect("c", "a", "a"), remove("a")]})
    assert not validator.is_valid({"operations": [{"op": "remove"}]})


def test_mistakes_in_http_get_the_envelope_too(canvas):
    answers = [
        canvas.request("GET", "/api/nothing"),
        canvas.request("DELETE", "/api/tools/read_canvas"),
        canvas.request("POST", "/api/tokens", json={"name": "x", "kind": "robot"}),
        canvas.request("POST", "/api/tokens", content=b"{"),
        canvas.request("POST", "/api/tokens", content=b'{"name":' + b"[" * 50_000),
        canvas.request("GET", f"/api/canvases/{canvas.id}/turns?limit=many"),
    ]
    assert [answer.status_code for answer in answers] == [404, 405, 400, 400, 400, 400]
    assert all({"kind", "code", "reason", "hint"} <= answer.json().keys() for answer in answers)
