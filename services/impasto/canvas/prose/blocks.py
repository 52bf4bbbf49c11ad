"""Markdown's headings, lists, quotes, code and tables. HTML is not parsed, so it shows as the text that it is."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import INK
from impasto.canvas.kinds.present.card import ACCENT, BODY, MONO, MUTED, RULE, WASH, Card, boxed
from impasto.canvas.kinds.table import shared_widths
from impasto.canvas.prose import inline
from impasto.canvas.prose.inline import Span, Style

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_WITHOUT_TABLES = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
_RULE, _DASHES, _FEW_CELLS = re.compile(r"[-|: \t]{3,}"), re.compile("-+"), 2_000
_HEADINGS = {"h1": 22, "h2": 18, "h3": 15}
_GAP, _CELL_X, _CELL_Y, _NARROWEST = 10, 10, 6, 80
_TASKS = {"[ ] ": False, "[x] ": True, "[X] ": True}


def paint(card: Card, source: str) -> None:
    # A short row is filled up with empty cells, so a little source could make a great many.
    columns = max((len(_DASHES.findall(rule)) for rule in _RULE.findall(source) if "|" in rule), default=0)
    parser = _PARSER if columns * len(source.splitlines()) <= max(_FEW_CELLS, len(source)) else _WITHOUT_TABLES
    tokens = parser.parse(source.removeprefix("\ufeff"))
    inlines = {id(token): token.children or [] for token in tokens if token.type == "inline"}
    for token in tokens:
        token.children = None  # The tree is built by recursion, and emphasis can be nested at any depth.
    tree = SyntaxTreeNode(tokens)
    for token in tokens:
        token.children = inlines.get(id(token))
    _blocks(card, tree.children, Style(BODY, INK), _GAP)


def _blocks(card: Card, nodes: Sequence[SyntaxTreeNode], style: Style, gap: float) -> None:
    for index, node in enumerate(nodes):
        card.y += gap * bool(index)
        if node.type == "heading":
            card.y += 6 * bool(index)
            font = style.font._replace(size=_HEADINGS.get(node.tag, BODY.size), bold=True)
            card.y += inline.paint(card, _spans(node, style._replace(font=font)), card.row(), font.size) - 3
        elif node.type == "paragraph":
            card.y += inline.paint(card, _spans(node, style), card.row(), style.font.size)
        elif node.type in ("bullet_list", "ordered_list"):
            _list(card, node, style)
        elif node.type == "blockquote":
            top = card.y
            _indented(card, node.children, style._replace(color=MUTED), 16, _GAP)
            card.box(Box(card.left, top, 3, card.y - top), "#c9ced8", 1.5)
        elif node.type == "table":
            _table(card, [row for section in node.children for row in section.children], style)
        elif node.type == "hr":
            card.line(f"M{card.left} {card.y + 4}H{card.right}")
            card.y += 8
        else:
            _code(card, node.content)


def _spans(node: SyntaxTreeNode, style: Style) -> list[Span]:
    token = node.children[0].token if node.children else None
    return inline.spans_of(token.children or [], style) if token else []


def _indented(card: Card, nodes: Sequence[SyntaxTreeNode], style: Style, indent: float, gap: float) -> None:
    left, top = card.left, card.y
    card.left = max(left, min(left + indent, card.right - _NARROWEST))
    _blocks(card, nodes, style, gap)
    card.left, card.y = left, max(card.y, top + 21)


def _list(card: Card, node: SyntaxTreeNode, style: Style) -> None:
    first = int(node.attrs.get("start", 1))
    is_numbered = node.type == "ordered_list"
    indent = max(22, card.measure(f"{first + len(node.children) - 1}.", BODY) + 10) if is_numbered else 22
    for number, item in enumerate(node.children, first):
        card.y += 3 * (number > first)
        middle = card.y + 10.5
        if (is_done := _take_task_mark(item)) is not None:
            card.box(
                Box(card.left + 1, middle - 7, 14, 14),
                ACCENT if is_done else "#ffffff",
                4,
                ACCENT if is_done else MUTED,
            )
            if is_done:
                card.tick(card.left + 8, middle)
        elif is_numbered:
            card.text(f"{number}.", BODY, MUTED, Box(card.left, card.y, indent - 6, 21), "right")
        else:
            card.dot(card.left + 9, middle, 2.25, MUTED)
        _indented(card, item.children, style, indent, 3)


def _take_task_mark(item: SyntaxTreeNode) -> bool | None:
    """Whether an item such as `[x] done` is ticked. None for an ordinary one."""
    paragraph = item.children[0] if item.children and item.children[0].type == "paragraph" else None
    line = paragraph.children[0].token if paragraph else None
    if line is None or not line.children or line.children[0].type != "text":
        return None
    words = line.children[0]
    if (is_done := _TASKS.get(words.content[:4])) is not None:
        words.content = words.content[4:]
    return is_done


def _code(card: Card, code: str) -> None:
    under, room = len(card.marks), Box(card.left + 12, card.y + 10, card.width - 24, 0)
    font = MONO._replace(line_height=1.5)
    height = card.text(code.removesuffix("\n").expandtabs(4), font, INK, room, lines=None).height + 20
    card.marks.insert(under, boxed(card.row(height), WASH, 8))
    card.y += height


def _table(card: Card, rows: Sequence[SyntaxTreeNode], style: Style) -> None:
    plain = style._replace(font=style.font._replace(size=13))
    heading = plain._replace(font=plain.font._replace(bold=True))
    cells = [[_spans(cell, plain if number else heading) for cell in row.children] for number, row in enumerate(rows)]
    aligns = [str(cell.attrs.get("style", "left")).rpartition(":")[2] for cell in rows[0].children]
    wanted = [
        max(inline.width_of(card, spans) for spans in column) + 2 * _CELL_X + 1 for column in zip(*cells, strict=True)
    ]
    widths = shared_widths(card.width, wanted)
    for number, row in enumerate(cells):
        under, x, height = len(card.marks), card.left, 20.0
        for spans, width, align in zip(row, widths, aligns, strict=True):
            margin = min(_CELL_X, width / 8)
            room = Box(x + margin, card.y + _CELL_Y, width - 2 * margin, 0)
            height, x = max(height, inline.paint(card, spans, room, 13, align) if spans else 0), x + width
        height += 2 * _CELL_Y
        if not number:
            card.marks.insert(under, boxed(card.row(height), WASH, 4))
        card.y += height
        card.line(f"M{card.left} {card.y}H{card.right}", RULE)
