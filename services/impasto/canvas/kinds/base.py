"""What every kind of element has, and what a kind may define."""

from collections.abc import Collection, Sequence
from typing import Annotated, ClassVar, Literal, Protocol

from msgspec import Meta

from impasto.canvas.drawing import Mark, Typesetter
from impasto.canvas.effects import Effects
from impasto.canvas.geometry import UNIT_SQUARE, Vector
from impasto.canvas.metrics import LINE_HEIGHT
from impasto.canvas.schema import Schema
from impasto.canvas.text_style import STYLE_FIELDS, Family, Justify, LetterSpacing, LineHeight, Weight
from impasto.canvas.values import (
    Color,
    Coordinate,
    Degrees,
    Fraction,
    Id,
    Length,
    Name,
    Order,
    Record,
    Seconds,
    Text,
    is_clear,
)

INK = "#1f2430"

ALWAYS_STORED = ("kind", "page", "x", "y", "width", "height", "rotation", "z", "name", "text", "fill", "stroke")
"""Any other field is stored only once it is set, so a kind can gain fields with no migration."""

FONT_FIELDS = frozenset({"text", *STYLE_FIELDS})


class Element(Effects):
    internal: ClassVar[tuple[str, ...]] = ("start", "duration", "track")

    kind: str = ""
    page: Id = "page1"
    x: Coordinate = 0
    y: Coordinate = 0
    width: Length = 100
    height: Length = 100
    rotation: Degrees = 0
    z: Order = "a0"
    name: Name = ""
    text: Text = ""
    fill: Color = "none"
    stroke: Color = INK
    opacity: Fraction = 1
    hidden: bool = False
    locked: Annotated[bool, Meta(description="The editor will not move or change it until it is unlocked.")] = False
    link: Annotated[
        str, Meta(max_length=2048, pattern=r"^[^\x00]*$", description="A web address that the element leads to.")
    ] = ""
    groups: Annotated[list[Id], Meta(max_length=32, description="Group ids, innermost first.")] = []
    start: Annotated[Seconds, Meta(description="When it comes on, as its page's animation plays.")] = 0
    duration: Annotated[Seconds, Meta(description="How long it then stays. By default, to the end.")] | None = None
    track: Annotated[int, Meta(ge=0, le=9999, description="Its row in the animation timeline.")] = 0


class Stroked(Element):
    stroke_width: Annotated[float, Meta(ge=0, le=200)] = 2
    stroke_style: Literal["solid", "dashed", "dotted"] = "solid"


class Labelled(Stroked):
    color: Color = INK
    font_size: Annotated[float, Meta(ge=1, le=2000)] = 16
    font_family: Family = "sans"
    bold: bool = False
    font_weight: Weight = 400
    italic: bool = False
    underline: bool = False
    line_height: LineHeight = LINE_HEIGHT
    letter_spacing: LetterSpacing = 0
    justify: Justify = False


class Surroundings(Protocol):
    """What a kind may consult while it derives its fields."""

    @property
    def typeset(self) -> Typesetter: ...


class Kind:
    """One kind of element. Its methods get records with the defaults filled in, and never raise."""

    name: ClassVar[str]
    fields: ClassVar[type[Element]]
    inputs: ClassVar[frozenset[str]] = frozenset()
    """The fields whose change calls for `interpret` and `derive`."""
    computed: ClassVar[frozenset[str]] = frozenset()
    """Fields that count as derived even when someone writes them."""
    bindings: ClassVar[tuple[str, ...]] = ()
    """Fields that hold the id of an element which this one follows."""

    def __init__(self) -> None:
        self.schema = Schema(f"kind {self.name}", self.fields)
        self.blank: Record = {name: self.schema.defaults[name] for name in ALWAYS_STORED} | {"kind": self.name}

    def depends_on(self, written: Collection[str]) -> bool:
        return not self.inputs.isdisjoint(written)

    def stored_form(self, element: Record | None, fields: Record) -> Record:
        """A caller's fields as they are stored. They are not checked yet, and this alone may refuse."""
        return fields

    def public_form(self, element: Record) -> Record:
        """A stored element as users read it."""
        return element

    def words(self, element: Record) -> str:
        """What a search looks in, and an outline shows."""
        return str(element["text"])

    def interpret(self, before: Record | None, element: Record, written: Collection[str]) -> Record:
        """Further fields that the author of a write meant by it."""
        return {}

    def derive(self, element: Record, written: Collection[str], around: Surroundings) -> Record:
        """The fields that follow from the others (rule P6)."""
        return {}

    def outline(self, element: Record) -> Sequence[Vector]:
        """Where arrows end, on the unit square."""
        return UNIT_SQUARE

    def has_ink(self, element: Record) -> bool:
        """Whether its colours and size let any of it show."""
        outlined = element.get("strokeWidth", 1) > 0 and not is_clear(element["stroke"])
        return max(element["width"], element["height"]) >= 2 and (outlined or not is_clear(element["fill"]))

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        raise NotImplementedError


def stop_auto_sizing(before: Record | None, element: Record, written: Collection[str]) -> Record:
    """Whoever gives an element a size wants to keep it."""
    resized = before is not None and any(name in written and element[name] != before[name] for name in _SIZE)
    return {"autoSize": False} if resized and element["autoSize"] and "autoSize" not in written else {}


_SIZE = ("width", "height")
