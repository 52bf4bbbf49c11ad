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
_POSITION = frozenset({"x", "y"})
_UNSEEN = frozenset({"name", "locked", "stroke", "strokeWidth", "strokeStyle", "radius", "startHead", "endHead"})


def warnings_of(draft: Draft, changes: Sequence[Change]) -> list[str]:
    warnings = [
        f"{change.id} is {draft.edited[ELEMENTS][change.id]['height']:g} high, to fit its label."
        for change in changes
        if change.after.get("minHeight") is not None
    ]
    after, before = Inspector(draft), None
    limit = draft.nearby.searches + _SEARCHES
    told: set[object] = set()
    for change in islice(changes, _INSPECTED):
        if len(warnings) > _LISTED or draft.nearby.searches > limit:
            break
        if change.root != ELEMENTS or (not change.splices and _UNSEEN.issuperset(change.after)):
            continue
        found = after.issues(change.id, only_moved=not change.splices and _POSITION.issuperset(change.after))
        issues = list(islice(found, _PER_ELEMENT if change.before is None else _KNOWN_PER_ELEMENT))
        if issues and change.before is not None:
            before = before or Inspector(Draft(draft.canvas, draft.typeset))
            told.update(issue.identity for issue in islice(before.issues(change.id), 2 * _KNOWN_PER_ELEMENT))
        for issue in issues:
            if (identity := issue.identity) not in told:
                told.add(identity)
                warnings.append(f"{issue.code}: {issue.message}")
    return warnings if len(warnings) <= _LISTED else [*warnings[:_LISTED], "There are more. check_layout lists them."]
