"""The tools and the event stream over gRPC."""

import json

import grpc
import pytest

from impasto.gateway.grpc_messages import SERVICE
from impasto.gateway.grpc_service import tool_of
from impasto.tools.registry import TOOLS, tools_in
from tests.support.drawings import PIPELINE
from tests.support.grpc import Grpc
from tests.support.operations import box, connect, grid, update


def test_the_proto_is_in_step_with_the_registry():
    typed = {tool_of(method): method for method in SERVICE.methods if not method.server_streaming}
    assert set(typed) == {tool.name for tool in tools_in(["core"])}
    for name, method in typed.items():
        assert {field.json_name for field in method.input_type.fields} == set(
            TOOLS[name].arguments.__struct_encode_fields__
        )


def test_every_core_tool_works_over_grpc(agent):
    client = Grpc(agent)
    edit = client.invoke(
        "EditCanvas", operations=[box("a", fields={"shape": "ellipse"}), box("b", 300), connect("c", "a", "b")]
    )
    assert (list(edit.ids), edit.revision) == (["a", "b", "c"], 2)
    assert "a ellipse 0,0" in client.invoke("ReadCanvas").outline
    assert client.invoke("ReadCanvas", ids=["b"], detail="full").elements[0]["x"] == 300
    assert client.invoke("GetChanges", since=0).changes[-1].id == "c"
    region = {"x": 0, "y": 0, "width": 50, "height": 50}
    assert client.invoke("GetCanvasSnapshot", region=region).image.startswith(b"\x89PNG")
    assert client.invoke("ExportCanvas", format="svg").url.endswith("export.svg")
    assert agent.id in [found.canvas_id for found in client.invoke("ListCanvases").canvases]
    assert len(client.invoke("ListTools").tools) == len(TOOLS)
    assert client.invoke("DescribeTools", names=["undo_turn"]).tools[0]["name"] == "undo_turn"
    called = client.invoke(
        "CallTool", name="edit_canvas", arguments={"operations": [update("a", y=5)]}, expectedRevision=2
    )
    assert list(called.result["ids"]) == ["a"]
    assert client.invoke("UndoTurn", turnId=edit.turn_id).kept[0].id == "a"
    assert client.invoke("CreateCanvas", name="New").url.startswith("http")
    assert client.invoke("ImportFile", name="p", content=PIPELINE).elements == 3


def test_grpc_refusals_carry_a_status_and_the_envelope(server, agent):
    client = Grpc(agent)
    for operation, code in [(update("nobody", x=1), "UNKNOWN_ID"), (box("a", x="NaN"), "INVALID_JSON")]:
        status, envelope = client.refusal("EditCanvas", operations=[operation])
        assert (status, envelope["code"]) == (grpc.StatusCode.INVALID_ARGUMENT, code)
    unknown_font = box("a", fields={"fontFamily": "No Such Family"})
    assert "No Such Family" in client.invoke("EditCanvas", operations=[unknown_font]).hints[0]
    viewer = Grpc(server.user(role="viewer").on(agent))
    assert viewer.refusal("EditCanvas", operations=[box("a")])[0] == grpc.StatusCode.PERMISSION_DENIED
    viewer.user.token = "wrong"
    assert viewer.refusal("ListCanvases")[0] == grpc.StatusCode.UNAUTHENTICATED


@pytest.mark.parametrize("compression", list(grpc.Compression))
def test_grpc_takes_large_and_compressed_messages(agent, compression):
    client = Grpc(agent, grpc.insecure_channel(agent.server.grpc, [("grpc.enable_http_proxy", 0)], compression))
    assert client.invoke("ImportFile", name="p", content=PIPELINE + " " * 3_000_000).elements == 3
    call = client.channel.unary_unary("/impasto.v1.Canvas/ImportFile")
    with pytest.raises(grpc.RpcError, match="TOO_LARGE"):
        call(bytes(49 * 2**20), metadata=[("authorization", f"Bearer {agent.token}")])


def test_grpc_names_what_is_wrong_with_a_call(agent):
    channel, token = Grpc(agent).channel, [("authorization", f"Bearer {agent.token}")]
    reflection = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
    for path, messages, status, words in [
        ("/impasto.v1.Canvas/Nothing", [b""], "UNIMPLEMENTED", "no such method"),
        ("/impasto.v1.Canvas/CreateCanvas", [], "INVALID_ARGUMENT", "is missing"),
        ("/impasto.v1.Canvas/CreateCanvas", [b"\xff"], "INVALID_ARGUMENT", "not valid Protobuf"),
        (reflection, [b" " * 100_000], "RESOURCE_EXHAUSTED", "at most 65,536 bytes"),
    ]:
        with pytest.raises(grpc.RpcError, match=words) as raised:
            channel.stream_unary(path)(iter(messages), metadata=token)
        assert raised.value.code().name == status
    with pytest.raises(grpc.RpcError) as raised:
        Grpc(agent).invoke("ReadCanvas", ids=["100% né\u4e16"])
    assert "100% né\u4e16" in raised.value.details()


def test_a_grpc_clients_retry_policy_applies_to_refusals(agent):
    policy = {"maxAttempts": 3, "initialBackoff": "0.01s", "maxBackoff": "0.01s", "backoffMultiplier": 1}
    config = {"methodConfig": [{"name": [{}], "retryPolicy": policy | {"retryableStatusCodes": ["INVALID_ARGUMENT"]}}]}
    options = [("grpc.enable_http_proxy", 0), ("grpc.service_config", json.dumps(config))]
    Grpc(agent, grpc.insecure_channel(agent.server.grpc, options)).refusal("ReadCanvas", ids=["nobody"])
    assert len(agent.call("read_log", failures=True)["events"]) == 3


def test_the_event_stream_resumes_and_ends_with_its_token(canvas, agent):
    client = Grpc(agent)
    agent.edit(box("a"))
    stream = client.invoke("WatchEvents")
    assert [next(stream).revision, next(stream).revision] == [1, 2]
    agent.edit(update("a", x=5))
    assert next(stream).changes[0]["after"]["x"] == 5
    stream.cancel()

    agent.edit(*grid(1000))
    resumed = client.invoke("WatchEvents", afterRevision=3)
    parts = [next(resumed)]
    while parts[-1].continues:
        parts.append(next(resumed))
    assert ({part.revision for part in parts}, sum(len(part.changes) for part in parts)) == ({4}, 1000)
    canvas.request("DELETE", f"/api/tokens/{agent.token_id}")
    with pytest.raises(grpc.RpcError) as raised:
        next(resumed)
    assert raised.value.code() == grpc.StatusCode.UNAUTHENTICATED
