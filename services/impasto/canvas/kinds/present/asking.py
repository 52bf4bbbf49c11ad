"""What the components that take an answer share.

Viewers get every field of an element, and must not get the answers (rule A9). So those are only in the event that
submitted them, and the element holds what is needed to find it.
"""

from collections.abc import Collection
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from impasto.canvas.kinds.present.component import Component, ComponentFields, faulty
from impasto.canvas.kinds.present.questions import Question
from impasto.canvas.refusal import blocked
from impasto.canvas.values import Name, Record

UNANSWERED = {"submission": "", "submittedBy": None}


class AskingFields(ComponentFields):
    internal = ("submission", "submittedBy")

    submission: Annotated[Name, Meta(description="Names the latest submission, whose values are in the log.")] = ""
    submitted_by: Literal["human", "agent"] | None = None


class Asking(Component):
    kept = tuple(UNANSWERED)
    asks: ClassVar[str]
    """The field that holds what is asked."""

    def questions(self, element: Record) -> list[Question]:
        raise NotImplementedError

    def prepared(self, element: Record, fields: Record) -> Record:
        """`answering` is what was asked when the answers were checked."""
        asked = self.schema.value(element, self.asks)
        is_rewritten = any(name in fields and fields[name] != self.schema.value(element, name) for name in UNANSWERED)
        if is_rewritten and "answering" not in fields and element is not self.blank:
            raise faulty("submission", "Only a submission says that a form is answered", "Use submit_form.")
        if fields.pop("answering", asked) != asked:
            raise blocked("CONFLICT", "The form changed just as it was submitted.", "Read it, and submit it again.")
        return fields

    def interpret(self, before: Record | None, element: Record, written: Collection[str]) -> Record:
        """An answer is none to a new question, or to a copy. An undo brings back question and answer together."""
        is_new = before is None or (before[self.asks] != element[self.asks] and "submission" not in written)
        return dict(UNANSWERED) if is_new else {}

    def stated(self, state: Record, element: Record) -> Record:
        return state | {"submitted": bool(state["submission"]), "submission": None}
