"""The steps of a workflow as a small graph, over a list of tasks. Its name is its title."""

from collections.abc import Collection
from typing import Annotated, Literal

from msgspec import Meta, field

from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import INK
from impasto.canvas.kinds.present import flow
from impasto.canvas.kinds.present.card import BLUE, BODY, GREEN, MUTED, RED, SMALL, Card
from impasto.canvas.kinds.present.component import CanvasType, Component, ComponentFields, Part, check_unique, faulty
from impasto.canvas.refusal import quoted
from impasto.canvas.values import Id, Name, Record

StepStatus = Literal["pending", "running", "waiting", "completed", "failed", "skipped"]


class Task(Part):
    title: Name
    status: StepStatus = "pending"
    id: Name = ""
    assignee: Name = ""


class Node(Part):
    id: Id
    label: Name = ""
    status: StepStatus = "pending"


class Link(Part):
    source: Id = field(name="from")
    to: Id
    label: Name = ""


Tasks = Annotated[list[Task], Meta(max_length=100)]
Nodes = Annotated[list[Node], Meta(max_length=50)]
Links = Annotated[list[Link], Meta(max_length=100)]


class WorkflowFields(ComponentFields):
    canvas_type: CanvasType = "orchestration"
    tasks: Tasks = []
    nodes: Nodes = []
    connections: Links = []


class Workflow(Component):
    name = "workflow"
    component = "workflow_canvas"
    fields = WorkflowFields
    shown = ("tasks", "nodes")

    def check(self, element: Record, written: Collection[str]) -> None:
        ids = [node["id"] for node in element.get("nodes", ())]
        check_unique(ids, "nodes", "id")
        for index, link in enumerate(element.get("connections", ())):
            for end in ("from", "to"):
                if link[end] not in ids:
                    cause = f"There is no node {quoted(link[end])}"
                    raise faulty(f"connections[{index}].{end}", cause, "Use the id of one of nodes.")

    def wording(self, element: Record) -> str:
        nodes = (node.get("label") or node["id"] for node in element.get("nodes", ()))
        return "\n".join([*nodes, *(task["title"] for task in element.get("tasks", ()))])

    def paint(self, card: Card, element: Record) -> None:
        tasks, nodes = self.parts(element, "tasks"), self.parts(element, "nodes")
        statuses = [step.status for step in tasks or nodes]
        done = sum(status in ("completed", "skipped") for status in statuses)
        tone = RED if "failed" in statuses else GREEN if done == len(statuses) else BLUE
        card.heading(element["name"] or "Workflow", f"{done} of {len(statuses)} done" if statuses else "", tone)
        if not statuses:
            card.paragraph("No steps yet", BODY, MUTED)
        if nodes:
            links = [(link.source, link.to, link.label) for link in self.parts(element, "connections")]
            flow.paint(card, {node.id: (node.label or node.id, node.status) for node in nodes}, links)
            card.y += 16 * bool(tasks)
        for index, task in enumerate(tasks):
            if index or nodes:
                card.line(f"M{card.left} {card.y}H{card.right}")
            assignee = card.text(task.assignee, SMALL, MUTED, card.row(36, card.width * 0.7), "right").width
            card.status_icon(card.left + 8, card.y + 18, task.status)
            room = Box(card.left + 26, card.y + 9, card.width - 38 - assignee, 0)
            card.y += card.text(task.title, BODY, MUTED if task.status == "skipped" else INK, room, lines=3).height + 18
        card.y -= 9 * bool(tasks)
