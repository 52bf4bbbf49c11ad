"""A form's fields, and checking answers to them. The client's answers.ts checks the same, for the person's sake."""

import re
from functools import lru_cache
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

from impasto.canvas.kinds.present.component import Number, Part, Sentence, check_unique, faulty
from impasto.canvas.kinds.present.scales import spelled
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Id, Name, Record, whole

MAX_ANSWERS_BYTES = 12_000
"""So that all of them fit in one reply (rule A6)."""
MAX_MATCHED = 1_000

_PATTERN_BYTES = 2 * 2**20
_MAX_INSTRUCTIONS, _MAX_UNROLLED = 150_000, 6_000
_COUNT = re.compile(r"(\)|\\E)?\{([0-9]+),?([0-9]*)\}")
_EMAIL = re.compile(r"[^\s@]+@[^\s@.]+(\.[^\s@.]+)+")
_PATTERN_HINT = "Patterns have RE2's syntax, which has no lookaround or backreferences, and so cannot run away."


class Option(Part):
    value: Name | Number
    label: Name = ""


class Validation(Part):
    pattern: Annotated[str, Meta(max_length=500, pattern=r"^[^\x00]*$", description="RE2. It must match it all.")] = ""
    min: Annotated[Number, Meta(description="A number's value, or a text's length.")] | None = None
    max: Number | None = None
    custom: Annotated[Name, Meta(description="Shown when one of these fails.")] = ""


class Question(Part):
    name: Id
    type: Literal["text", "textarea", "email", "number", "select", "checkbox"] = "text"
    label: Name = ""
    placeholder: Name = ""
    default: Sentence | Number | bool | None = field(default=None, name="defaultValue")
    required: bool = False
    options: Annotated[list[Option | Name], Meta(max_length=300)] = []
    validation: Validation | None = None

    def choices(self) -> list[Option]:
        return [Option(value=option) if isinstance(option, str) else option for option in self.options]


Questions = Annotated[list[Question], Meta(max_length=50)]


def _unrolled(pattern: str) -> int:
    """No less than its length with each counted repetition written out. RE2 takes the square of that to compile."""
    length, times = len(pattern), 1
    for after_group, least, most in _COUNT.findall(pattern):
        count = max(int(least), int(most or 0), 1)
        length, times = (length, times * count) if after_group else (length + count, times)
    return length * times


@lru_cache(maxsize=64)
def _compiled(pattern: str) -> Any:
    """RE2 takes time in proportion to the text, whatever the pattern. Raises ValueError for one that it refuses."""
    import re2  # type: ignore[import-untyped]

    if _unrolled(pattern) > _MAX_UNROLLED:
        raise ValueError("its counts in braces are too large")
    options = re2.Options()
    options.max_mem, options.log_errors, options.never_capture = _PATTERN_BYTES, False, True
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")[:200]) from None


def check_questions(questions: list[Question]) -> None:
    check_unique((question.name for question in questions), "fields", "name")
    instructions = unrolled = 0
    for index, question in enumerate(questions):
        place, rules = f"fields[{index}]", question.validation or Validation()
        named = f"The field {quoted(question.name)}"
        if question.type == "select" and not question.options:
            raise faulty(f"{place}.options", f"{named} is a select with no options", "Give [{value, label}].")
        check_unique((spelled(option.value) for option in question.choices()), f"{place}.options", "value")
        if rules.min is not None and rules.max is not None and rules.min > rules.max:
            raise faulty(f"{place}.validation", f"{named} has a min above its max", "No answer could pass.")
        try:
            instructions += _compiled(rules.pattern).programsize if rules.pattern else 0
            unrolled += _unrolled(rules.pattern)
            if instructions > _MAX_INSTRUCTIONS or unrolled > 2 * _MAX_UNROLLED:
                raise ValueError("the form's patterns are too large together")
        except ValueError as error:
            cause = f"{named} has a pattern that cannot be used ({error})"
            raise faulty(f"{place}.validation.pattern", cause, _PATTERN_HINT) from None
        if not _is_blank(question.default) and (problem := _wrong_type(question, question.default)):
            raise faulty(f"{place}.defaultValue", f"{named} has a default that does not fit it", problem)


def checked_answers(questions: list[Question], given: Record) -> Record:
    """The answers, with defaults for those left out and without the blank ones."""
    if len(msgspec.json.encode(given)) > MAX_ANSWERS_BYTES:
        raise invalid("TOO_LARGE", f"A form's answers can be at most {MAX_ANSWERS_BYTES:,} bytes.", "Write less.")
    names = [question.name for question in questions]
    errors = [(name[:128], "The form has no such field.") for name in given if name not in names]
    answers = {}
    for question in questions:
        value = whole(given.get(question.name, question.default))
        if _is_blank(value) and question.type == "checkbox":
            value = False
        if problem := _problem(question, value):
            errors.append((question.name, problem))
        elif not _is_blank(value):
            answers[question.name] = value
    if errors:
        reason = " ".join(f"{quoted(name)}: {message}" for name, message in errors[:5])
        listed = [{"field": name, "message": message} for name, message in errors[:50]]
        hint = f"Nothing was submitted. The fields are: {', '.join(names)[:1000]}."
        raise invalid("INVALID_FORM_DATA", reason, hint, validation_errors=listed)
    return answers


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _wrong_type(question: Question, value: Any) -> str | None:
    if question.type == "checkbox":
        return None if isinstance(value, bool) else "Give true or false."
    if question.type == "select":
        is_offered = not isinstance(value, bool) and any(value == option.value for option in question.choices())
        return None if is_offered else "Choose one of the options."
    if question.type == "number":
        return None if type(value) in (int, float) and abs(value) <= 1e15 else "Enter a number."
    return None if isinstance(value, str) and "\0" not in value else "Enter text."


def _problem(question: Question, value: Any) -> str | None:
    if _is_blank(value) or (value is False and question.type == "checkbox"):
        return "This is required." if question.required else None
    if (wrong := _wrong_type(question, value)) or question.type in ("checkbox", "select"):
        return wrong
    rules = question.validation or Validation()
    problem = _broken_rule(rules, value)
    if question.type == "email" and not _EMAIL.fullmatch(value):
        problem = "Enter an email address."
    return problem and (rules.custom or problem)


def _broken_rule(rules: Validation, value: str | float) -> str | None:
    size, unit = (len(value), " characters") if isinstance(value, str) else (value, "")
    if rules.min is not None and size < rules.min:
        return f"Enter at least {whole(rules.min)}{unit}."
    if rules.max is not None and size > rules.max:
        return f"Enter at most {whole(rules.max)}{unit}."
    if not rules.pattern:
        return None
    if len(text := str(value)) > MAX_MATCHED:
        return f"Enter at most {MAX_MATCHED} characters."
    try:
        return None if _compiled(rules.pattern).fullmatch(text) else "This is not in the expected format."
    except ValueError:  # It came through /sync.
        return "The form's pattern cannot be used."
