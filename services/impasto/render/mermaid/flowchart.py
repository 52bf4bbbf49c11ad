"""Reading a flowchart. The library that draws Mermaid keeps its parse to itself, and names no lines."""

import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import product

import yaml

from impasto.canvas.refusal import Refusal, quoted
from impasto.canvas.values import Record
from impasto.render.mermaid.flowchart_shapes import BRACKETS, NAMED, PLAIN
from impasto.render.mermaid.graph import MAX_DEPTH, Edge, Graph, Node, styled
from impasto.render.mermaid.source import Source, plain

_DIRECTIONS = {"TB": "down", "TD": "down", "V": "down", "BT": "up", "^": "up", "LR": "right", ">": "right"}
_DIRECTIONS |= {"RL": "left", "<": "left"}
_HEADS = {"": "none", ">": "triangle", "<": "triangle", "o": "dot", "x": "cross"}

_ID = r"(?:[^\s\[\](){}<>|&;:\"@=~,%.-]|[.-](?![-.>])|=(?!=)|:(?!:)|&(?=\w))+"
_NAME = re.compile(_ID)
_GAP = re.compile(r"[\s;]*")
_SPACE = re.compile(r"[^\S\n]*")
_END = re.compile(r"%%[^\n]*|;|\n|\Z")
_REST = re.compile(r'(?:"[^"]*"|#\w+;(?=[^\n]{0,300}\])|[^\n;])*')
_KEYWORD = re.compile(
    r"(subgraph)(?![^\s;\"])|(end)(?![^\s;])|(direction|style|classDef|class|linkStyle|click)[ \t]+(?![-=~&\s])"
)
_OPENER = re.compile("|".join(map(re.escape, BRACKETS)))
_CLASSES = re.compile(r":::([\w,]+(?:-\w+)*)")
_DATA = re.compile(r'@\{((?:"[^"]*"|[^"}])*)\}')
_AND = re.compile(r"&\s*")
_LINK_START = r"\s*(?:(?P<id>[\w-]+)@)?(?P<start>[<ox]?)"
_LINK = re.compile(_LINK_START + r"(?P<line>-{2,}+(?=[>ox])|-{3,}|={2,}+(?=[>ox])|={3,}|-?\.++-|~{3,})(?P<end>[>ox]?)")
_LINK_WITH_TEXT = re.compile(
    _LINK_START + r'(?:--|==|-\.)[ \t]*(?P<text>"[^"]*"|[^"\s][^\n]{0,500}?)[ \t]*+'
    r"(?P<line>-{2,}+(?=[>ox])|-{3,}|={2,}+(?=[>ox])|={3,}|-?\.++-)(?P<end>[>ox]?)"
)
_PIPED = re.compile(r'\|(\s*"[^"]*"\s*|[^|\n]*)\|')
_BLANK = re.compile(r"\s*+(?=\S)")
_TITLED = re.compile(rf"({_ID})\s*\[(.*)\](?::::([\w-]+))?", re.DOTALL)


