"""Refusals for ids that name nothing, with the near matches."""

from collections.abc import Iterable, Mapping
from itertools import islice

from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Record

_SEARCHED = 20_000
"""The newest records. A search of more would hold up other callers."""


def near_matches(word: str, choices: list[str]) -> list[str]:
    from rapidfuzz import fuzz, process  # Only a mistake needs it, and every worker would wait for it to load.

    matches = process.extract(word[:128], choices, scorer=fuzz.ratio, processor=str.lower, limit=3, score_cutoff=60)
    return [choice for choice, _, _ in matches]


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """The start of a hint, or nothing if no choice is near."""
    return f"Did you mean {near[0]}? " if (near := near_matches(word, list(choices))) else ""


def unknown_id(root: str, record_id: str, records: Mapping[str, Record]) -> Refusal:
    noun = root.removesuffix("s")
    newest = islice(records.items(), max(0, len(records) - _SEARCHED), None)
    live = {key: record for key, record in newest if not record.get("removed")}
    labelled = [key for key, record in live.items() if record_id in (record.get("text"), record.get("name"))]
    near = list(dict.fromkeys([*labelled[:3], *near_matches(record_id, list(live))]))
    hint = f"Did you mean {', '.join(map(repr, near))}?" if near else f"read_canvas lists the {root}."
    return invalid("UNKNOWN_ID", f"There is no {noun} {quoted(record_id)}.", hint, near=near)
