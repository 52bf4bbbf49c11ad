"""One attempt at a call, over HTTP or gRPC. It always gives an envelope."""

import json
from typing import Any

import grpc
import httpx
from google.protobuf import json_format

from impasto.gateway.grpc_messages import SERVICE, reply_class, request_class
from tests.support.server import Server, User

Envelope = dict[str, Any]

NOT_SENT: Envelope = {"ok": False, "kind": "failed", "code": "not sent"}
NO_ANSWER: Envelope = {"ok": False, "kind": "failed", "code": "no answer"}

_CALL_TOOL = SERVICE.methods_by_name["CallTool"]


def may_be_stored(refusal: Envelope) -> bool:
    """Any other refusal promises that its attempt changed nothing."""
    return refusal["code"] in (NO_ANSWER["code"], "OUTCOME_UNKNOWN")


def request(node: Server, token: str, method: str, path: str, body: object = None, seconds: float = 3) -> Envelope:
    try:
        response = User(node, token).request(method, path, json=body, timeout=seconds)
    except httpx.ConnectError:
        return NOT_SENT
    except httpx.TransportError:
        return NO_ANSWER
    assert response.headers["content-type"] == "application/json", f"{path} gives no envelope: {response.text:.200}"
    return response.json()


def over_http(node: Server, token: str, tool: str, arguments: Envelope, seconds: float = 3) -> Envelope:
    return request(node, token, "POST", f"/api/tools/{tool}", arguments, seconds)


def over_grpc(node: Server, token: str, tool: str, arguments: Envelope, seconds: float = 3) -> Envelope:
    message = json_format.ParseDict({"name": tool, "arguments": arguments}, request_class(_CALL_TOOL)())
    with grpc.insecure_channel(node.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
        call = channel.unary_unary(f"/{SERVICE.full_name}/CallTool", None, reply_class(_CALL_TOOL).FromString)
        try:
            reply = call(message.SerializeToString(), seconds, [("authorization", f"Bearer {token}")])
        except grpc.RpcError as error:
            envelope = dict(error.trailing_metadata() or ()).get("impasto-envelope-bin")
            return json.loads(envelope) if envelope else NO_ANSWER
    return json_format.MessageToDict(reply.result) | {"revision": reply.revision}
