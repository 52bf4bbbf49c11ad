"""Making a canvas look as it did at an earlier revision, by new changes."""

from collections.abc import Sequence

from impasto.canvas.changes import Change
from impasto.canvas.commands import Restore
from impasto.canvas.comparing import differing
from impasto.canvas.draft import Draft
from impasto.canvas.geometry import route_of
from impasto.canvas.kinds import KINDS, bound_ids, filled, schema_of
from impasto.canvas.routing.router import Proposed
from impasto.canvas.scene import Scene
from impasto.canvas.schema import COMMENTS, ELEMENTS, ROOTS, SETTINGS
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record


def plan(past: Scene, present: Scene) -> Restore:
    """Comments are talk about the canvas, and archiving is about the list, so both stay as they are."""
    fields: dict[str, dict[str, Record]] = {}
    for (root, key), then, now in differing(past, present):
        if root == COMMENTS or now is None:
            continue
        schema = schema_of(root, now)
        if then is None or then.get("removed"):
            wanted = {} if now.get("removed") else {"removed": True}
        else:
            wanted = {name: schema.value(then, name) for name in {**then, **now}}
            wanted = {name: value for name, value in wanted.items() if value != schema.value(now, name)}
        if root == SETTINGS:
            wanted.pop("archived", None)
        if wanted:
            fields.setdefault(root, {})[key] = wanted
    return Restore(past.revision, present.revision, fields)


def rewound(canvas: Canvas, revision: int, since: Sequence[Change]) -> tuple[Scene, Scene]:
    """The past and the present for `plan`, with only the records that have changed since.

    A change does not say whether a field was unset before it or at its default. To a plan, those are the same.
    """
    ids = {root: [change.id for change in since if change.root == root] for root in ROOTS}
    ids[ELEMENTS] = [key for _, key in canvas.catalogue.places(set(ids[ELEMENTS]))]
    present = {root: {key: canvas.records[root][key] for key in keys} for root, keys in ids.items()}
    past = {root: records.copy() for root, records in present.items()}
    for change in reversed(since):
        if change.before is None:
            del past[change.root][change.id]
        else:
            back = [(position, inserted, removed) for position, removed, inserted in reversed(change.splices)]
            records = past[change.root]
            records[change.id] = Change(change.id, change.before, splices=back).applied_to(records[change.id])
    return Scene(revision, past), Scene(canvas.revision, present)


def restore(draft: Draft, command: Restore) -> list[Change]:
    """Old sizes and routes come back as they were, not as they would be worked out today."""
    for root, records in command.fields.items():
        for key, fields in records.items():
            draft.edited[root][key] = draft.canvas.records[root][key] | fields
    if draft.canvas.revision != command.seen:
        _fit_arrows(draft)
    changes = draft.changes()
    for change in changes:
        record = draft.edited[change.root][change.id]
        change.derived = [name for name in change.after if change.root == ELEMENTS and _is_derived(record, name)]
    return changes


def _fit_arrows(draft: Draft) -> None:
    """Edits made since the restore was planned stay, and they may have moved an end or bound a new arrow."""
    for key, element in draft.edited[ELEMENTS].items():
        draft.nearby.note(key)
        if bound_ids(element) and not element.get("removed"):
            arrow = filled(element)
            draft.routes[key] = Proposed(route_of(arrow), arrow["labelAt"])
    draft.finish()


def _is_derived(element: Record, name: str) -> bool:
    return name in KINDS[element["kind"]].computed and name != "minHeight"
