"""The registry as people and agents browse it: an entry for each tool, with its governance."""

from collections import Counter
from functools import cache

from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Record
from impasto.engine.rights import LEVELS
from impasto.tools.registry import TOOLS, Tool, WriteArguments
from impasto.tools.schemas import listing, schema_of

_GRADES = ("LOW", "MODERATE", "HIGH", "CRITICAL")
_SHARED = WriteArguments.__struct_encode_fields__


@cache
def entry(name: str) -> Record:
    """What MCP lists, and more. `parameters` leaves out those that every tool takes."""
    tool = TOOLS[name]
    schema = schema_of(tool.arguments)
    required = schema.get("required", ())
    parameters = {
        key: {"type": field.get("type", "any"), "required": key in required}
        | {word: field[word] for word in ("default", "description", "enum") if word in field}
        for key, field in schema["properties"].items()
        if key not in _SHARED or key in required
    }
    return listing(tool) | {
        "category": tool.category,
        "toolsets": tool.toolsets,
        "tags": tool.tags,
        "mode": "write" if tool.writes else "read",
        "complexity": tool.complexity,
        "maturity_required": tool.maturity,
        "deprecated": tool.deprecated,
        "parameters": parameters,
    }


def categories() -> dict[str, int]:
    return dict(sorted(Counter(tool.category for tool in TOOLS.values()).items()))


def chosen(tools: list[Tool], category: str, maturity: str) -> list[Tool]:
    """A level may call what the levels below it may."""
    category, maturity = category.strip().casefold(), maturity.strip().upper()
    if category and category not in categories():
        reason = f"There is no category {quoted(category)}."
        raise invalid("INVALID_ARGUMENTS", reason, f"The categories are: {', '.join(categories())}.")
    ranks = {"": len(LEVELS)} | {str(level): rank for rank, level in enumerate(LEVELS, 1)}
    if maturity not in ranks:
        reason = f"There is no maturity {quoted(maturity)}."
        raise invalid("INVALID_ARGUMENTS", reason, f"The levels are: {', '.join(LEVELS)}.")
    return [tool for tool in tools if category in ("", tool.category) and tool.complexity <= ranks[maturity]]


def matching(tools: list[Tool], query: str) -> list[Tool]:
    """Those with every word in their name, description or tags. The more words in its name, the earlier a tool is."""
    words = query.casefold().split()
    if not words:
        raise invalid("INVALID_ARGUMENTS", "The query is empty.", "Give words to look for, as in ?query=chart.")
    texts = {tool.name: " ".join((tool.name, tool.description, *tool.tags)).casefold() for tool in tools}
    found = [tool for tool in tools if all(word in texts[tool.name] for word in words)]
    return sorted(found, key=lambda tool: -sum(word in tool.name for word in words))


def statistics() -> Record:
    counts = [sum(tool.complexity == complexity for tool in TOOLS.values()) for complexity in (1, 2, 3, 4)]
    return {
        "total_tools": len(TOOLS),
        "categories": categories(),
        "complexity_distribution": dict(zip(_GRADES, counts, strict=True)),
        "maturity_distribution": dict(zip(LEVELS, counts, strict=True)),
    }
