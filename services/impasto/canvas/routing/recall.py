"""The routes that an undo may bring back, so that taking back a move leaves the picture as it was."""

from collections.abc import Mapping, Sequence

from impasto.canvas.draft import Draft
from impasto.canvas.geometry import route_of
from impasto.canvas.kinds import KINDS, bound_ids, filled
from impasto.canvas.routing.router import COURSE, LETTERING, OUTLINE, Proposed
from impasto.canvas.schema import ELEMENTS, Key
from impasto.canvas.undo import Entry
from impasto.canvas.values import Record


def recalled_routes(
    draft: Draft, turn: str, histories: Mapping[Key, list[Entry]], *, undone: bool
) -> dict[str, Proposed]:
    """Each arrow's route from just before the turn or, for a redo, from just after it.

    Only where the undo, which is in the draft, leaves the arrow and its ends as they were then.
    """

    def is_as_it_was(key: str, revision: int, names: Sequence[str]) -> bool:
        if (ELEMENTS, key) not in histories:
            return key in draft.canvas.elements and draft.canvas.origin((ELEMENTS, key)).touched <= revision
        then, now = _at(histories[ELEMENTS, key], revision), filled(draft.nearby.element(key))
        return then is not None and all(then.get(name) == now.get(name) for name in names)

    routes = {}
    for (root, key), history in histories.items():
        own = [entry.revision for entry in history if entry.turn == turn]
        if root != ELEMENTS or not own or not KINDS[history[0].change.after["kind"]].bindings:
            continue
        revision = own[0] - 1 if undone else own[-1]
        arrow = _at(history, revision)
        if arrow is None or not is_as_it_was(key, revision, (*COURSE, *LETTERING)):
            continue
        if all(is_as_it_was(end, revision, OUTLINE) for end in bound_ids(arrow)):
            routes[key] = Proposed(route_of(arrow), arrow["labelAt"], revision)
    return routes


def _at(history: list[Entry], revision: int) -> Record | None:
    record = None
    for entry in history:
        if entry.revision <= revision:
            record = entry.change.applied_to(record)
    return record and filled(record)
