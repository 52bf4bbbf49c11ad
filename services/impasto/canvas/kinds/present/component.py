"""What every component has: a title, content that an agent updates, and a state that programs read."""

import math
from collections.abc import Collection, Iterable
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta, Struct

from impasto.canvas.drawing import Mark, Typesetter, rounded_rectangle, stroked
from impasto.canvas.kinds.base import Element, Kind, Stroked, Surroundings
from impasto.canvas.kinds.present.card import PADDING, Card
from impasto.canvas.limits import MAX_COORDINATE
from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Color, Length, Record, whole

CanvasType = Literal["generic", "docs", "email", "sheets", "orchestration", "terminal", "coding"]
Number = Annotated[float, Meta(ge=-(10**15), le=10**15)]
"""JavaScript holds each whole number in this range exactly."""
Sentence = Annotated[str, Meta(max_length=1_000, pattern=r"^[^\x00]*$")]

_SMALLEST = {"width": 240, "height": 160}


class Part(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """An object inside a component's content. Its keys are stored as callers write them."""


class ComponentFields(Stroked):
    internal: ClassVar[tuple[str, ...]] = ("text",)

    width: Length = 520
    fill: Color = "#ffffff"
    stroke: Color = "#d5d9e2"
    stroke_width: Annotated[float, Meta(ge=0, le=200)] = 1
    radius: Annotated[float, Meta(ge=0, le=10_000, description="Of its corners.")] = 12
    canvas_type: Annotated[CanvasType, Meta(description="Tells programs what it is about.")] = "generic"


class Component(Kind):
    fields: ClassVar[type[Element]] = ComponentFields
    component: ClassVar[str]
    """Its name in states and events."""
    shown: ClassVar[tuple[str, ...]] = ()
    """The fields that hold what it shows. With all of them empty, it has been emptied (rule A7)."""
    aliases: ClassVar[dict[str, str]] = {}
    """Further keys of an update, each with the field that it sets or that `prepared` takes."""
    kept: ClassVar[tuple[str, ...]] = ()
    """Fields that the server sets, and no update."""
    computed: ClassVar[frozenset[str]] = frozenset({"height"})

    def __init__(self) -> None:
        super().__init__()
        shared = {*ComponentFields.__struct_fields__} - {"canvas_type"}
        own = [field for field in msgspec.structs.fields(self.fields) if field.name not in shared]
        self._types = {field.encode_name: field.type for field in own}
        self.content = {field.name: field.encode_name for field in own}
        """Its own fields, by their names in tools and states."""
        settable = {key: name for key, name in self.content.items() if name not in (*self.kept, *self.aliases.values())}
        self.keys = {"title": "name", **self.aliases, **settable}
        self._inputs = {"name", "text", "width", "height", *self._types}

    def depends_on(self, written: Collection[str]) -> bool:
        return not self._inputs.isdisjoint(written)

    def stored_form(self, element: Record | None, fields: Record) -> Record:
        fields = self.prepared(element or self.blank, dict(fields))
        for name in fields.keys() & self._types.keys():
            if isinstance(fields[name], list | tuple | dict):
                fields[name] = whole(msgspec.to_builtins(converted(fields[name], self._types[name], name)))
        self.schema.check(fields)
        self.check((element or {}) | fields, fields)
        return fields

    def prepared(self, element: Record, fields: Record) -> Record:
        """Turn what is not stored as it is given, such as lines to append, into fields."""
        return fields

    def check(self, element: Record, written: Collection[str]) -> None:
        """Refuse fields that do not go together. An edit through /sync skips this, so drawing cannot rely on it."""

    def derive(self, element: Record, written: Collection[str], around: Surroundings) -> Record:
        size = {side: max(element[side], least) for side, least in _SMALLEST.items()}
        if "height" in self.computed:
            size["height"] = self.height_of(element | size, around.typeset)
        return size

    def height_of(self, element: Record, typeset: Typesetter) -> int:
        return min(math.ceil(self.card(element, typeset).y + PADDING), MAX_COORDINATE)

    def words(self, element: Record) -> str:
        return f"{element['name']}\n{self.wording(element)}".strip()

    def wording(self, element: Record) -> str:
        """Its words, apart from its title."""
        return str(element["text"])

    def has_ink(self, element: Record) -> bool:
        return any(element[name] for name in self.shown)

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        return [self.frame(element), *self.card(element, typeset).marks]

    def frame(self, element: Record) -> Mark:
        shape = rounded_rectangle(element["width"], element["height"], element["radius"])
        return stroked(element, shape, element["fill"])

    def card(self, element: Record, typeset: Typesetter) -> Card:
        card = Card(max(element["width"], _SMALLEST["width"]), typeset)
        self.paint(card, element)
        return card

    def paint(self, card: Card, element: Record) -> None:
        raise NotImplementedError

    def parts(self, element: Record, name: str) -> Any:
        """A field as the structs that it is declared with."""
        return msgspec.convert(self.schema.value(element, name), self._types[name])

    def component_of(self, element: Record) -> str:
        return self.component

    def state(self, element_id: str, element: Record) -> Record:
        """What programs read. The client's states.ts makes the same, and a test holds the two together."""
        content = {key: self.schema.value(element, name) for key, name in self.content.items()}
        head = {"canvas_id": element_id, "component": self.component_of(element), "title": element["name"] or None}
        return {key: value for key, value in self.stated(head | content, element).items() if value is not None}

    def stated(self, state: Record, element: Record) -> Record:
        return state

    def given(self, element: Record, names: Collection[str] | None = None) -> Record:
        """Its content, or these fields of it, under the keys that `update_canvas` takes."""
        return {
            key: self.schema.value(element, name)
            for key, name in self.keys.items()
            if name in self.schema.defaults and (names is None or name in names)
        }


def converted(value: Any, wanted: Any, name: str) -> Any:
    try:
        return msgspec.convert(value, wanted)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        raise faulty(f"{name}{place.rstrip('`')}", cause[:200]) from None


def faulty(place: str, cause: str, hint: str = "describe_tools has the schema of each component.") -> Refusal:
    return invalid("INVALID_FIELD", f"{cause}, at `{place}`.", hint)


def check_unique(values: Iterable[str], name: str, key: str) -> None:
    seen = set()
    for index, value in enumerate(values):
        if value in seen:
            raise faulty(f"{name}[{index}].{key}", f"{quoted(value)} is used twice", f"Each needs its own {key}.")
        seen.add(value)
