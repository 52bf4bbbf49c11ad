"""The issues that a write brings in."""

from collections.abc import Sequence
from itertools import islice

from impasto.canvas.changes import Change
from impasto.canvas.checks.inspector import Inspector
from impasto.canvas.draft import Draft
from impasto.canvas.schema import ELEMENTS

_LISTED = 10
_INSPECTED = 1_000
_SEARCHES = 10_000
_PER_ELEMENT = 2
_KNOWN_PER_ELEMENT = 20
_UNSEEN = frozenset({"name", "locked", "stroke", "strokeWidth", "strokeStyle", "radius", "startHead", "endHead"})


def warnings_of(draft: Draft, changes: Sequence[Change]) -> list[str]:
    grown = (change.id for change in changes if change.after.get("minHeight") is not None)
    warnings = [f"{key} is {draft.edited[ELEMENTS][key]['height']:g} high, to fit its label." for key in grown]
    after, before = Inspector(draft), None
    limit = draft.nearby.searches + _SEARCHES
    told: set[object] = set()
    for change in islice(changes, _INSPECTED):
        if len(warnings) > _LISTED or draft.nearby.searches > limit:
            break
        if change.root != ELEMENTS or not (change.splices or change.after.keys() - _UNSEEN):
            continue
        found = after.issues(change.id, only_moved=not change.splices and change.after.keys() <= {"x", "y"})
        issues = list(islice(found, _PER_ELEMENT if change.before is None else _KNOWN_PER_ELEMENT))
        if issues and change.before is not None:
            before = before or Inspector(Draft(draft.canvas, draft.typeset))
            told.update(issue.identity for issue in islice(before.issues(change.id), 2 * _KNOWN_PER_ELEMENT))
        for issue in issues:
            if issue.identity not in told:
                told.add(issue.identity)
                warnings.append(f"{issue.code}: {issue.message}")
    return warnings if len(warnings) <= _LISTED else [*warnings[:_LISTED], "There are more. check_layout lists them."]
