"""Finding fonts."""

from typing import Annotated

from msgspec import Meta

from impasto.canvas.values import Record
from impasto.render.font_catalogue import FontKind, near_names, search
from impasto.tools.call import Call
from impasto.tools.registry import Arguments, tool


class SearchFonts(Arguments):
    query: Annotated[str, Meta(max_length=200, description="Part of a name, or a script such as cyrillic.")] = ""
    kind: FontKind | None = None
    weights: Annotated[
        list[Annotated[int, Meta(ge=100, le=900)]], Meta(max_length=9, description="It must have all of these.")
    ] = []
    limit: Annotated[int, Meta(ge=1, le=100)] = 30


@tool("blocks")
async def search_fonts(call: Call, arguments: SearchFonts) -> Record:
    """Search Google Fonts by name, kind and weights. Give a family as fontFamily, with one of its weights.

    The server fetches a family when it is first used. Those that are ready need no network.
    """
    found = search(arguments.query, arguments.kind, arguments.weights)
    answer: Record = {"fonts": [family.public() for family in found[: arguments.limit]], "total": len(found)}
    if not found and (wider := search(arguments.query, None, ())):
        first = wider[0]
        answer["hint"] = f"None has that kind and those weights. {first.name} is {first.kind}, with {first.weights}."
    elif not found:
        near = near_names(arguments.query)
        answer["hint"] = f"Did you mean {' or '.join(near)}?" if near else "Try a shorter query, or only a kind."
    return answer
