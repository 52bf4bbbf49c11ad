"""check_layout's findings for the active page, by topic and as advice."""

from typing import Literal

from impasto.canvas.catalogue import by_page
from impasto.canvas.checks.inspector import Code
from impasto.canvas.checks.margins import LEAST_GAP, NARROWEST_TEXT
from impasto.canvas.paper import MARGINS
from impasto.canvas.values import Record
from impasto.engine.writer import Writer
from impasto.tools.call import Call
from impasto.tools.core.arguments import UNTRUSTED
from impasto.tools.editor.arguments import Read
from impasto.tools.lookups import under
from impasto.tools.registry import tool

_LISTED, _LENGTH = 5, 140
_TOPICS: dict[str, tuple[Code, ...]] = {
    "overlaps": ("OVERLAP", "TEXT_COVERED", "ARROW_THROUGH"),
    "spacing": ("TIGHT_SPACING", "NEAR_EDGE"),
    "balance": ("CROSSES_BOARD", "OFF_BOARD", "NEAR_MISS"),
    "readability": ("NARROW_TEXT", "TEXT_CLIPPED", "LOW_CONTRAST"),
}
_ADVICE: dict[Code, str] = {
    "OVERLAP": "Move or resize one of them.",
    "TEXT_COVERED": "Move the label, or what covers it.",
    "ARROW_THROUGH": "Move the element, or bend the arrow round it.",
    "TIGHT_SPACING": f"Leave at least {LEAST_GAP} between them.",
    "NEAR_EDGE": f"Move it inside the margin of {MARGINS['edge']}.",
    "CROSSES_BOARD": "Move it inside, unless it is meant to bleed.",
    "OFF_BOARD": "Move it onto a board.",
    "NEAR_MISS": "Line them up.",
    "NARROW_TEXT": f"Widen it to {NARROWEST_TEXT} or more.",
    "TEXT_CLIPPED": "Widen it, or use a smaller font.",
    "LOW_CONTRAST": "Use a darker or lighter colour.",
}


async def _review(call: Call, topic: str, *, with_fixes: bool) -> tuple[Record, int, list[Record]]:
    scene, view = await call.look(Writer.scene)
    scene = await under(call, scene, by_page, [view.page])
    codes = _TOPICS.get(topic, tuple(_ADVICE))
    run = call.services.workers.run
    count, issues = await run("impasto.render.report:review", scene, view.page, codes, _LISTED, with_fixes)
    return {"revision": scene.revision, "untrusted": UNTRUSTED}, count, issues


class AnalyzeCurrentLayout(Read, kw_only=True):
    focus_area: Literal["overlaps", "spacing", "balance", "readability", "all"] = "all"


@tool("editor")
async def analyze_current_layout(call: Call, arguments: AnalyzeCurrentLayout) -> Record:
    """Check the active page for overlaps, tight spacing, things off their board and hard reading. It lists five."""
    answer, count, issues = await _review(call, arguments.focus_area, with_fixes=False)
    listed = [issue["message"][:_LENGTH] for issue in issues]
    return {"focusArea": arguments.focus_area, "isValid": not count, "issueCount": count, "issues": listed, **answer}


class SuggestImprovements(Read, kw_only=True):
    improvement_type: Literal["spacing", "alignment", "hierarchy", "balance", "typography"]


@tool("editor")
async def suggest_improvements(call: Call, arguments: SuggestImprovements) -> Record:
    """Say how to mend the active page's 5 worst issues, of any type. `fixes` are operations for edit_canvas."""
    answer, count, issues = await _review(call, "all", with_fixes=True)
    return {
        "improvementType": arguments.improvement_type,
        "issueCount": count,
        "suggestions": [f"{issue['message'][:_LENGTH]} {_ADVICE[issue['code']]}" for issue in issues],
        "fixes": [operation for issue in issues for operation in issue.get("fix", ())],
        **answer,
    }
