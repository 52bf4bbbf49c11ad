"""What a block offers for editing: annotated custom properties in its CSS, and `// @var` lines in its script."""

import json
import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from impasto.canvas.lookup import near_matches
from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Record, whole
from impasto.canvas.variables import PLACEHOLDER, VAR_LINE

CSS_TYPES = ("color", "number", "shadow", "boolean", "icon", "string")
JS_TYPES = ("string", "number", "boolean", "color", "gradient", "url", "object", "array", "image", "file")
MAX_CONTROLS = 200

_CSS_VALUE = r"""(?:"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|\([^()]*+\)|[^;{}"'])*+"""
_ANNOTATED = re.compile(rf"/\*\s*+@type\s*+:\s*+(\w++)([^*]{{0,200}}+)\*/\s*+(--[\w-]++)\s*+:\s*+({_CSS_VALUE})")
_VAR = re.compile(r"\s*+//\s*+@var\s++([A-Za-z_$][\w$]*+)\s*+:\s*+(\w++)\s*+(?:=(.*))?", re.ASCII | re.DOTALL)
_ACTION = re.compile(r"^[ \t]*+//[ \t]*+@action[ \t]*+:(.*)", re.MULTILINE)
_NUMBER = re.compile(r"([-+]?(?:\d++\.?\d*+|\.\d++))([a-z%]*+)")
_EMPTY: Record = {"number": 0, "boolean": False, "object": {}, "array": []}
_DEEPEST = 32


class Control(NamedTuple):
    name: str
    """A custom property's has its two dashes."""
    type: str
    value: Any
    span: tuple[int, int]
    """Of its value in the CSS, or of its line in the script."""
    options: Record
    problem: str = ""

    @property
    def part(self) -> str:
        return "css" if self.name.startswith("--") else "js"

    def public(self) -> Record:
        return {"name": self.name, "type": self.type, "value": self.value, **self.options}


def controls_of(css: str, js: str) -> list[Control]:
    return [*islice(_css_controls(css), MAX_CONTROLS), *islice(_js_controls(js), MAX_CONTROLS)]


def without_content(js: str) -> str:
    return VAR_LINE.sub("", js)


def actions_of(js: str) -> tuple[str, list[tuple[str, str]]]:
    """The code before the first action, and each action's label and code."""
    setup, *rest = _ACTION.split(js)
    return setup, [(label.strip()[:80], code) for label, code in zip(rest[::2], rest[1::2], strict=True)]


def _css_controls(css: str) -> Iterator[Control]:
    for found in _ANNOTATED.finditer(css):
        kind, name, text = found[1].lower(), found[3], found[4].rstrip()
        selector = css[max(0, (opening := css.rfind("{", 0, found.start())) - 80) : max(0, opening)].rpartition("}")[2]
        options: Record = {}
        value: Any = text
        problem = ""
        if kind not in CSS_TYPES:
            problem = f"{name} has @type:{kind[:20]}. The types are {', '.join(CSS_TYPES)}."
        elif ":root" not in selector and ":host" not in selector:
            problem = f"{name} is annotated outside :root."
        elif kind == "boolean":
            value = text.lower() in ("true", "1")
        elif kind == "number" and (number := _NUMBER.fullmatch(text[:40])):
            given = dict(re.findall(r"(min|max|step|unit)\s*:\s*([^\s,]+)", found[2]))
            options = {key: _number(given[key]) for key in ("min", "max", "step") if key in given}
            options = {key: limit for key, limit in options.items() if limit is not None}
            value, options["unit"] = _number(number[1]), number[2] or given.get("unit", "")
        elif kind == "icon":
            value = text.strip("\"'")
        yield Control(name, kind, value, (found.start(4), found.start(4) + len(text)), options, problem)


def _js_controls(js: str) -> Iterator[Control]:
    for line in VAR_LINE.finditer(js):
        span = line.start(), line.start() + len(line[0].rstrip("\r"))
        if not (found := _VAR.fullmatch(line[0])):
            problem = f"{quoted(line[0].strip())} is not of the form // @var name:type = value."
            yield Control("", "", None, span, {}, problem)
            continue
        name, kind, text = found[1], found[2].lower(), (found[3] or "").strip().removesuffix(";")
        try:
            yield Control(name, kind, _js_value(kind, text), span, {})
        except ValueError as error:
            yield Control(name, kind, _EMPTY.get(kind, ""), span, {}, f"// @var {name} {error}.")


