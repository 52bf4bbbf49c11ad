"""What a scoped edit can ask for."""

import hashlib
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Coordinate, Record, whole
from impasto.formats.excalidraw_file import FONTS, SHAPES

MAX_SCOPED_OPERATIONS = 100

RequestId = Annotated[
    str,
    Meta(
        pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,79}$(?!\n)",
        description="Names the receipt. 1 to 80 letters, digits, dots, dashes and underscores.",
    ),
]
InputPath = Annotated[str, Meta(min_length=1, max_length=4096, description="An .excalidraw file, from the project.")]
Hash = Annotated[str, Meta(pattern=r"^[0-9a-fA-F]{64}$(?!\n)", description="The baseHash that inspect_scene gave.")]
_Id = Annotated[str, Meta(min_length=1, max_length=200, pattern=r"\S")]
_Paint = Annotated[str, Meta(pattern=r"^(transparent|#([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8}))$(?!\n)")]
_Words = Annotated[str, Meta(min_length=1, max_length=10_000, pattern=r"^[^\x00-\x09\x0b\x0c\x0e-\x1f]*$")]
_Side = Annotated[float, Meta(gt=10, le=1_000_000)]


class _Part(Struct, kw_only=True, rename="camel", forbid_unknown_fields=True):
    pass


class Stroke(_Part):
    stroke_color: _Paint | None = None


class Style(Stroke):
    background_color: _Paint | None = None


class Region(_Part):
    x: Coordinate
    y: Coordinate
    width: Annotated[float, Meta(gt=0)]
    height: Annotated[float, Meta(gt=0)]
    container_id: _Id | None = None


class NewLabel(_Part):
    id: _Id
    text: _Words
    font_size: Annotated[float, Meta(ge=1, le=2000)] = 20
    font_family: int = 5
    line_height: Annotated[float, Meta(ge=0.5, le=4)] = 1.25


class _Operation(_Part, tag_field="op"):
    pass


class SetStyle(_Operation, tag="setStyle"):
    target_id: _Id
    style: Style


class SetLabel(_Operation, tag="setLabel"):
    target_id: _Id
    text: _Words


class Move(_Operation, tag="move"):
    target_id: _Id
    x: Coordinate
    y: Coordinate


class AddNode(_Operation, tag="addNode"):
    id: _Id
    type: str
    x: Coordinate
    y: Coordinate
    width: _Side
    height: _Side
    region: Region
    label: NewLabel | None = None
    style: Style = msgspec.field(default_factory=Style)


class Connect(_Operation, tag="connect"):
    id: _Id
    from_id: _Id
    to_id: _Id
    gap: Annotated[float, Meta(ge=1, le=10_000)] = 10
    style: Stroke = msgspec.field(default_factory=Stroke)


class Remove(_Operation, tag="remove"):
    target_id: _Id
    connections: Literal["detach", "remove"] | None = None


class Disconnect(_Operation, tag="disconnect"):
    target_id: _Id
    end: Literal["start", "end", "both"]


Operation = SetStyle | SetLabel | Move | AddNode | Connect | Remove | Disconnect
OPERATIONS: dict[str, type[Operation]] = {
    str(each.__struct_config__.tag): each for each in (SetStyle, SetLabel, Move, AddNode, Connect, Remove, Disconnect)
}

CAPABILITIES = {
    "operations": list(OPERATIONS),
    "shapes": list(SHAPES),
    "fontFamilies": sorted(FONTS),
    "maxOperations": MAX_SCOPED_OPERATIONS,
    "order": "remove and disconnect, move, setLabel and setStyle, addNode, connect",
}


class Request(_Part):
    request_id: RequestId
    input_path: InputPath
    base_hash: Hash
    operations: Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=MAX_SCOPED_OPERATIONS)]

    def canonical(self) -> bytes:
        """The same for equal requests, whatever the order of their keys or the spelling of their numbers."""
        return msgspec.json.encode(whole(msgspec.to_builtins(self)), order="sorted")

    def digest(self) -> str:
        return sha256(self.canonical())

    def parsed(self) -> list[Operation]:
        return [_operation(index, given) for index, given in enumerate(self.operations)]


def _operation(index: int, given: Record) -> Operation:
    name = given.get("op")
    if not isinstance(name, str) or name not in OPERATIONS:
        reason = f"operations[{index}]: there is no op {quoted(str(name))}."
        raise invalid("UNSUPPORTED_OPERATION", reason, f"The ops are: {', '.join(OPERATIONS)}.")
    hint = f"{name} takes {', '.join(OPERATIONS[name].__struct_encode_fields__)}. A colour is hex, or transparent."
    return converted(whole(given), OPERATIONS[name], hint, f"operations[{index}]: ")  # type: ignore[no-any-return]


def converted(value: Any, shape: Any, hint: str, place: str = "") -> Any:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise bad_request(f"{place}{str(error)[:300]}.", hint) from None


def bad_request(reason: str, hint: str) -> Refusal:
    return invalid("INVALID_REQUEST", reason, hint)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
