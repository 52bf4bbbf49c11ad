"""Submitting a form, waiting for that, and reading the state of components."""

import asyncio
from contextlib import nullcontext
from typing import Annotated, Any

from msgspec import Meta, field

from impasto.canvas.kinds.present.asking import Asking
from impasto.canvas.kinds.present.questions import checked_answers
from impasto.canvas.reading import size_of
from impasto.canvas.refusal import blocked, invalid, quoted
from impasto.canvas.values import Id, Record
from impasto.engine.writer import Writer
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor
from impasto.tools.present import submissions
from impasto.tools.present.components import COMPONENTS, find, found_in, label, open_in, submit, unknown
from impasto.tools.present.sessions import Address, Addressed, AddressedWrite, ComponentId, locate
from impasto.tools.present.states import state_of, within
from impasto.tools.registry import Revision, tool


async def _asking(call: Call, address: Address, key: str) -> tuple[Asking, Record, int]:
    if not address.exists:
        raise unknown(address, key, [])
    element, revision = await call.engine.read(
        address.canvas, call.caller, lambda writer: (found_in(writer, address, key), writer.state.canvas.revision)
    )
    kind = COMPONENTS[element["kind"]]
    if not isinstance(kind, Asking) or not kind.questions(element):
        reason = f"{quoted(key)} is a {kind.component_of(element)} that asks nothing."
        raise invalid("INVALID_ARGUMENTS", reason, "Use the canvas_id that present_form returned.")
    return kind, element, revision


class SubmitForm(AddressedWrite, kw_only=True):
    component: ComponentId = field(name="canvas_id")
    form_data: Annotated[dict[str, Any], Meta(max_length=200, description="The answers, by field name.")]
    agent_execution_id: Annotated[Id, Meta(description="As present_form returned it. It is only logged.")] | None = None


@tool("present", complexity=3, category="canvas", tags=("form", "submit"))
async def submit_form(call: Call, arguments: SubmitForm) -> Record:
    """Fill in a form and submit it. The submission says whether a person or an agent made it."""
    address, key = await locate(call, arguments), arguments.component
    kind, element, revision = await _asking(call, address, key)
    if element.get("hidden"):
        raise blocked("FORM_CLOSED", f"The form {quoted(key)} is closed.", "Reopen it with update_canvas.")
    answers = await asyncio.to_thread(checked_answers, kind.questions(element), arguments.form_data)
    mark = {"submission": f"{revision}-{call.engine.world.new_id(6)}", "submittedBy": call.caller.kind}
    operation = {"op": "update", "id": key, "answering": element[kind.asks], **mark}
    label(arguments, "Submitted a form")
    report = {"canvas_id": key, "submitted_by": call.caller.kind}
    return await submit(call, address, [operation], report, {submissions.KEY: answers})


class WaitForForm(Addressed, kw_only=True):
    component: ComponentId = field(name="canvas_id")
    wait_seconds: Annotated[float, Meta(ge=0, le=120, description="How long to wait if there is none yet.")] = 30
    since: Annotated[Revision, Meta(description="Asks for the first submission after this revision.")] | None = None


@tool("present", category="canvas", tags=("form", "wait", "input"))
async def wait_for_form(call: Call, arguments: WaitForForm) -> Record:
    """Get a form's latest submission, waiting up to wait_seconds for one. With submitted: false, call again.

    submitted_by is human or agent. To get each submission in turn, pass the last submission_revision as since.
    """
    engine, caller, key, since = call.engine, call.caller, arguments.component, arguments.since
    caller.check_editor("read a form's values")
    address = await locate(call, arguments)
    await _asking(call, address, key)

    def look(writer: Writer) -> tuple[str, bool]:
        element = found_in(writer, address, key)
        return element.get("submission", ""), bool(element.get("hidden"))

    def differs(writer: Writer) -> bool:
        return look(writer) != seen

    async def submitted(name: str) -> submissions.Submission | None:
        if since is None:
            return await submissions.named(engine, caller, address.canvas, key, name)
        return await submissions.first_after(engine, caller, address.canvas, key, name, since)

    clock, room = asyncio.get_running_loop().time, (await engine.writer(address.canvas, caller)).room
    deadline, seen = clock() + arguments.wait_seconds, await engine.read(address.canvas, caller, look)
    while not (found := await submitted(seen[0])) and not seen[1] and clock() < deadline and not engine.closing:
        with room.agents.waiting(caller.actor(call.instance)) if caller.kind == "agent" else nullcontext():
            await engine.wait(address.canvas, caller, differs, deadline - clock())
        seen = await engine.read(address.canvas, caller, look)
    answer = {"canvas_id": key, "canvasId": address.canvas, "submitted": bool(found), "closed": seen[1]}
    return answer | (found.public() | {"untrusted": UNTRUSTED} if found else {})


class GetCanvasState(Addressed, kw_only=True):
    component: ComponentId | None = field(default=None, name="canvas_id")
    cursor: Cursor = "0"


@tool("present", category="canvas", tags=("state", "read"))
async def get_canvas_state(call: Call, arguments: GetCanvasState) -> Record:
    """Read a component's state or, with no canvas_id, the states of a session's open components.

    Long content is cut to fit the reply, and named under truncated.
    """
    address, key = await locate(call, arguments), arguments.component
    answer: Record = {"canvasId": address.canvas, "channel": address.channel, "untrusted": UNTRUSTED}

    async def stated(key: str, element: Record) -> Record:
        state = await state_of(call.engine, call.caller, address.canvas, key, element)
        return await compute(size_of(state) > PAGE_BUDGET, within, state, PAGE_BUDGET)

    if key is not None:
        return answer | {"state": await stated(key, await find(call, address, key))}
    if not address.exists:
        return answer | {"canvasId": None, "states": []}
    scene, start = await call.scene(), int(arguments.cursor)
    states: list[Record] = []
    answer |= {"revision": scene.revision, "url": call.link(address.canvas), "states": states}
    for pair in (await open_in(call, scene))[start:]:
        state = await stated(*pair)
        if states and size_of(states) + size_of(state) > PAGE_BUDGET:
            return answer | {"nextCursor": str(start + len(states))}
        states.append(state)
    return answer