def _js_value(kind: str, text: str) -> Any:
    if kind not in JS_TYPES:
        raise ValueError(f"has the type {kind[:20]}. The types are {', '.join(JS_TYPES)}")
    if not text:
        return _EMPTY.get(kind, "")
    if kind in ("object", "array"):
        try:
            value = json.loads(text, parse_constant=int, parse_float=lambda digits: _number(digits) or 0)
        except (ValueError, RecursionError):
            raise ValueError("is not JSON on one line. Use double quotes, around keys too") from None
        return _checked(kind, value)
    inner = text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" else text
    if kind in ("number", "boolean") and not PLACEHOLDER.fullmatch(inner):
        return _checked(kind, {"true": True, "false": False}.get(inner.lower(), _number(inner)))
    escaped = re.sub(r'\\.|"', lambda sign: {'"': '\\"', "\\'": "'"}.get(sign[0], sign[0]), inner)
    try:
        return _checked("string", json.loads(f'"{escaped}"', strict=False))
    except ValueError:
        return inner


def _checked(kind: str, value: Any) -> Any:
    if kind in ("number", "boolean") and isinstance(value, str) and PLACEHOLDER.fullmatch(value):
        return value
    if kind == "array" and not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        raise ValueError('must be a list of strings, such as ["Mon: 4", "Tue: 7"]')
    wanted: Any = {"number": (int, float), "boolean": (bool,), "object": (dict,), "array": (list,)}.get(kind, (str,))
    if type(value) not in wanted:
        words = {"number": "a number", "boolean": "true or false", "object": "a JSON object"}
        raise ValueError(f"must be {words.get(kind, 'a string')}")
    level = [value]
    for _ in range(_DEEPEST):
        inner = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        level = [part for parts in inner for part in parts]
    if level:
        raise ValueError(f"is nested more than {_DEEPEST} deep")
    if re.search("[\ud800-\udfff]", json.dumps(value, ensure_ascii=False)):
        raise ValueError("holds half of a surrogate pair")
    return value


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return (whole(number) if abs(number) < 2**53 else number) if math.isfinite(number) else None


def with_controls(css: str, js: str, values: Record) -> tuple[dict[str, str], list[Record]]:
    """The parts that change when controls take new values, and the values that had to be clamped."""
    sources, controls, clamped = {"css": css, "js": js}, controls_of(css, js), []
    names = [control.name for control in controls if control.name]
    if unknown := [name for name in values if name not in names]:
        near = near_matches(unknown[0], names)
        hint = f"Did you mean {near[0]}?" if near else f"It has: {', '.join(names[:40]) or 'none'}."
        raise invalid("UNKNOWN_PROPERTY", f"This block has no variable {quoted(unknown[0])}.", hint)
    changed = [control for control in reversed(controls) if control.name in values]
    for control in changed:
        value = given = whole(values[control.name])
        if type(value) in (int, float):
            value = min(max(value, control.options.get("min", -math.inf)), control.options.get("max", math.inf))
            clamped += [{"property": control.name, "given": given, "used": value}] * (value != given)
        source, (start, end) = sources[control.part], control.span
        sources[control.part] = source[:start] + _written(control, value) + source[end:]
    return {control.part: sources[control.part] for control in changed}, clamped


def _written(control: Control, value: Any) -> str:
    is_formula = control.part == "css" and control.type == "number" and isinstance(control.value, str)
    try:
        _checked("string" if is_formula and isinstance(value, str) else control.type, value)
    except ValueError as error:
        raise _unfit(control, str(error)) from None
    if control.part == "js":
        line = json.dumps(value, ensure_ascii=False).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
        return f"// @var {control.name}:{control.type} = {line}"
    if not isinstance(value, str):
        return json.dumps(value) + str(control.options.get("unit", ""))
    if not (value.strip() and re.fullmatch(_CSS_VALUE, value)) or "/*" in value or value.count("(") != value.count(")"):
        raise _unfit(control, "must be one CSS value")
    return value


def _unfit(control: Control, cause: str) -> Refusal:
    return invalid("INVALID_PROPERTY", f"{control.name} {cause}.", "get_html_block gives each variable's type.")
