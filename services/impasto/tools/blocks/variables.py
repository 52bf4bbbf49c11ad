"""Variables, which make a design a template."""

from typing import Annotated, Any

from msgspec import Meta, Struct, to_builtins

from impasto.canvas.refusal import invalid
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ELEMENTS, VARIABLES
from impasto.canvas.values import Record
from impasto.canvas.variables import MAX_VARIABLES, DateFormat, VariableKind, names_in, usage
from impasto.pacing import compute
from impasto.tools.blocks.writing import submit
from impasto.tools.call import Call
from impasto.tools.lookups import under
from impasto.tools.registry import WriteArguments, tool

_SHOWN_CHARACTERS, _ALL_CHARACTERS = 300, 3_000


class Variable(Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    value: Annotated[Any, Meta(description="A date is YYYY-MM-DD or today.", extra_json_schema={"type": "string"})] = (
        None
    )
    kind: VariableKind | None = None
    label: str | None = None
    format: Annotated[DateFormat, Meta(description="Of a date.")] | None = None


class SetVariables(WriteArguments):
    variables: Annotated[list[Variable], Meta(max_length=MAX_VARIABLES)] = []
    remove: Annotated[list[str], Meta(max_length=MAX_VARIABLES)] = []


def variables_of(scene: Scene) -> list[Record]:
    """As replies show them, with long values cut."""
    live = sorted(scene.live(VARIABLES))
    most = min(_SHOWN_CHARACTERS, _ALL_CHARACTERS // max(1, len(live)))
    return [
        {"name": name, "kind": one["kind"], "value": one["value"][:most] + "…" * (len(one["value"]) > most)}
        | ({"label": one["label"]} if one["label"] else {})
        | ({"format": one["format"]} if one["kind"] == "date" else {})
        for name, one in live
    ]


def _report(scene: Scene) -> Record:
    variables = variables_of(scene)
    elements = (element for _, element in scene.live(ELEMENTS))
    return {"variables": variables, **usage(elements, (variable["name"] for variable in variables))}


@tool("blocks", destructive=True)
async def set_variables(call: Call, arguments: SetVariables) -> Record:
    """Make, fill or remove variables, as one undo step.

    Text, code, window, QR and HTML blocks show a variable's value in place of {{name}}.
    The answer lists the variables that no block uses (unused) and the names that have no variable (missing).
    """
    names = [*arguments.remove, *(variable.name for variable in arguments.variables)]
    if not names:
        raise invalid("INVALID_ARGUMENTS", "There is nothing to set or remove.", "Give variables, remove or both.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise invalid("INVALID_ARGUMENTS", f"{twice[0][:40]!r} is named twice.", "Name each variable once.")
    operations: list[Record] = [{"op": "remove_variable", "name": name} for name in arguments.remove]
    for variable in arguments.variables:
        value = {"value": str(variable.value)} if type(variable.value) in (int, float) else {}
        operations.append({"op": "set_variable", **to_builtins(variable), **value})
    answer = await submit(call, operations)
    if not answer["ok"]:
        return answer
    scene = await under(call, await call.scene(), names_in)
    return answer | await compute(len(scene.records[ELEMENTS]) > 500, _report, scene)