def read_flowchart(source: Source) -> Graph:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source, self._text, self._at = source, source.body, 0
        self._line_ends = [found.start() for found in re.finditer("\n", source.body)]
        self._graph = Graph(source, {"mode": "layered", "direction": "down"})
        self._open: list[tuple[str, list[str]]] = []
        """The subgraphs that are not yet closed, each with the names used in it."""
        self._classes: dict[str, Record] = {}
        self._members: list[tuple[str, str]] = []
        self._styles: list[tuple[str, Record]] = []
        self._link_default: Record = {}
        self._edge_ids: dict[str, Edge] = {}

    def read(self) -> Graph:
        self._take(re.compile(r"\s*[\w-]+"))
        if word := self._take(re.compile(r"[^\s;]+")):
            self._graph.layout["direction"] = self._direction_named(word[0])
        while self._take(_GAP) and self._at < len(self._text):
            self._statement()
        if self._open:
            raise self._source.broken(self._graph.nodes[self._open[-1][0]].line, "this subgraph has no end")
        if not self._graph.nodes:
            raise self._source.broken(self._source.header + 1, "the flowchart has no nodes", "Add some, as in A --> B.")
        self._apply_styles()
        return self._graph

    @property
    def _line(self) -> int:
        return bisect_left(self._line_ends, self._at) + 1

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Move past the pattern and the spaces after it, if it comes next."""
        if found := pattern.match(self._text, self._at):
            spaces = _SPACE.match(self._text, found.end())
            self._at = spaces.end() if spaces else found.end()
        return found

    def _expected(self, what: str, hint: str = "") -> Refusal:
        rest = self._text[self._at :].partition("\n")[0].strip()
        found = quoted(rest, 24) if rest else "the end of the line"
        return self._source.broken(self._line, f"expected {what}, but found {found}", hint)

    def _statement(self) -> None:
        if keyword := self._take(_KEYWORD):
            readers: dict[str, Callable[[str], object]] = {
                "subgraph": self._subgraph,
                "end": self._end,
                "direction": self._direction,
                "style": self._style,
                "classDef": self._class_definition,
                "class": self._class,
                "linkStyle": self._link_style,
                "click": self._click,
            }
            rest = _REST.match(self._text, self._at)
            assert rest is not None
            readers[keyword[0].strip()](rest[0].partition(" %%")[0].strip())
            self._at = rest.end()
        elif not self._text.startswith("%%", self._at):
            self._chain()
        if not self._take(_END):
            raise self._expected("a link such as --> or the end of the line", 'Write a label in brackets: A["Label"].')

    def _chain(self) -> None:
        sources = self._nodes()
        while link := self._take(_LINK) or self._take(_LINK_WITH_TEXT):
            line, piped = self._line, self._take(_PIPED)
            label = piped[1] if piped else link.groupdict().get("text", "")
            if not self._take(_BLANK):
                raise self._expected("a node after the link")
            targets = self._nodes()
            for source, target in product(sources, targets):
                self._graph.edges.append(edge := Edge(source, target, label, line, _link_fields(link)))
                self._graph.check_size(line)
                if link["id"]:
                    self._edge_ids[link["id"]] = edge
            sources = targets

    def _nodes(self) -> list[str]:
        names = [self._node()]
        while self._take(_AND):
            names.append(self._node())
        return names

    def _node(self) -> str:
        line, found = self._line, self._take(_NAME)
        if found is None:
            raise self._expected("a node")
        name = found[0]
        if name in self._edge_ids and self._take(_DATA):  # Animation and curves, which a canvas has no use for.
            return name
        node = self._graph.nodes.setdefault(name, Node(name, line, dict(PLAIN)))
        self._graph.check_size(line)
        if self._open:
            self._open[-1][1].append(name)
        if opener := self._take(_OPENER):
            label, fields = self._label(opener)
            if not node.is_container:
                node.label, node.fields, node.line = label, dict(fields), line
        while extra := self._take(_CLASSES) or self._take(_DATA):
            if extra.re is _CLASSES:
                self._members += [(name, style) for style in extra[1].split(",")]
            else:
                self._data(node, extra[1], line)
        return name

    def _label(self, opener: re.Match[str]) -> tuple[str, Record]:
        """A longer bracket that is not closed may be a shorter one and text, as in [/path]."""
        for bracket in (bracket for bracket in BRACKETS if opener[0].startswith(bracket)):
            closers, start = "|".join(map(re.escape, BRACKETS[bracket])), opener.start() + len(bracket)
            inner = r"[^\[\]\n]" if bracket[0] in "[>" else r"[^{}\n]" if bracket[0] == "{" else r"[^()\n]"
            # Unquoted text may go on over lines, but not into one with a link: that is a bracket left open.
            text = rf"\s*\"[^\"]*\"\s*|(?!\s*\")(?:{inner}|\n(?![^\n]*(?:--|==|-\.)))*?"
            if found := re.compile(rf"({text})({closers})").match(self._text, start):
                self._at = found.end()
                self._take(_SPACE)
                return found[1], BRACKETS[bracket][found[2]]
        cause = f"the label that {opener[0]} opens is not closed by {' or '.join(BRACKETS[opener[0]])}"
        raise self._source.broken(self._line, cause, 'Put a label that holds brackets in quotes: A["f(x) [1]"].')

    def _data(self, node: Node, text: str, line: int) -> None:
        try:
            data = yaml.load(text if "\n" in text else f"{{{text}}}", yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            data = None
        if not isinstance(data, dict) or not all(isinstance(value, str) for value in data.values()):
            raise self._source.broken(line, "@{...} cannot be read", 'Write it as A@{ shape: cyl, label: "Text" }.')
        node.label = data.get("label", node.label)
        if (shape := data.get("shape")) is not None:
            node.fields = dict(NAMED.get(shape, PLAIN))
            if shape not in NAMED:
                self._graph.warnings.append(f"Line {line}: the shape {quoted(shape)} is drawn as a rectangle.")

    def _subgraph(self, rest: str) -> None:
        if len(self._open) >= MAX_DEPTH:
            raise self._source.broken(self._line, f"subgraphs are nested more than {MAX_DEPTH} deep")
        titled = _TITLED.fullmatch(rest)
        name, label = (titled[1], titled[2]) if titled else (plain(rest), rest)
        if not titled and (not name or (name in self._graph.nodes and not _NAME.fullmatch(name))):
            name = f"subgraph {self._line}"
        if any(name == other for other, _ in self._open):
            raise self._source.broken(self._line, f"the subgraph {quoted(name)} is inside itself")
        if titled and titled[3]:
            self._members.append((name, titled[3]))
        node = self._graph.nodes.setdefault(name, Node(label, self._line))
        node.label, node.line, node.fields, node.is_container = label, self._line, {}, True
        self._graph.check_size(self._line)
        if self._open:
            self._open[-1][1].append(name)
        self._open.append((name, []))

    def _end(self, rest: str) -> None:
        """A node belongs to the first subgraph to close that names it, so the innermost wins."""
        if not self._open or rest:
            hint = 'To call a node end, write End or e["end"].'
            raise self._source.broken(self._line, "this end closes no subgraph", hint)
        name, used = self._open.pop()
        nodes, around = self._graph.nodes, {other for other, _ in self._open}
        holder: str | None = name
        while holder is not None:
            around.add(holder)
            holder = nodes[holder].parent
        for member in used:
            if nodes[member].parent is None and member not in around:
                nodes[member].parent = name

    def _direction_named(self, word: str) -> str:
        if word.upper() not in _DIRECTIONS:
            raise self._source.broken(self._line, f"{quoted(word)} is not a direction", "Use TD, TB, BT, LR or RL.")
        return _DIRECTIONS[word.upper()]

    def _direction(self, rest: str) -> None:
        direction = self._direction_named(rest)
        if not self._open:
            self._graph.layout["direction"] = direction
        elif direction != self._graph.layout["direction"]:
            self._graph.warnings.append(f"Line {self._line}: a subgraph takes the direction of its flowchart.")

    def _names_and(self, rest: str, example: str) -> tuple[list[str], str]:
        found = re.fullmatch(r"([^\s,]+(?:\s*,\s*[^\s,]+)*)\s+(\S.*)", rest, re.DOTALL)
        if found is None:
            raise self._source.broken(self._line, "this statement is not complete", f"Write it as: {example}")
        return [name.strip() for name in found[1].split(",")], found[2]

    def _style(self, rest: str) -> None:
        names, css = self._names_and(rest, "style A fill:#f9f")
        self._styles += [(name, styled(css)) for name in names]

    def _class_definition(self, rest: str) -> None:
        names, css = self._names_and(rest, "classDef warm fill:#f96")
        for name in names:
            self._classes.setdefault(name, {}).update(styled(css))

    def _class(self, rest: str) -> None:
        names, styles = self._names_and(rest, "class A,B warm")
        self._members += product(names, re.split(r"[\s,]+", styles))

    def _link_style(self, rest: str) -> None:
        numbers, css = self._names_and(rest, "linkStyle 0 stroke:#f00")
        edges = self._graph.edges
        for number in numbers:
            if number == "default":
                self._link_default |= styled(css)
            elif re.fullmatch("[0-9]{1,9}", number) and int(number) < len(edges):
                edges[int(number)].fields |= styled(css)
            else:
                cause = f"there is no link {quoted(number)}: the {len(edges)} above this line are numbered from 0"
                raise self._source.broken(self._line, cause)

    def _click(self, rest: str) -> None:
        self._graph.warnings.append(f"Line {self._line}: click is left out. Elements carry no links or callbacks.")

    def _apply_styles(self) -> None:
        graph = self._graph
        for node in graph.nodes.values():
            node.fields |= {} if node.is_container else self._classes.get("default", {})
        for name, fields in [(name, self._classes.get(style, {})) for name, style in self._members] + self._styles:
            if owner := graph.nodes.get(name) or self._edge_ids.get(name):
                owner.fields |= fields
        for edge in graph.edges:
            edge.fields = {name: value for name, value in (self._link_default | edge.fields).items() if name != "fill"}


def _link_fields(link: re.Match[str]) -> Record:
    line = link["line"]
    fields: Record = {"endHead": _HEADS[link["end"]]} | ({"startHead": _HEADS[link["start"]]} if link["start"] else {})
    if "~" in line:
        return fields | {"hidden": True}
    return fields | ({"strokeStyle": "dashed"} if "." in line else {"strokeWidth": 4} if "=" in line else {})
