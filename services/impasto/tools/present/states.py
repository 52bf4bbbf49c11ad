"""A component's state as one reader may see it."""

from impasto.canvas.reading import size_of
from impasto.canvas.values import Record
from impasto.engine.engine import Engine
from impasto.engine.rights import Caller
from impasto.tools.present import submissions
from impasto.tools.present.components import COMPONENTS


async def state_of(engine: Engine, caller: Caller, canvas: str, key: str, element: Record) -> Record:
    """With what was submitted, for anyone but a viewer (rule A9)."""
    state = COMPONENTS[element["kind"]].state(key, element)
    if element.get("hidden"):
        state |= {"closed": True} | ({"submit_enabled": False} if "submit_enabled" in state else {})
    if caller.role == "viewer":
        return state | ({"submit_enabled": False} if "submit_enabled" in state else {})
    found = await submissions.named(engine, caller, canvas, key, element.get("submission", ""))
    if found:
        return state | {key: found.public()[key] for key in ("form_data", "submitted_by")}
    # The log has the last word: a copied canvas has the form's mark, and not its answer.
    return state | {"submitted": False} if state.pop("submitted_by", None) or state.get("submitted") else state


def within(state: Record, budget: int) -> Record:
    """Halve the largest part until it fits. A terminal keeps its latest lines."""
    state, cut = dict(state), set()
    while size_of(state) > budget:
        name = max(state, key=lambda key: size_of(state[key]))
        value = state[name]
        if isinstance(value, dict):
            state[name] = within(value, size_of(value) // 2) if len(value) > 0 and size_of(value) > 200 else {}
            state[name].pop("truncated", None)
        elif isinstance(value, str | list) and value:
            state[name] = value[(len(value) + 1) // 2 :] if name == "lines" else value[: len(value) // 2]
        else:
            break
        cut.add(name)
    return state | {"truncated": sorted(cut)} if cut else state
