"""The gRPC messages, from the compiled form of proto/, and their conversion to a tool's JSON."""

from importlib.resources import files
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from impasto.canvas.values import Record, whole

POOL = descriptor_pool.DescriptorPool()
for _file in descriptor_pb2.FileDescriptorSet.FromString((files(__package__) / "canvas.binpb").read_bytes()).file:
    POOL.Add(_file)

SERVICE = POOL.FindServiceByName("impasto.v1.Canvas")


def request_class(method: MethodDescriptor) -> type[Message]:
    return message_factory.GetMessageClass(method.input_type)


def reply_class(method: MethodDescriptor) -> type[Message]:
    return message_factory.GetMessageClass(method.output_type)


def to_arguments(message: Any) -> Record:
    """The fields that are set. protobuf's own JSON form would turn 64-bit numbers and NaN into strings."""
    arguments: Record = {}
    for field, value in message.ListFields():
        convert = whole if field.message_type is None else _from_message
        arguments[field.json_name] = [convert(item) for item in value] if field.is_repeated else convert(value)
    if message.DESCRIPTOR.name == "Operation":
        arguments |= arguments.pop("fields", {})
    return arguments


def _from_message(message: Any) -> Any:
    name = message.DESCRIPTOR.full_name
    if name == "google.protobuf.Struct":
        return {key: _from_message(value) for key, value in message.fields.items()}
    if name == "google.protobuf.ListValue":
        return [_from_message(value) for value in message.values]
    if name != "google.protobuf.Value":
        return to_arguments(message)
    kind = message.WhichOneof("kind")
    if kind in ("struct_value", "list_value"):
        return _from_message(getattr(message, kind))
    return None if kind in (None, "null_value") else whole(getattr(message, kind))
