"""Saying what a proposal would do, in words that follow "asks to"."""

from impasto.canvas.changes import Change
from impasto.canvas.refusal import quoted
from impasto.canvas.schema import ANIMATIONS, BOARDS, PAGES, SETTINGS, VARIABLES
from impasto.canvas.state import Canvas

_NAMED = 3
_NOUNS = {PAGES: "the page ", BOARDS: "the board ", VARIABLES: "the variable "}


def summary_of(canvas: Canvas, changes: list[Change], losses: list[Change]) -> str:
    """What would be lost matters most, so it is told alone."""
    if losses:
        only_removes = all(change.after.get("removed") for change in losses)
        return f"{'remove' if only_removes else 'remove, empty or hide'} {_names(canvas, losses)}"
    added = [change for change in changes if change.before is None]
    changed = [change for change in changes if change.before is not None and change.authored()]
    parts = (f"{verb} {_names(canvas, some)}" for verb, some in (("add", added), ("change", changed)) if some)
    return ", and ".join(parts) or "move some arrows"


def _names(canvas: Canvas, changes: list[Change]) -> str:
    def name(change: Change) -> str:
        record = canvas.get(change.key) or change.after
        if change.root == ANIMATIONS:
            element = canvas.elements.get(record["element"], {})
            return f"an animation of {quoted(element.get('text') or element.get('name') or record['element'], 40)}"
        if change.root == SETTINGS:
            return (
                "the canvas" if change.after.get("archived") else f"the canvas's settings ({', '.join(change.after)})"
            )
        return _NOUNS.get(change.root, "") + quoted(record.get("text") or record.get("name") or change.id, 40)

    more = f" and {len(changes) - _NAMED} more" if len(changes) > _NAMED else ""
    return ", ".join(map(name, changes[:_NAMED])) + more
