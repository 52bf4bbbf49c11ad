"""Reading a mindmap: a node a line, each under the nearest line that is indented less."""

import re

from impasto.canvas.values import Record
from impasto.render.mermaid.graph import Edge, Graph, Node
from impasto.render.mermaid.source import Source, plain

_ELLIPSE: Record = {"shape": "ellipse"}
_ROUNDED: Record = {"radius": 14}
_SHAPES: dict[tuple[str, str], Record] = {
    ("((", "))"): {"shape": "circle"},
    ("))", "(("): _ELLIPSE,
    ("{{", "}}"): {"shape": "hexagon"},
    ("(-", "-)"): _ELLIPSE,
    ("(", ")"): _ROUNDED,
    (")", "("): _ELLIPSE,
    ("[", "]"): {"radius": 2},
}
_LINE = re.compile(r'(?:[(\[{)]"[^"]*"|[^\n])+')
_NODE = re.compile(r"([^()\[\]{}]*?)(\(\(|\)\)|\{\{|\(-|[()\[])(.*)", re.DOTALL)
_ROOT: Record = {"fill": "#2f4b9a", "stroke": "#2f4b9a", "color": "#ffffff", "bold": True, "fontSize": 18}
_BRANCHES = (
    ("#dbe7ff", "#4470d6"),
    ("#ffe8cc", "#c96a10"),
    ("#d8f5e0", "#2b8a4b"),
    ("#ffe0e0", "#cf4646"),
    ("#ebe2ff", "#7d55d6"),
    ("#d3f3f7", "#16869a"),
    ("#ffe0f1", "#bf3f88"),
    ("#fff3bf", "#9c7c00"),
)
"""The fill and stroke of each child of the root, and of all below it."""


def read_mindmap(source: Source) -> Graph:
    graph = Graph(source, {"mode": "tree", "direction": "outward"})
    body = re.sub(r"(?i)mindmap", "", source.body, count=1)
    above: list[tuple[int, str]] = []
    branches, line, counted = 0, 1, 0
    for found in _LINE.finditer(body):
        line, counted = line + body.count("\n", counted, found.start()), found.start()
        text = re.sub(r"(:::[\w -]*+|::icon\([^()]*\)|\s%%.*)$", "", found[0].strip()).strip()
        if not text:
            continue
        indent = len(found[0].expandtabs(4)) - len(found[0].expandtabs(4).lstrip())
        while above and above[-1][0] >= indent:
            above.pop()
        if graph.nodes and not above:
            raise source.broken(line, "a mindmap has one root, and this would be a second", "Indent it further.")
        name, node = _node(source, text, line)
        name = name if name and name not in graph.nodes else f"{name} {line}"
        graph.nodes[name] = node
        graph.check_size(line)
        branches += len(above) == 1
        fill, stroke = _BRANCHES[(branches - 1) % len(_BRANCHES)]
        node.fields |= {"fill": fill, "stroke": stroke, "bold": len(above) == 1} if above else _ROOT
        if above:
            graph.edges.append(Edge(above[-1][1], name, "", line, {"endHead": "none", "stroke": stroke}))
        above.append((indent, name))
    if not graph.nodes:
        raise source.broken(source.header + 1, "the mindmap has no nodes", "Put its root on the next line.")
    return graph


def _node(source: Source, text: str, line: int) -> tuple[str, Node]:
    found = _NODE.fullmatch(text)
    as_written = plain(text, markdown=True).lower(), Node(text, line, dict(_ROUNDED), markdown=True)
    # Mermaid would take the words before " (an aside)" for an id, and hide them. Their author meant them to show.
    if found is None or " " in found[1].strip() or (found[1].endswith(" ") and found[2] == "("):
        return as_written
    (opener, closer), fields = next(pair for pair in _SHAPES.items() if pair[0][0] == found[2])
    if not found[3].endswith(closer):
        if closer in found[3] or opener == ")":  # As in "f(x) = 1" and "1) Plan".
            return as_written
        hint = 'Put a label that holds brackets in quotes: id["f(x) [1]"].'
        raise source.broken(line, f"the label that {opener} opens is not closed by {closer}", hint)
    label = found[3].removesuffix(closer)
    return found[1].strip() or plain(label).lower(), Node(label, line, dict(fields), markdown=True)
