"""Turning a prompt in plain words into a tool's structured input, with the default model."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from impasto.canvas.refusal import Refusal, failed
from impasto.engine.tape import recorded
from impasto.models.providers import no_model
from impasto.models.wire import Ask, Message, Reply, Said
from impasto.tools.call import Call

_T = TypeVar("_T")
_FENCED = re.compile(r"```[\w-]*[ \t]*\r?\n(.*?)```", re.DOTALL)


async def from_prose(call: Call, instructions: str, prompt: str, accept: Callable[[str], Awaitable[_T]]) -> _T:
    """What `accept` makes of the model's answer. If it refuses that as invalid, the model has one try at a repair."""
    await call.engine.writer(call.canvas, call.caller)  # Nothing is spent on a canvas that is out of reach.
    messages: list[Message] = [Said(prompt)]
    while True:
        text = await recorded("model", partial(_answer, call, instructions, messages), str | None)
        if text is None:  # It is recorded too, so that a rerun takes the same way without a model.
            raise no_model()
        try:
            return await accept(fenced[1] if (fenced := _FENCED.search(text)) else text.strip())
        except Refusal as refusal:
            if refusal.kind != "invalid":
                raise
            if len(messages) > 1:
                reason = f"The model's answer was not valid, even after a repair. {refusal.reason}"
                raise failed("INVALID_MODEL_OUTPUT", reason, "Word the prompt differently, or try again.") from None
            messages += [Reply(text.strip() or "(nothing)"), Said(f"That was refused: {refusal} Send all of it again.")]


async def _answer(call: Call, instructions: str, messages: list[Message]) -> str | None:
    if (models := call.services.models) is None:
        return None
    is_guest = call.caller.account not in call.services.people(call.caller)  # It leaves out those on share links.
    if not (providers := await models.providers.usable(by_guest=is_guest)):
        return None
    endpoint = await models.providers.endpoint(providers[0])
    return (await models.ask(Ask(endpoint, instructions, messages))).text
