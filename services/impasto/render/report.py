"""All the layout issues of some elements, with their fixes. This runs in a worker process."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import chain, islice
from typing import get_args

from impasto.canvas.checks.fixes import Mender
from impasto.canvas.checks.inspector import Code, Inspector, Issue
from impasto.canvas.checks.margins import page_issues
from impasto.canvas.draft import Draft
from impasto.canvas.geometry import Box, box_of
from impasto.canvas.reading import size_of
from impasto.canvas.scene import Scene, board_of
from impasto.canvas.schema import BOARDS, ELEMENTS, PRIMARY_BOARD
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record
from impasto.render.typesetting import typeset

_LISTED = 50
_COUNTED = 10_000
_PER_ELEMENT = 20


def report(scene: Scene, page: str | None, board: str | None, budget: int, known: Box | None = None) -> Record:
    """`budget` is in bytes. `known` is the region that the scene has been narrowed to, if any."""
    draft = Draft(Canvas(scene.revision, scene.copied()), typeset)
    found, mender, listed = _worst_first(scene, page, board, Inspector(draft).issues), Mender(draft, known), []
    for issue in found[:_LISTED]:
        shown = _shown(issue, mender)
        budget -= size_of(shown)
        if budget < 0:
            break
        listed.append(shown)
    more = Counter(issue.code for issue in found[len(listed) :])
    return {"issues": listed} | ({"more": dict(more)} if more else {})


def review(scene: Scene, page: str, codes: Collection[Code], listed: int, with_fixes: bool) -> tuple[int, list[Record]]:
    """How many issues of some kinds a page has, by the stricter rules of print too, and the first few."""
    draft, primary = Draft(Canvas(scene.revision, scene.copied()), typeset), scene.primary_box()
    frames = {key: box_of(board) for key, board in scene.boards(page)} | ({PRIMARY_BOARD: primary} if primary else {})
    inspector = Inspector(draft)

    def issues(key: str) -> Iterable[Issue]:
        every = chain(inspector.issues(key), page_issues(draft, key, frames, is_endless=primary is None))
        return (issue for issue in every if issue.code in codes)

    found, mender = _worst_first(scene, page, None, issues), Mender(draft)
    return len(found), [_shown(issue, mender if with_fixes else None) for issue in found[:listed]]


def _worst_first(
    scene: Scene, page: str | None, board: str | None, issues: Callable[[str], Iterable[Issue]]
) -> list[Issue]:
    boards = list(scene.live(BOARDS))
    found: dict[object, Issue] = {}
    # From the newest, so that a fix moves the element that came last.
    for key, element in reversed(list(scene.live(ELEMENTS))):
        if page in (None, element["page"]) and (board is None or board_of(element, boards) == board):
            for issue in islice(issues(key), _PER_ELEMENT):
                found.setdefault(issue.identity, issue)
        if len(found) >= _COUNTED:
            break
    return sorted(found.values(), key=lambda issue: get_args(Code).index(issue.code))


def _shown(issue: Issue, mender: Mender | None) -> Record:
    fix = mender and mender.fix(issue)
    return {"code": issue.code, "ids": list(issue.ids), "message": issue.message} | ({"fix": fix} if fix else {})
