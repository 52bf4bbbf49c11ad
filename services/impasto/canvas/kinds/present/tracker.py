"""How far an agent's operation has come, and why it does what it does. Its name is its title."""

from typing import Annotated, Literal

from msgspec import Meta

from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import INK
from impasto.canvas.kinds.present.card import BODY, CAPTION, GREY, MONO, MUTED, SMALL, STRONG, TONES, WASH, Card
from impasto.canvas.kinds.present.component import Component, ComponentFields, Part, Sentence, converted
from impasto.canvas.values import Name, Record

KEPT_LOGS = 5


class Context(Part):
    what: Sentence = ""
    why: Sentence = ""
    next: Sentence = ""


OperationStatus = Literal["running", "waiting", "completed", "failed"]
Count = Annotated[int, Meta(ge=0, le=10**12)]
Progress = Annotated[float, Meta(ge=0, le=100, description="In percent. Left out, it follows the steps.")]
Logs = Annotated[list[Sentence], Meta(max_length=1_000)]


class TrackerFields(ComponentFields):
    internal = ("agentId", "agentName", "logsCount", "startedAt", "completedAt")

    operation_id: Name = ""
    agent_id: Name = ""
    agent_name: Name = ""
    operation_type: Name = ""
    status: OperationStatus = "running"
    current_step: Sentence = ""
    current_step_index: Count = 0
    total_steps: Count | None = None
    progress: Progress = 0
    context: Context | None = None
    logs: Annotated[list[Sentence], Meta(max_length=KEPT_LOGS, description="The latest.")] = []
    logs_count: Count = 0
    started_at: Name = ""
    completed_at: Name | None = None


class Tracker(Component):
    name = "tracker"
    component = "agent_operation_tracker"
    fields = TrackerFields
    shown = ("status",)
    aliases = {"append_logs": "appendLogs"}
    kept = ("agentId", "agentName", "logs", "logsCount", "startedAt", "completedAt")

    def prepared(self, element: Record, fields: Record) -> Record:
        before = self.schema.filled(element)
        if logs := converted(fields.pop("appendLogs", []), Logs, "append_logs"):
            fields |= {"logs": [*before["logs"], *logs][-KEPT_LOGS:], "logsCount": before["logsCount"] + len(logs)}
        self.schema.check(fields)
        after = before | fields
        if fields.get("status") == "completed":
            fields.setdefault("progress", 100)
        elif after["totalSteps"] and fields.keys() & {"currentStepIndex", "totalSteps"}:
            fields.setdefault("progress", min(100, round(100 * after["currentStepIndex"] / after["totalSteps"])))
        if after["status"] == before["status"] and before["completedAt"]:
            fields.pop("completedAt", None)
        return fields

    def wording(self, element: Record) -> str:
        tracker = self.schema.filled(element)
        return f"{tracker['operationType']}: {tracker['status']}. {tracker['currentStep']}".strip()

    def stated(self, state: Record, element: Record) -> Record:
        return state | {"operation_id": state["operation_id"] or state["canvas_id"], "context": state["context"] or {}}

    def paint(self, card: Card, element: Record) -> None:
        status, index, total = element["status"], element["currentStepIndex"], element["totalSteps"]
        tone = TONES[status]
        card.heading(element["name"] or element["operationType"] or "Operation", status.capitalize(), tone)
        card.y -= 10
        byline = filter(None, (element["agentName"], element["name"] and element["operationType"]))
        card.y += card.text(" · ".join(byline), SMALL, MUTED, card.row()).height + 14
        card.paragraph(element["currentStep"], BODY, INK, gap=8)
        card.box(card.row(8), GREY.wash, 4)
        if element["progress"]:
            card.box(card.row(8)._replace(width=max(8, card.width * element["progress"] / 100)), tone.ink, 4)
        card.y += 14
        card.text(f"Step {index} of {total}" if total else f"Step {index}" if index else "", SMALL, MUTED, card.row())
        card.y += card.text(f"{element['progress']:.0f}%", STRONG._replace(size=12), INK, card.row(), "right").height
        context = element["context"] or {}
        for number, key in enumerate(key for key in Context.__struct_fields__ if context.get(key)):
            card.y += 6 if number else 14
            card.text(key.upper(), CAPTION, MUTED, Box(card.left, card.y + 2, 50, 0))
            card.paragraph(context[key], BODY._replace(size=13), INK, 52)
        if logs := element["logs"]:
            card.y += 14
            card.box(card.row(18 * len(logs) + 16), WASH, 8)
            for number, entry in enumerate(logs):
                card.text(entry, MONO, MUTED, Box(card.left + 12, card.y + 8 + 18 * number, card.width - 24, 18))
            card.y += 18 * len(logs) + 16
