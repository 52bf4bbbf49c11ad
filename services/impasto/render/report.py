"""All the layout issues of some elements, with their fixes. This runs in a worker process."""

from collections import Counter
from itertools import islice
from typing import get_args

from impasto.canvas.checks.fixes import Mender
from impasto.canvas.checks.inspector import Code, Inspector, Issue
from impasto.canvas.draft import Draft
from impasto.canvas.reading import size_of
from impasto.canvas.scene import Scene, board_of
from impasto.canvas.schema import BOARDS, ELEMENTS
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record
from impasto.render.typesetting import typeset

_LISTED = 50
_COUNTED = 10_000
_PER_ELEMENT = 20


def report(scene: Scene, page: str | None, board: str | None, budget: int) -> Record:
    """The worst come first. `budget` is in bytes."""
    draft = Draft(Canvas(scene.revision, scene.records), typeset)
    inspector, boards = Inspector(draft), list(scene.live(BOARDS))
    found: dict[object, Issue] = {}
    # From the newest, so that a fix moves the element that came last.
    for key, element in reversed(list(scene.live(ELEMENTS))):
        if page in (None, element["page"]) and (board is None or board_of(element, boards) == board):
            for issue in islice(inspector.issues(key), _PER_ELEMENT):
                found.setdefault(issue.identity, issue)
        if len(found) >= _COUNTED:
            break
    mender, listed = Mender(draft), []
    for issue in sorted(found.values(), key=lambda issue: get_args(Code).index(issue.code))[:_LISTED]:
        shown: Record = {"code": issue.code, "ids": list(issue.ids), "message": issue.message}
        shown |= {"fix": fix} if (fix := mender.fix(issue)) else {}
        budget -= size_of(shown)
        if budget < 0:
            break
        listed.append(shown)
    more = Counter(issue.code for issue in found.values()) - Counter(shown["code"] for shown in listed)
    return {"issues": listed} | ({"more": dict(more)} if more else {})
