"""A tool is one function with a msgspec argument type. Every listing and schema is generated from that."""

import inspect
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar

import msgspec
from msgspec import Meta, Struct

from impasto.canvas.lookup import near_matches
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Id, Name, Record
from impasto.engine.rights import DRAWING, LEVELS, Caller, Complexity, Maturity

if TYPE_CHECKING:
    from impasto.tools.call import Call

DEFAULT_TOOLSET = "core"

Revision = Annotated[int, Meta(ge=0, le=2**53)]


class Arguments(Struct, kw_only=True, rename="camel", forbid_unknown_fields=True, omit_defaults=True):
    refusal_code: ClassVar[str] = "INVALID_ARGUMENTS"
    """For arguments that do not fit these types."""

    canvas_id: Id | None = None
    agent_id: Annotated[Id, Meta(description="Tells apart agents that share a token.")] | None = None


class WriteArguments(Arguments, kw_only=True):
    turn_id: Annotated[Id, Meta(description="Joins a turn that an earlier write of yours returned.")] | None = None
    turn_label: Annotated[Name, Meta(description="Names the turn for people.")] | None = None
    request_id: Annotated[Id, Meta(description="Makes a retry safe: a repeat gets the first answer.")] | None = None
    expected_revision: (
        Annotated[Revision, Meta(description="Refuses to overwrite what others changed since.")] | None
    ) = None


@dataclass(frozen=True)
class Tool:
    name: str
    toolsets: tuple[str, ...]
    description: str
    arguments: type[Arguments]
    decoder: msgspec.json.Decoder[Any]
    run: Callable[["Call", Any], Awaitable[Record]]
    writes: bool
    destructive: bool
    delegates: bool
    """It only calls another tool, and that one's rights apply."""
    complexity: Complexity
    category: str
    tags: tuple[str, ...]
    deprecated: bool | str
    """True, or what to use in its place."""

    @property
    def maturity(self) -> Maturity:
        """The lowest that may call it."""
        return LEVELS[self.complexity - 1]

    def check_allows(self, caller: Caller) -> None:
        if (self.writes and not self.delegates) or self.complexity >= DRAWING:
            caller.check_writer()
        caller.check_maturity(self.complexity, self.name)

    @property
    def summary(self) -> str:
        return self.description.split("\n")[0]

    @cached_property
    def usage(self) -> str:
        return f"{self.name} takes: {', '.join(self.arguments.__struct_encode_fields__)}."


TOOLS: dict[str, Tool] = {}
_TOOLSETS: set[str] = set()

_Function = TypeVar("_Function", bound=Callable[..., Awaitable[Record]])


def tool(
    *toolsets: str,
    destructive: bool = False,
    delegates: bool = False,
    complexity: Complexity | None = None,
    category: str | None = None,
    tags: Iterable[str] = (),
    deprecated: bool | str = False,
) -> Callable[[_Function], _Function]:
    """Register `async def name(call, arguments)`. Its docstring is its description.

    The complexity is 1 for a read and 3 for a write, unless given. A tool that removes things from a canvas needs no
    4: rule A7 asks for that level, or for approval, by what the call would remove. The category is its first toolset.
    """

    def register(function: _Function) -> _Function:
        name, arguments = function.__name__, function.__annotations__["arguments"]
        assert name not in TOOLS, "Names are global. List all of a tool's toolsets in one place."
        description, decoder = inspect.getdoc(function) or "", msgspec.json.Decoder(arguments)
        writes = issubclass(arguments, WriteArguments)
        _TOOLSETS.update(toolsets)
        TOOLS[name] = Tool(
            name,
            toolsets,
            description,
            arguments,
            decoder,
            function,
            writes,
            destructive,
            delegates,
            complexity=complexity or (DRAWING if writes and not delegates else 1),
            category=category or toolsets[0],
            tags=tuple(tags),
            deprecated=deprecated,
        )
        return function

    return register


def tool_named(name: str) -> Tool:
    if name not in TOOLS:
        near = near_matches(name, list(TOOLS))
        hint = f"Did you mean {', '.join(near)}?" if near else "list_tools gives the names."
        raise invalid("UNKNOWN_TOOL", f"There is no tool {quoted(name)}.", hint)
    return TOOLS[name]


def toolsets_named(toolsets: Iterable[str]) -> set[str]:
    wanted = {name.strip() for name in toolsets} - {""} or {DEFAULT_TOOLSET}
    if unknown := wanted - _TOOLSETS:
        raise invalid(
            "UNKNOWN_TOOLSET",
            f"There is no toolset {quoted(min(unknown))}.",
            f"The toolsets are: {', '.join(sorted(_TOOLSETS))}.",
        )
    return wanted


def tools_in(toolsets: Iterable[str]) -> list[Tool]:
    wanted = toolsets_named(toolsets)
    return [tool for tool in TOOLS.values() if wanted.intersection(tool.toolsets)]
