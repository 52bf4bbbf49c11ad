"""Adding a Mermaid diagram."""

import re
from collections.abc import Container, Iterable
from itertools import count
from typing import Annotated

from msgspec import Meta

from impasto.canvas.refusal import Refusal
from impasto.canvas.schema import ELEMENTS, PAGES
from impasto.canvas.values import Id, Record
from impasto.tools.call import Call
from impasto.tools.core.showing import Snapshot, with_snapshot
from impasto.tools.figures import DRAWING_SECONDS
from impasto.tools.layout import submit_edit
from impasto.tools.registry import WriteArguments, tool

_ID_LENGTH, _WARNINGS, _ATTEMPTS = 40, 5, 20
_REFERENCES = ("id", "parent", "from", "to")


class AddDiagram(WriteArguments):
    source: Annotated[str, Meta(description="Mermaid. A code fence around it is fine.")]
    page: Id | None = None
    near: Annotated[Id, Meta(description="An element to put it beside.")] | None = None
    snapshot: Snapshot = False


@tool("core")
async def add_diagram(call: Call, arguments: AddDiagram) -> Record:
    """Draw Mermaid: flowchart, mindmap, sequence, class, ER, pie, requirement.

    It warns of layout issues. snapshot adds a picture.
    """
    await call.engine.writer(call.canvas, call.caller)  # Nothing is drawn for a canvas that is out of reach.
    planned, layout, warnings = await call.services.workers.run(
        "impasto.render.mermaid.plan:plan", arguments.source, seconds=DRAWING_SECONDS
    )
    for attempt in count(1):
        scene = await call.scene()
        ids = _free_ids((step["id"] for step in planned if "id" in step), scene.records[ELEMENTS])
        page = {"page": arguments.page} if arguments.page else {}
        near = {"near": arguments.near} if arguments.near else {}
        if arguments.page:
            scene.require(PAGES, arguments.page)
        elif arguments.near:
            page = {"page": scene.require(ELEMENTS, arguments.near)["page"]}
        operations = [step | page | {key: ids[step[key]] for key in _REFERENCES if key in step} for step in planned]
        if layout is None:
            operations[0] |= near
        else:
            operations.append({"op": "layout", "ids": list(ids.values()), **layout, **near})
        try:
            answer = await submit_edit(call, operations, geometry=True)
            break
        except Refusal as refusal:
            # Another call may have taken one of the ids since the scene was read.
            if refusal.code != "DUPLICATE_ID" or attempt == _ATTEMPTS:
                raise
    answer = answer | {"warnings": [*warnings[:_WARNINGS], *answer["warnings"]]}
    return await with_snapshot(call, answer) if arguments.snapshot else answer


def _free_ids(names: Iterable[str], taken: Container[str]) -> dict[str, str]:
    """Mermaid's own names or, if the canvas has any of them, all with the same suffix."""
    stems: dict[str, str] = {}
    used: set[str] = set()
    for name in names:
        stem = re.sub(r"[\s\x00-\x1f]+", "-", name.strip())[:_ID_LENGTH] or "node"
        stems[name] = next(key for n in count(1) if (key := stem if n == 1 else f"{stem}.{n}") not in used)
        used.add(stems[name])
    suffixes = ("" if number == 1 else f"-{number}" for number in count(1))
    suffix = next(suffix for suffix in suffixes if not any(stem + suffix in taken for stem in used))
    return {name: stem + suffix for name, stem in stems.items()}
