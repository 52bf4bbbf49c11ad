"""A form. Its name is its title. No picture of it, and none of its fields, holds what was submitted."""

from collections.abc import Collection

from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import INK
from impasto.canvas.kinds.present.asking import Asking, AskingFields
from impasto.canvas.kinds.present.card import ACCENT, BODY, GREEN, MUTED, SMALL, STRONG, WASH, Card, Spot
from impasto.canvas.kinds.present.component import Part, converted, faulty
from impasto.canvas.kinds.present.questions import Question, Questions, check_questions
from impasto.canvas.kinds.present.scales import spelled
from impasto.canvas.values import Name, Record

_EDGE, _HINT = "#c3c8d3", "#737b8c"
_LABEL = STRONG._replace(size=13)
_INPUT, _AREA, _ERROR = 36, 84, 22
"""Heights. The room for an error is always kept, so that the form does not jump while it is filled in."""


class FormSchema(Part):
    fields: Questions


class FormFields(AskingFields):
    fields: Questions = []
    submit_label: Name = "Submit"


class Form(Asking):
    name = component = "form"
    fields = FormFields
    shown = ("fields",)
    asks = "fields"
    aliases = {"form_schema": "formSchema"}
    kept = (*Asking.kept, "fields")

    def prepared(self, element: Record, fields: Record) -> Record:
        if "formSchema" in fields:
            converted(fields["formSchema"], FormSchema, "form_schema")
            fields["fields"] = fields.pop("formSchema")["fields"]
        return super().prepared(element, fields)

    def check(self, element: Record, written: Collection[str]) -> None:
        if "fields" in written:
            if not element["fields"]:
                raise faulty("fields", "A form needs a field", "Give at least one {name, type, label}.")
            check_questions(self.questions(element))

    def questions(self, element: Record) -> list[Question]:
        return list(self.parts(element, "fields"))

    def wording(self, element: Record) -> str:
        return "\n".join(field.get("label") or field["name"] for field in element.get("fields", ()))

    def stated(self, state: Record, element: Record) -> Record:
        blank: Record = {"fields": None, "form_data": {}, "validation_errors": [], "submit_enabled": True}
        return super().stated(state, element) | {"form_schema": _schema(element)} | blank

    def given(self, element: Record, names: Collection[str] | None = None) -> Record:
        schema = {"form_schema": _schema(element)} if names is None or "fields" in names else {}
        return super().given(element, names) | schema

    def paint(self, card: Card, element: Record) -> None:
        is_submitted = bool(element["submission"])
        card.heading(element["name"] or "Form", "Submitted" * is_submitted, GREEN)
        for question in self.questions(element):
            label = (question.label or question.name) + " *" * question.required
            (_checkbox if question.type == "checkbox" else _input)(card, question, label, is_submitted=is_submitted)
            card.spots.append(Spot("error", question.name, card.row(_ERROR)))
            card.y += _ERROR
        label = element["submitLabel"] or "Submit"
        button = card.row(_INPUT)._replace(width=min(card.measure(label, STRONG) + 40, card.width / 2))
        card.box(button, ACCENT, 8)
        card.text(label, STRONG, "#ffffff", button.grown(-6), "center")
        note = card.row(_INPUT, button.width + 14)
        card.spots += [Spot("submit", label, button), Spot("receipt", "", note)]
        if is_submitted:
            by = "an agent" if element["submittedBy"] == "agent" else "a person"
            card.text(f"Submitted by {by}", SMALL, MUTED, note)
        card.y += _INPUT


def _schema(element: Record) -> Record:
    filled = (
        {"type": "text", "label": field["name"], "required": False} | field for field in element.get("fields", ())
    )
    return {"fields": list(filled)}


def _checkbox(card: Card, question: Question, label: str, *, is_submitted: bool) -> None:
    box, is_ticked = Box(card.left, card.y, 18, 18), question.default is True and not is_submitted
    card.box(box, ACCENT if is_ticked else WASH if is_submitted else "#ffffff", 4, ACCENT if is_ticked else _EDGE)
    if is_ticked:
        card.tick(*box.centre)
    words = card.text(label, BODY, INK, card.row(0, 28), lines=None)
    card.spots += [
        Spot("input", question.name, box),
        Spot("label", question.name, Box(box.right, box.y, words.width + 10, words.height)),
    ]
    card.y += max(words.height, 18)


def _input(card: Card, question: Question, label: str, *, is_submitted: bool) -> None:
    words = card.text(label, _LABEL, INK, card.row(), lines=None)
    card.spots.append(Spot("label", question.name, Box(card.left, card.y, words.width, words.height)))
    card.y += words.height + 6
    box = card.row(_AREA if question.type == "textarea" else _INPUT)
    card.box(box.grown(-0.5), WASH if is_submitted else "#ffffff", 8, _EDGE)
    card.spots.append(Spot("input", question.name, box))
    labels = {option.value: option.label for option in question.choices()}
    default = "" if question.default is None else labels.get(question.default) or spelled(question.default)
    hint = question.placeholder or "Choose…" * (question.type == "select")
    # Once it is submitted, a default would pass for the answer.
    shown, color = ("••••••", _HINT) if is_submitted else (default, INK) if default else (hint, _HINT)
    card.text(shown, BODY, color, Box(box.x + 11, box.y, box.width - 44, _INPUT))
    if question.type == "select":
        card.line(f"M{box.right - 22} {box.y + 16}l4 4l4 -4", MUTED, 1.5)
    card.y += box.height
