"""A Mermaid source: its front matter, its type and its statements."""

import html
import re
from typing import NamedTuple

import yaml

from impasto.canvas.lookup import did_you_mean
from impasto.canvas.refusal import Refusal, quoted
from impasto.render.sources import broken, lines_of

MAX_MERMAID = 50_000

TYPES = ("flowchart", "graph", "sequenceDiagram", "classDiagram", "erDiagram", "pie", "mindmap", "requirementDiagram")
_TYPES = {name.lower(): name for name in (*TYPES, "stateDiagram")}
_HEADER = re.compile(r"\s*([A-Za-z0-9]+)(-v2|-elk|-beta)?")
_OPENING = re.compile(r"\s*[\w-]+[ \t]*(?:$|[\n;:]|[ \t](?:TB|TD|BT|LR|RL|showData|title)\b)", re.IGNORECASE)
_ASIDE = re.compile(
    r"%%\{(?:[^%]|%(?!%))*+%%|^[ \t]*(?:%%|acc(?:Title|Descr)[ \t]*:)[^\n]*|^[ \t]*accDescr\s*\{[^}]*\}", re.M | re.S
)

MATH = re.compile(r"\$\$(.+?)\$\$", re.DOTALL)
_BREAK = re.compile(r"<br\s*/?>|</(?:p|div|li)>", re.IGNORECASE)
_TAG = re.compile(
    r"</?(?:a|b|big|center|code|div|em|font|h[1-6]|i|img|li|ol|p|s|small|span|strong|sub|sup|u|ul)(?:\s[^<>]*)?/?>",
    re.I,
)
_ICON = re.compile(r"\bfa[bklrs]?:fa-[\w-]+ ?")
_EMPHASIS = re.compile(r"(\*\*|\*|(?<!\w)__?)(?=\S)(.{1,300}?)(?<=\S)\1", re.DOTALL)


class Source(NamedTuple):
    lines: list[str]
    """As the author numbers them."""
    type: str
    title: str
    header: int
    """The index of the line that names the type."""
    body: str
    """All the lines, with front matter, directives and comments blanked."""

    def broken(self, line: int, cause: str, hint: str = "") -> Refusal:
        return broken("Mermaid", self.lines, line, cause, hint)


def is_mermaid(text: str) -> bool:
    """Whether it starts as Mermaid does. "pie chart of sales" does not, though its first word is a type."""
    try:
        return _OPENING.match(read_source(text).body) is not None
    except Refusal:
        return "```mermaid" in text or text.lstrip().startswith(("---", "%%"))


def read_source(text: str) -> Source:
    lines = lines_of(text, "Mermaid", MAX_MERMAID)
    title, start = _front_matter(lines)
    body = _ASIDE.sub(lambda aside: "\n" * aside[0].count("\n"), "\n" * start + "\n".join(lines[start:]))
    hint = f"Start with one of: {', '.join(TYPES)}."
    if not body.strip():
        raise broken("Mermaid", lines, 1, "there is no diagram", hint)
    header, found = body[: len(body) - len(body.lstrip())].count("\n"), _HEADER.match(body)
    word = found[1] if found else body.split()[0]
    if word.lower() not in _TYPES:
        cause = f"{quoted(word)} is not a type of diagram that can be drawn"
        raise broken("Mermaid", lines, header + 1, cause, did_you_mean(word, TYPES) + hint)
    name = _TYPES[word.lower()]
    lines[header] = lines[header].replace(word, name, 1)
    return Source(lines, "flowchart" if name == "graph" else name, title, header, body)


def _front_matter(lines: list[str]) -> tuple[str, int]:
    """Its title, and the index of the line after it."""
    first = next((number for number, line in enumerate(lines) if line.strip()), 0)
    if lines[first].strip() != "---":
        return "", 0
    last = next((number for number in range(first + 1, len(lines)) if lines[number].strip() == "---"), None)
    if last is None:
        raise broken("Mermaid", lines, first + 1, "the front matter is never closed by ---")
    try:
        matter = yaml.load("\n".join(lines[first + 1 : last]), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"the front matter is not YAML: {getattr(error, 'problem', 'it cannot be read')}"
        raise broken("Mermaid", lines, first + 2 + (mark.line if mark else 0), cause) from None
    title = matter.get("title") if isinstance(matter, dict) else None
    return title if isinstance(title, str) else "", last + 1


def plain(label: str, *, markdown: bool = False) -> str:
    """A label as the text that it shows. Markup is dropped, and is never carried into a page."""
    label = label.strip()
    if len(label) > 1 and label[0] == label[-1] == '"':
        label = label[1:-1].strip()
    if len(label) > 1 and label[0] == label[-1] == "`":
        label, markdown = label[1:-1], True
    for _ in range(2 * markdown):
        label = _EMPHASIS.sub(r"\2", label)
    label = _ICON.sub("", _TAG.sub("", _BREAK.sub("\n", label).replace("\\n", "\n")))
    label = re.sub(r"(?<!&)#(\w+);", _entity, label)
    label = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), label)
    return "\n".join(line.strip() for line in label.strip().split("\n"))


def _entity(code: re.Match[str]) -> str:
    """Mermaid writes &amp; as #amp; and &#35; as #35;."""
    entity = f"&#{code[1]};" if code[1].isdigit() else f"&{code[1]};"
    return entity if html.unescape(entity) != entity else code[0]
