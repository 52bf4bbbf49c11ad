"""Adding a diagram as one picture, in a free part of the active board."""

import re
from functools import partial
from itertools import product
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from impasto.canvas.geometry import Box, bounds
from impasto.canvas.paper import MARGINS
from impasto.canvas.refusal import Refusal, blocked
from impasto.canvas.values import Record
from impasto.pacing import compute
from impasto.render.mermaid.source import is_mermaid, read_source
from impasto.tools.call import Call
from impasto.tools.editor.arguments import Write, bad_input
from impasto.tools.editor.desk import Desk
from impasto.tools.editor.writing import begin, finish, new_id
from impasto.tools.figures import draw
from impasto.tools.prose import from_prose
from impasto.tools.registry import tool

_WIDTH, _HEIGHT = 500, 400
_SCALES, _STEPS, _CLEARANCE, _OBSTACLES = (1, 0.8, 0.6, 0.45), 16, 12, 200

Prompt = Annotated[
    str, Meta(min_length=1, max_length=2000, description="Mermaid or, if a model is set up, plain words.")
]
DiagramType = Literal[
    "auto", "mindmap", "flowchart", "sequenceDiagram", "classDiagram", "erDiagram", "pie", "requirementDiagram"
]


class GenerateDiagram(Write, kw_only=True):
    prompt: Prompt
    diagram_type: DiagramType = "auto"


@tool("editor")
async def generate_diagram(call: Call, arguments: GenerateDiagram) -> Record:
    """Draw a diagram in a free part of your active board, and select it. Mermaid is used as it stands."""
    return await _generate(call, await begin(call, arguments), arguments.prompt, arguments.diagram_type)


class GenerateMindMap(Write, kw_only=True):
    topic: Prompt


@tool("editor", deprecated="use generate_diagram")
async def generate_mind_map(call: Call, arguments: GenerateMindMap) -> Record:
    """Deprecated: use generate_diagram with diagramType mindmap."""
    return await _generate(call, await begin(call, arguments), arguments.topic, "mindmap")


async def _generate(call: Call, desk: Desk, prompt: str, wanted: DiagramType) -> Record:
    kind, source = await (_checked(call, "auto", prompt) if is_mermaid(prompt) else _written(call, wanted, prompt))
    frame, key = desk.board_box(desk.view.board), new_id(call)
    # On an endless canvas there is always free space, and the add operation finds it.
    place: Record = {"width": _WIDTH, "height": _HEIGHT}
    if frame:
        place = (await compute(True, _free_place, await desk.within(call, frame), frame)).fields()
    name = re.sub(r"(?=[A-Z])", " ", kind).capitalize()
    operation = {"op": "add", "id": key, "kind": "diagram", "page": desk.page, "name": name, "text": source, **place}
    report = {"elementId": key, "diagramType": kind, "sourceLength": len(source)}
    return await finish(call, [operation], view=replace(desk.view, selection=(key,)), report=report)


async def _checked(call: Call, wanted: DiagramType, text: str) -> tuple[str, str]:
    source = read_source(text)
    if wanted not in ("auto", source.type):
        raise bad_input(f"It is a {source.type}.", f"It must be a {wanted}.")
    await draw(call.services, "diagram", text := "\n".join(source.lines).strip("\n"), "")
    return source.type, text


async def _written(call: Call, wanted: DiagramType, prompt: str) -> tuple[str, str]:
    kinds = "flowchart, mindmap, sequenceDiagram, classDiagram, erDiagram or pie" if wanted == "auto" else wanted
    instructions = f"Write a Mermaid {kinds} of what is asked for. Keep labels short. Answer with the source alone."
    try:
        return await from_prose(call, instructions, prompt, partial(_checked, call, wanted))
    except Refusal as refusal:
        if refusal.code != "NO_MODEL":
            raise
    example = "mindmap\\n  root((Topic))\\n    Idea" if wanted == "mindmap" else "flowchart TD\\n  A --> B"
    reason = "This prompt is not Mermaid, and no model is set up to write Mermaid from it."
    raise blocked("NO_MODEL", reason, f'Pass Mermaid source instead, such as "{example}".')


def _free_place(desk: Desk, frame: Box) -> Box:
    """The largest size that has room, as high up as it can be. On a full board, where it covers least."""
    inner = frame.grown(-min(MARGINS["edge"], min(frame[2:]) / 8))
    boxes = (bounds(desk.shown[key]) for key in desk.by_board[desk.view.board][-_OBSTACLES:])
    obstacles = [box.grown(_CLEARANCE) for box in boxes if not box.encloses(inner)]

    def covered(place: Box) -> float:
        return sum(
            (min(place.right, box.right) - max(place.x, box.x)) * (min(place.bottom, box.bottom) - max(place.y, box.y))
            for box in obstacles
            if box.overlaps(place)
        )

    most = min(1, inner.width / _WIDTH, inner.height / _HEIGHT)
    places: list[Box] = []
    for scale in _SCALES:
        width, height = _WIDTH * most * scale, _HEIGHT * most * scale
        xs = [inner.x + (inner.width - width) * step / _STEPS for step in (_STEPS // 2, *range(_STEPS + 1))]
        ys = [inner.y + (inner.height - height) * step / _STEPS for step in range(_STEPS + 1)]
        places = [Box(x, y, width, height) for y, x in product(ys, xs)]
        if free := next((place for place in places if not any(map(place.overlaps, obstacles))), None):
            return free
    return min(places, key=covered)
