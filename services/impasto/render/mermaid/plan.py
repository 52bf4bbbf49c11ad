"""From Mermaid to the operations that add it to a canvas."""

import math

from impasto.canvas.kinds.diagram import Diagram
from impasto.canvas.values import Record
from impasto.render.figures import draw
from impasto.render.mermaid.flowchart import read_flowchart
from impasto.render.mermaid.graph import Node
from impasto.render.mermaid.mindmap import read_mindmap
from impasto.render.mermaid.source import read_source

_READERS = {"flowchart": read_flowchart, "mindmap": read_mindmap}
_TITLE: Record = {"fill": "none", "stroke": "none", "bold": True, "fontSize": 20}


def plan(text: str) -> tuple[list[Record], Record | None, list[str]]:
    """The operations, the mode and direction to lay them out in if they need it, and warnings."""
    source = read_source(text)
    if source.type not in _READERS:
        _, width, height = draw("diagram", text, "")
        text = "\n".join(source.lines).strip("\n")
        margin = 2 * Diagram().schema.defaults["padding"]
        size = {"width": math.ceil(width) + margin, "height": math.ceil(height) + margin}
        return (
            [{"op": "add", "kind": "diagram", "name": " ".join(source.title.split())[:200], "text": text, **size}],
            None,
            [],
        )
    graph = _READERS[source.type](source)
    if source.title:
        # As the title of an unseen container, it is laid out above the rest and moves with them.
        name = "title" if "title" not in graph.nodes else "diagram title"
        for node in graph.nodes.values():
            node.parent = node.parent or name
        graph.nodes[name] = Node(source.title, 1, dict(_TITLE), is_container=True)
    return graph.operations(), graph.layout, graph.warnings
