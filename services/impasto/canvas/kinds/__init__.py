"""The kinds of element. A new kind is a file here, an entry below and a view in the web client."""

from impasto.canvas.kinds.arrow import Arrow
from impasto.canvas.kinds.base import Kind
from impasto.canvas.kinds.diagram import Diagram
from impasto.canvas.kinds.freehand import Freehand
from impasto.canvas.kinds.image import Image
from impasto.canvas.kinds.line import Line
from impasto.canvas.kinds.math import Math
from impasto.canvas.kinds.shape import Shape
from impasto.canvas.kinds.table import Table
from impasto.canvas.kinds.text import FreeText
from impasto.canvas.metrics import OUTLINES
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.schema import ELEMENTS, PLAIN_SCHEMAS, Schema
from impasto.canvas.values import Record

KINDS: dict[str, Kind] = {
    kind.name: kind for kind in (Shape(), FreeText(), Arrow(), Line(), Freehand(), Image(), Table(), Math(), Diagram())
}


def kind_named(name: object) -> Kind:
    if isinstance(name, str) and name in KINDS:
        return KINDS[name]
    hint = f"The kinds are: {', '.join(KINDS)}."
    if isinstance(name, str) and name in OUTLINES:
        hint = f'Use kind "shape" with shape "{name}".'
    reason = "An element needs a kind." if name is None else f"There is no kind {quoted(str(name))}."
    raise invalid("UNKNOWN_KIND", reason, hint)


def schema_of(root: str, record: Record) -> Schema:
    return KINDS[record["kind"]].schema if root == ELEMENTS else PLAIN_SCHEMAS[root]


def filled(element: Record) -> Record:
    """An element with every field of its kind."""
    return KINDS[element["kind"]].schema.filled(element)


def bound_ids(element: Record) -> list[str]:
    """The elements that this one follows."""
    return [element[name] for name in KINDS[element["kind"]].bindings if element.get(name)]
