"""The views that an agent has open, with guidance for the person who watches. It lists them, and opens nothing."""

from collections.abc import Collection
from typing import Annotated, Literal

from msgspec import Meta

from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import INK
from impasto.canvas.kinds.present.asking import Asking, AskingFields
from impasto.canvas.kinds.present.card import (
    ACCENT,
    BLUE,
    BODY,
    CAPTION,
    GREEN,
    GREY,
    MONO,
    MUTED,
    RULE,
    STRONG,
    TONES,
    WASH,
    Card,
    Spot,
    boxed,
)
from impasto.canvas.kinds.present.component import Part, Sentence, check_unique, faulty
from impasto.canvas.kinds.present.questions import Question
from impasto.canvas.refusal import quoted
from impasto.canvas.values import Id, Name, Record

_PANE, _GAP, _TAB, _BUTTON, _NARROWEST = 92, 10, 32, 30, 110
_SMALL_STRONG = STRONG._replace(size=13)


class ActiveView(Part):
    view_id: Id
    view_type: Literal["canvas", "browser", "terminal", "app"]
    title: Name
    status: Literal["active", "background", "closed"] = "active"
    url: Sentence = ""
    command: Sentence = ""


class Control(Part):
    label: Name
    action: Id


class Guidance(Part):
    message: Sentence
    what_youre_seeing: Sentence = ""
    controls: Annotated[list[Control], Meta(max_length=12, description="Buttons. A press submits {action}.")] = []
    agent_id: Annotated[Name, Meta(description="Set from the token.")] = ""


Layout = Literal["split_horizontal", "split_vertical", "grid", "tabs"]
ActiveViews = Annotated[list[ActiveView], Meta(max_length=24)]


class ViewsFields(AskingFields):
    layout: Layout = "grid"
    current_view: Annotated[Name, Meta(description="A view_id. By default the first.")] = ""
    active_views: ActiveViews = []
    canvas_guidance: Guidance | None = None


class Views(Asking):
    name = "views"
    component = "view_orchestrator"
    fields = ViewsFields
    shown = ("activeViews", "canvasGuidance")
    asks = "canvasGuidance"

    def check(self, element: Record, written: Collection[str]) -> None:
        ids = [view["view_id"] for view in element.get("activeViews", ())]
        check_unique(ids, "active_views", "view_id")
        if "currentView" in written and element["currentView"] not in ("", *ids):
            raise faulty("current_view", f"There is no view {quoted(element['currentView'])}", "Use a view_id.")

    def questions(self, element: Record) -> list[Question]:
        guidance = self.parts(element, "canvasGuidance")
        actions = [control.action for control in guidance.controls] if guidance else []
        return [Question(name="action", type="select", required=True, options=list(actions))] if actions else []

    def wording(self, element: Record) -> str:
        message = (element.get("canvasGuidance") or {}).get("message", "")
        return "\n".join([*(view["title"] for view in element.get("activeViews", ())), message]).strip()

    def stated(self, state: Record, element: Record) -> Record:
        guidance = state["canvas_guidance"]
        return super().stated(state, element) | {
            "current_view": _current(element),
            "active_views": [{"status": "active"} | view for view in state["active_views"]],
            "canvas_guidance": guidance and {"agent_id": "", "what_youre_seeing": "", "controls": []} | guidance,
        }

    def paint(self, card: Card, element: Record) -> None:
        card.heading(element["name"] or "Views", "Answered" * bool(element["submission"]), GREEN)
        views, layout, current = self.parts(element, "activeViews"), element["layout"], _current(element)
        if not views:
            card.paragraph("No views are open", BODY, MUTED)
        elif layout == "tabs":
            _tabs(card, views, current)
            views = [next(view for view in views if view.view_id == current)]
        most = max(1, int((card.width + _GAP) // (_NARROWEST + _GAP)))
        columns = min({"split_horizontal": most, "grid": 2}.get(layout, 1), len(views), most)
        for index, view in enumerate(views):
            width, (row, column) = (card.width + _GAP) / columns - _GAP, divmod(index, columns)
            box = Box(card.left + column * (width + _GAP), card.y + row * (_PANE + _GAP), width, _PANE)
            _pane(card, view, box, is_current=view.view_id == current)
        card.y += -(-len(views) // columns) * (_PANE + _GAP) - _GAP if views else 0
        if guidance := self.parts(element, "canvasGuidance"):
            _guidance(card, guidance)


def _current(element: Record) -> str:
    ids = [view["view_id"] for view in element.get("activeViews", ())]
    return str(element["currentView"] if element.get("currentView") in ids else next(iter(ids), ""))


def _tabs(card: Card, views: list[ActiveView], current: str) -> None:
    x = card.left
    for view in views:
        width = min(card.measure(view.title, _SMALL_STRONG) + 25, 160)
        if x + width > card.right:
            x, card.y = card.left, card.y + _TAB
        tab, is_current = Box(x, card.y, width, _TAB - 4), view.view_id == current
        card.box(tab, BLUE.wash if is_current else "none", 7)
        card.text(view.title, _SMALL_STRONG, ACCENT if is_current else MUTED, tab.grown(-6), "center")
        card.spots.append(Spot("view", view.view_id, tab))
        x += width + 4
    card.y += _TAB + 4


def _pane(card: Card, view: ActiveView, box: Box, *, is_current: bool) -> None:
    card.box(box, WASH if view.status == "closed" else "#ffffff", 8, ACCENT if is_current else RULE, 1 + is_current / 2)
    x, y, width, _ = box.grown(-12)
    card.dot(x + 4, y + 7, 3.5, TONES.get(view.status, GREY).ink)
    about = view.view_type if view.status == "active" else f"{view.view_type} · {view.status}"
    card.text(about.upper(), CAPTION._replace(size=10), MUTED, Box(x + 14, y, width - 14, 14))
    card.text(view.title, STRONG, MUTED if view.status == "closed" else INK, Box(x, y + 22, width, 0))
    card.text(view.url or (view.command and f"$ {view.command}"), MONO, MUTED, Box(x, y + 50, width, 0))


def _guidance(card: Card, guidance: Guidance) -> None:
    under, top = len(card.marks), card.y + 14
    card.left, card.right, card.y = card.left + 14, card.right - 14, top + 14
    card.paragraph(guidance.message, STRONG, INK, gap=4)
    card.paragraph(guidance.what_youre_seeing, BODY._replace(size=13), MUTED, gap=4)
    x = card.left
    card.y += 6 * bool(guidance.controls)
    for control in guidance.controls:
        width = min(card.measure(control.label, _SMALL_STRONG) + 28, card.width)
        if x + width > card.right:
            x, card.y = card.left, card.y + _BUTTON + 8
        button = Box(x, card.y, width, _BUTTON)
        card.box(button, "#ffffff", 7, ACCENT)
        card.text(control.label, _SMALL_STRONG, ACCENT, button.grown(-6), "center")
        card.spots.append(Spot("action", control.action, button))
        x += width + 8
    card.left, card.right = card.left - 14, card.right + 14
    card.y += _BUTTON + 14 if guidance.controls else 10
    card.marks.insert(under, boxed(Box(card.left, top, card.width, card.y - top), BLUE.wash, 8))
