"""One streamed request to a model, through Pydantic AI."""

import codecs
import json
from collections.abc import Callable
from itertools import groupby

from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.tools import ToolDefinition

from impasto.models.faults import EndedEarlyError, causes_of
from impasto.models.wire import Answer, Ask, Doing, Message, Reply, Result, Said, Token, ToolCall, without_key

_MAX_CHARACTERS = 1_000_000
"""Of one reply, reasoning and arguments included. A small model can repeat itself without end."""
_UTF16 = "utf-16-le"


async def ask(model: Model, question: Ask, send: Callable[[Answer], None]) -> Reply:
    # Strict mode would make every field required, and forbid the open objects that operations are.
    tools = [
        ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.schema, strict=False)
        for tool in question.tools
    ]
    parameters = ModelRequestParameters(function_tools=tools)
    history, key = _history(question), question.endpoint.key
    async with model_request_stream(
        model, history, model_settings={"cache": len(tools) > 1}, model_request_parameters=parameters
    ) as stream:
        await _pass_on(stream, key, send)
        response = stream.get()
    _check_whole(response)
    _mend(response, key)
    calls = [ToolCall(call.tool_call_id, call.tool_name, str(call.args)) for call in response.tool_calls]
    return Reply(response.text or "", calls, _verbatim(response) if calls else None)


async def _pass_on(stream: StreamedResponse, key: str | None, send: Callable[[Answer], None]) -> None:
    written = 0
    halves = codecs.getincrementaldecoder(_UTF16)("replace")  # A piece may end inside an emoji.
    try:
        async for event in stream:
            match event:
                case (
                    ai.PartStartEvent(part=ai.TextPart(content=text))
                    | ai.PartDeltaEvent(delta=ai.TextPartDelta(content_delta=text))
                ):
                    send(Token(without_key(halves.decode(text.encode(_UTF16, "surrogatepass")), key)))
                    written += len(text)
                case ai.PartStartEvent(part=ai.ToolCallPart(tool_name=name)):
                    send(Doing(_well_formed(name)))
                case ai.PartStartEvent(part=ai.ThinkingPart()):
                    send(Doing(None))
                case ai.PartDeltaEvent(
                    delta=ai.ToolCallPartDelta(args_delta=str(text)) | ai.ThinkingPartDelta(content_delta=str(text))
                ):
                    written += len(text)
            if written > _MAX_CHARACTERS:
                raise EndedEarlyError("length")
    except Exception as error:
        if any(isinstance(cause, json.JSONDecodeError) for cause in causes_of(error)):  # It ended inside an event.
            raise EndedEarlyError("cut") from error
        raise


def _check_whole(response: ai.ModelResponse) -> None:
    """No call of a reply that is not whole is run: its arguments could be valid and still lack their end."""
    stated = (response.provider_details or {}).get("finish_reason")
    if stated in ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL"):
        raise EndedEarlyError("malformed")
    if response.finish_reason in ("length", "content_filter", "error"):
        raise EndedEarlyError(response.finish_reason)
    if response.state != "complete" or (response.finish_reason is None and stated is None):
        raise EndedEarlyError("cut")


def _mend(response: ai.ModelResponse, key: str | None) -> None:
    """Half a character could be neither stored nor sent back, and a gateway may word an error as the answer, with
    the key in it. All arguments become JSON text.
    """
    for part in response.parts:
        if isinstance(part, ai.TextPart | ai.ThinkingPart):
            part.content = without_key(_well_formed(part.content), key)
        elif isinstance(part, ai.ToolCallPart):
            arguments = part.args if isinstance(part.args, str) else json.dumps(part.args or {}, ensure_ascii=False)
            part.tool_name, part.args = _well_formed(part.tool_name), without_key(_well_formed(arguments), key)


def _well_formed(text: str) -> str:
    return text.encode(_UTF16, "surrogatepass").decode(_UTF16, "replace")


def _verbatim(response: ai.ModelResponse) -> bytes:
    return ai.ModelMessagesTypeAdapter.dump_json([response])


def _history(question: Ask) -> list[ai.ModelMessage]:
    history: list[ai.ModelMessage] = []
    for is_reply, run in groupby(question.messages, lambda message: isinstance(message, Reply)):
        if is_reply:
            history += [_response(reply) for reply in run if isinstance(reply, Reply)]
        else:
            history.append(ai.ModelRequest([_part(message) for message in run], instructions=question.instructions))
    return history


def _response(reply: Reply) -> ai.ModelMessage:
    if reply.verbatim is not None:
        return ai.ModelMessagesTypeAdapter.validate_json(reply.verbatim)[0]
    calls = [ai.ToolCallPart(call.name, call.arguments, call.id) for call in reply.calls]
    return ai.ModelResponse([ai.TextPart(reply.text), *calls] if reply.text.strip() else calls)


def _part(message: Message) -> ai.ModelRequestPart:
    if isinstance(message, Said):
        return ai.UserPromptPart(message.text)
    assert isinstance(message, Result)
    content = [message.text, ai.BinaryContent(message.image, media_type="image/png")] if message.image else message.text
    return ai.ToolReturnPart(message.call.name, content, message.call.id, outcome="success" if message.ok else "failed")
