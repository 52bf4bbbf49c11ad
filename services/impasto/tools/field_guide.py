"""Each record's fields in a few words. Whole schemas for all the kinds would not fit in a reply."""

from collections.abc import Sequence
from functools import cache

from impasto.canvas.kinds import KINDS
from impasto.canvas.reading import size_of
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Record
from impasto.tools.schemas import record_schemas

EVERY_KIND = "every kind"
_FIRST = (
    "shape",
    "text",
    "arrow",
    "line",
    "freehand",
    "image",
    "table",
    "math",
    "diagram",
    "settings",
    "pages",
    "boards",
)


def field_guide(wanted: Sequence[str] | None, budget: float) -> Record:
    """As many as fit, the commonest first. The rest are named, to be asked for."""
    guides = _guides()
    if unknown := [name for name in wanted or () if name not in guides]:
        raise invalid("UNKNOWN_KIND", f"There is no kind {quoted(unknown[0])}.", f"They are: {', '.join(KINDS)}.")
    names = list(dict.fromkeys([EVERY_KIND, *(wanted or (*_FIRST, *guides))]))
    fields: Record = {}
    while names and size_of([fields, guides[names[0]], names]) < budget:
        name = names.pop(0)
        fields[name] = guides[name]
    return {"fields": fields} | ({"moreKinds": names} if names else {})


@cache
def _guides() -> dict[str, dict[str, str]]:
    guides = {
        record: {name: _words(field) for name, field in fields.items() if name not in ("kind", "removed")}
        for record, fields in record_schemas().items()
    }
    shared = {
        name: words for name, words in guides["shape"].items() if all(guides[k].get(name) == words for k in KINDS)
    }
    own = {kind: {name: words for name, words in guides[kind].items() if name not in shared} for kind in KINDS}
    return {EVERY_KIND: shared} | guides | own


def _words(field: Record) -> str:
    values = "|".join(map(str, field["enum"])) if "enum" in field else field.get("format", field.get("type", "any"))
    default = f"={field['default']}" if field.get("default", "") != "" else ""
    return " ".join(filter(None, (values, default, field.get("description"))))
