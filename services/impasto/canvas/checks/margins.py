"""The stricter checks of a page that is laid out for print: margins, spacing and line length."""

from collections.abc import Iterator, Mapping
from itertools import islice

from impasto.canvas.checks.inspector import Issue
from impasto.canvas.draft import Draft
from impasto.canvas.geometry import Box, bounds
from impasto.canvas.kinds import KINDS
from impasto.canvas.paper import MARGINS
from impasto.canvas.values import Record

LEAST_GAP, NARROWEST_TEXT = 12, 150
_SLACK = 0.5
_NEIGHBOURS = 50


def page_issues(draft: Draft, key: str, frames: Mapping[str, Box], *, is_endless: bool) -> Iterator[Issue]:
    """`frames` are the page's boards, secondary ones first."""
    element = draft.nearby.element(key)
    if element.get("hidden") or KINDS[element["kind"]].bindings or element["kind"] in ("line", "freehand"):
        return
    box = bounds(element)
    if element["kind"] == "text" and element["width"] < NARROWEST_TEXT and not element.get("autoSize"):
        yield Issue("NARROW_TEXT", (key,), f"The text {key} is {element['width']:.0f} wide, under {NARROWEST_TEXT}.")
    board = next((board for board, frame in frames.items() if frame.holds(box.centre)), None)
    if board is None and not is_endless:
        yield Issue("OFF_BOARD", (key,), f"{key} is on no board.")
    elif board is not None and not box.grown(_SLACK).encloses(frame := frames[board]):
        margin = min(box.x - frame.x, box.y - frame.y, frame.right - box.right, frame.bottom - box.bottom)
        if -1 <= margin < MARGINS["edge"] - _SLACK:
            message = f"{key} is {max(margin, 0):.0f} from the edge of board {board}, under {MARGINS['edge']}."
            yield Issue("NEAR_EDGE", (key,), message)
    for other_id, other in islice(draft.nearby.boxes(element["page"], box.grown(LEAST_GAP)), _NEIGHBOURS):
        gaps = max(other.x - box.right, box.x - other.right), max(other.y - box.bottom, box.y - other.bottom)
        if min(gaps) < 0 <= max(gaps) < LEAST_GAP - _SLACK and _stands_apart(element, draft.nearby.element(other_id)):
            yield Issue("TIGHT_SPACING", (key, other_id), f"{key} and {other_id} are only {max(gaps):.0f} px apart.")


def _stands_apart(element: Record, other: Record) -> bool:
    return other["kind"] not in ("line", "freehand") and not {*element.get("groups", ())} & {*other.get("groups", ())}
