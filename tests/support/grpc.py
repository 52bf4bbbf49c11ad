"""A gRPC client."""

import json

import grpc
import pytest
from google.protobuf import descriptor_pool, json_format, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase


class Grpc:
    """A client that knows only what reflection tells it."""

    def __init__(self, user, channel=None):
        self.channel = channel or grpc.insecure_channel(user.server.grpc, [("grpc.enable_http_proxy", 0)])
        pool = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(self.channel))
        self.service, self.user = pool.FindServiceByName("impasto.v1.Canvas"), user

    def invoke(self, name, /, **fields):
        method = self.service.methods_by_name[name]
        request, reply = (message_factory.GetMessageClass(kind) for kind in (method.input_type, method.output_type))
        make = self.channel.unary_stream if method.server_streaming else self.channel.unary_unary
        call = make(f"/impasto.v1.Canvas/{name}", request.SerializeToString, reply.FromString)
        message = json_format.ParseDict({"canvasId": self.user.id} | fields, request())
        return call(message, metadata=[("authorization", f"Bearer {self.user.token}")], timeout=100)

    def refusal(self, name, /, **fields):
        with pytest.raises(grpc.RpcError) as raised:
            self.invoke(name, **fields)
        return raised.value.code(), json.loads(dict(raised.value.trailing_metadata())["impasto-envelope-bin"])
