"""Which fields a record may have, and the records that are not elements."""

from typing import Annotated, Any, ClassVar, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from impasto.canvas.animation.values import Ease, Keyframes, Method, Pose
from impasto.canvas.backdrop import Backdrop, Guides
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Color, Coordinate, Extent, Id, Name, Order, Record, Seconds, Text, is_color, is_order
from impasto.canvas.variables import DateFormat, Value, VariableKind, VariableLabel

ELEMENTS, PAGES, BOARDS, SETTINGS = "elements", "pages", "boards", "settings"
COMMENTS = "comments"
ANIMATIONS = "animations"
VARIABLES = "variables"
ROOTS = (SETTINGS, PAGES, BOARDS, VARIABLES, ELEMENTS, COMMENTS, ANIMATIONS)
SETTINGS_ID = "canvas"
PRIMARY_BOARD = "primary"
MAX_COMMENT, MAX_COMMENTS = 3_000, 10_000
"""The characters of one comment, and the comments of one canvas."""

Key = tuple[str, str]
"""A record's root and id."""


class Fields(Struct, kw_only=True, rename="camel", forbid_unknown_fields=True):
    """Declares fields. Every field has a default, so that any subset of them is valid."""

    internal: ClassVar[tuple[str, ...]] = ()
    """Fields that the properties panel leaves out, as bookkeeping or as having no effect. Subclasses add to it."""


class Removable(Fields):
    internal: ClassVar[tuple[str, ...]] = ("removed", "kind", "page", "z")

    removed: bool = False


class Settings(Fields):
    internal = ("archived", "session", "backdrop", "verticalGuides", "horizontalGuides", "preset", "mode", "flipbook")

    name: Name = "Untitled"
    width: Extent | None = None
    height: Extent | None = None
    background: Color = "#ffffff"
    backdrop: Annotated[Backdrop, Meta(description="Makes the main board a design, and is painted on it.")] | None = (
        None
    )
    vertical_guides: Annotated[Guides, Meta(description="Lines that elements snap to.")] = []
    horizontal_guides: Guides = []
    preset: Annotated[Name, Meta(description="The name of the format.")] = ""
    mode: Literal["page", "slide", "custom"] = "page"
    flipbook: Annotated[bool, Meta(description="The width is that of two facing pages.")] = False
    radius: Annotated[float, Meta(ge=0, le=10_000, description="Of the main board's corners.")] = 0
    bleed: Annotated[float, Meta(ge=0, le=1000, description="How far exports run past the main board.")] = 0
    show_margins: Annotated[bool, Meta(description="In the editor only, as is the grid.")] = False
    show_grid: bool = False
    grid_rows: Annotated[int, Meta(ge=1, le=1000)] = 12
    grid_columns: Annotated[int, Meta(ge=1, le=1000)] = 12
    archived: Annotated[bool, Meta(description="Left out of the list of canvases. It still opens.")] = False
    session: Annotated[Name, Meta(description="The session_id that the present toolset made it for.")] | None = None


class Page(Removable):
    name: Name = ""
    z: Order = "a0"
    duration: (
        Annotated[Seconds, Meta(description="Of its animation. By default, until all on it has ended.")] | None
    ) = None


class Board(Removable):
    page: Id = "page1"
    name: Name = ""
    x: Coordinate = 0
    y: Coordinate = 0
    width: Extent = 800
    height: Extent = 600
    z: Order = "a0"
    fill: Color = "#ffffff"


class Variable(Removable):
    """Its id is its name."""

    kind: VariableKind = "text"
    value: Value = ""
    label: VariableLabel = ""
    format: DateFormat = "long"


class Comment(Removable):
    """The first comment of a thread holds its pin and whether it is resolved."""

    thread: Id | None = None
    body: Text = ""
    author: Text = ""
    author_id: Text = ""
    by_agent: bool = False
    time: float = 0
    resolved: bool = False
    page: Id = "page1"
    element: Id | None = None
    anchor: tuple[float, float] = (1, 0)
    x: Coordinate = 0
    y: Coordinate = 0


class Animation(Removable):
    """It outlasts the removal of its element, and plays again if that comes back."""

    element: Id = ""
    method: Method = "to"
    position: Annotated[Seconds, Meta(description="When it starts, counted from the start of the page.")] = 0
    duration: Seconds = 1
    ease: Ease = "power2.out"
    properties: Annotated[Pose, Meta(description="Where it ends or, for from, starts.")] = msgspec.field(
        default_factory=Pose
    )
    from_properties: Annotated[Pose, Meta(description="Where a fromTo starts.")] = msgspec.field(default_factory=Pose)
    keyframes: Keyframes = []


class Schema:
    """Checks field values, the same way for a tool and for a Yjs client."""

    def __init__(self, name: str, fields: type[Fields]) -> None:
        self.name = name
        self.fields = fields
        declared = msgspec.structs.fields(fields)
        self.defaults: Record = msgspec.json.decode(msgspec.json.encode(fields()))
        self.internal = {name for ancestor in fields.__mro__ for name in vars(ancestor).get("internal", ())}
        self._colors = [field.encode_name for field in declared if get_args(field.type)[:2] == get_args(Color)]

    def check(self, fields: Record) -> None:
        try:
            msgspec.convert(fields, self.fields)
        except msgspec.ValidationError as error:
            known = ", ".join(name for name in self.defaults if name != "removed")
            raise invalid("INVALID_FIELD", f"{str(error)[:300]}.", f"The fields of {self.name} are: {known}.") from None
        for name in self._colors:
            if name in fields and not is_color(fields[name]):
                reason = f"{quoted(fields[name])} is not a colour, at `{name}`."
                raise invalid("INVALID_FIELD", reason, "Use #rrggbb, rgb(r, g, b), a CSS colour name or none.")
        if "z" in fields and not is_order(fields["z"]):
            reason = f"{quoted(fields['z'])} is not a fractional index, at `z`."
            raise invalid("INVALID_FIELD", reason, "Leave z out, and change the order with the reorder operation.")

    def value(self, record: Record, name: str) -> Any:
        return record.get(name, self.defaults[name])

    def filled(self, record: Record) -> Record:
        return {**self.defaults, **record}


PLAIN_SCHEMAS = {
    SETTINGS: Schema("the settings", Settings),
    PAGES: Schema("a page", Page),
    BOARDS: Schema("a board", Board),
    VARIABLES: Schema("a variable", Variable),
    COMMENTS: Schema("a comment", Comment),
    ANIMATIONS: Schema("an animation", Animation),
}
