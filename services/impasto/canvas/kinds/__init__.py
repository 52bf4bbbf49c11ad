"""The kinds of element. A new kind is a file here and a view in the web client."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module

from impasto.canvas.kinds.base import Kind
from impasto.canvas.metrics import OUTLINES
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.schema import ELEMENTS, PLAIN_SCHEMAS, Schema
from impasto.canvas.values import Record


def _named_kinds(parent: type[Kind]) -> Iterator[type[Kind]]:
    for kind in parent.__subclasses__():
        if "name" in vars(kind):
            yield kind
        yield from _named_kinds(kind)


for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)

KINDS: dict[str, Kind] = {kind.name: kind() for kind in sorted(_named_kinds(Kind), key=lambda kind: kind.name)}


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
