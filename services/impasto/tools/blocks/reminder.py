"""Reminding an agent to look at its design. The counts are in memory: after a restart they start again."""

from dataclasses import dataclass

from cachetools import LRUCache

from impasto.canvas.values import Record
from impasto.tools.call import Call
from impasto.tools.registry import Tool

CHANGES_BEFORE_LOOK = 5
REMINDER = (
    f"You have made {CHANGES_BEFORE_LOOK} changes without looking. Call get_canvas_snapshot, and check spacing, "
    "alignment, contrast and cut-off text before you go on."
)

_KEPT = 10_000


@dataclass(slots=True)
class _Count:
    unseen: int = 0
    counted: int = 0
    reminded: int = -1
    """Revisions. With them a repeated request id counts once, and gets the same answer."""


_counts: LRUCache[tuple[str, str], _Count] = LRUCache(_KEPT)


def with_reminder(call: Call, tool: Tool, answer: Record) -> Record:
    is_look = "image" in answer
    is_change = answer.get("turnId") and "canvasId" not in answer and "blocks" in tool.toolsets
    if not (answer["ok"] and (is_look or is_change) and call.named_canvas):
        return answer
    count = _counts.setdefault((call.named_canvas, call.caller.actor(call.instance).key), _Count())
    if is_look:
        count.unseen = 0
    elif answer["revision"] > count.counted:
        count.counted, count.unseen = answer["revision"], (count.unseen + 1) % CHANGES_BEFORE_LOOK
        count.reminded = count.reminded if count.unseen else answer["revision"]
    return answer | {"reminder": REMINDER} if is_change and answer["revision"] == count.reminded else answer
