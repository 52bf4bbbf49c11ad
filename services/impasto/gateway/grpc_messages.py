"""The gRPC messages, from the compiled form of proto/, and their conversion to and from a tool's JSON."""

import base64
from collections.abc import Callable
from functools import cache, partial
from importlib.resources import files
from typing import Any

import structlog
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import Descriptor, FieldDescriptor, MethodDescriptor
from google.protobuf.message import Message

from impasto.canvas.values import Record, whole

POOL = descriptor_pool.DescriptorPool()
for _file in descriptor_pb2.FileDescriptorSet.FromString((files(__package__) / "canvas.binpb").read_bytes()).file:
    POOL.Add(_file)

SERVICE = POOL.FindServiceByName("impasto.v1.Canvas")
_LIST_VALUE: Any = message_factory.GetMessageClass(POOL.FindMessageTypeByName("google.protobuf.ListValue"))

_Convert = Callable[[Any], Any]
_FROM_JSON: dict[int, _Convert] = {FieldDescriptor.TYPE_BYTES: base64.b64decode, FieldDescriptor.TYPE_UINT32: int}

_log = structlog.get_logger()


def request_class(method: MethodDescriptor) -> type[Message]:
    return message_factory.GetMessageClass(method.input_type)


def reply_class(method: MethodDescriptor) -> type[Message]:
    return message_factory.GetMessageClass(method.output_type)


def to_arguments(message: Any) -> Record:
    """The fields that are set. protobuf's own JSON form would turn 64-bit numbers and NaN into strings."""
    arguments: Record = {}
    for field, value in message.ListFields():
        name, convert = _reader(field)
        arguments[name] = value if convert is None else convert(value)
    return arguments


def to_reply(reply: Any, envelope: Record) -> bytes:
    """protobuf's json_format would take longer over this than a write takes."""
    encoded: bytes = reply(**_fields_of(reply.DESCRIPTOR, envelope)).SerializeToString()
    return encoded


@cache
def _reader(field: FieldDescriptor) -> tuple[str, _Convert | None]:
    convert: _Convert | None = whole if field.type == field.TYPE_DOUBLE else None
    if field.message_type is not None:
        convert = {"Operation": _operation, "Struct": _struct}.get(field.message_type.name, to_arguments)
    return field.json_name, _for_each(convert) if field.is_repeated else convert


def _operation(message: Any) -> Record:
    operation = to_arguments(message)
    operation |= operation.pop("fields", ())
    return operation


def _struct(message: Any) -> Record:
    return {key: _value(value) for key, value in message.fields.items()}


def _value(message: Any) -> Any:
    kind = message.WhichOneof("kind")
    if kind == "struct_value":
        return _struct(message.struct_value)
    if kind == "list_value":
        return [_value(value) for value in message.list_value.values]
    return None if kind in (None, "null_value") else whole(getattr(message, kind))


def _fields_of(descriptor: Descriptor, record: Record) -> Record:
    """As a message's constructor takes them."""
    writers, fields = _writers(descriptor), {}
    for key, value in record.items():
        if key not in writers:  # The call is done, so it must not be reported as failed.
            _log.error("proto_lacks_field", message=descriptor.name, field=key)
        elif value is not None:
            name, convert = writers[key]
            fields[name] = value if convert is None else convert(value)
    return fields


@cache
def _writers(descriptor: Descriptor) -> dict[str, tuple[str, _Convert | None]]:
    return {field.json_name: (field.name, _writer(field)) for field in descriptor.fields}


def _writer(field: FieldDescriptor) -> _Convert | None:
    """A constructor takes a Struct, a plain map and most plain values as they are."""
    inner = field.message_type
    if inner is None:
        return _FROM_JSON.get(field.type)
    if inner.GetOptions().map_entry:
        return _lists if inner.fields_by_name["value"].message_type else None
    if inner.name == "Struct":
        return None
    return _for_each(partial(_fields_of, inner)) if field.is_repeated else partial(_fields_of, inner)


def _lists(record: Record) -> Record:
    lists = {key: _LIST_VALUE() for key in record}
    for key, values in record.items():
        lists[key].extend(values)
    return lists


def _for_each(convert: _Convert | None) -> _Convert:
    return list if convert is None else lambda items: [convert(item) for item in items]
