"""The three providers' HTTP APIs, as their documentation gives them: what they refuse, and how they stream.

platform.claude.com/docs/build-with-claude/streaming, OpenAI's Chat Completions and Responses references, and
Gemini's streamGenerateContent.

A stream is a list of (text that it carries, server-sent event), ending in those that close it.
"""

import itertools
import json
import re

SIGNATURE = "c2lnbmVkIHRob3VnaHQ="


def event(data, name=None):
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def halves(arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return text[: len(text) // 2], text[len(text) // 2 :]


def nodes(schema):
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    for child in children + ([schema["items"]] if "items" in schema else []):
        yield from nodes(child)


def check_tool(tool, schema):
    """The strictest rules of any of them, since OpenRouter and other gateways pass a tool on to all."""
    name = tool["name"]
    assert 0 < len(tool["description"]) <= 1024, name
    assert re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_-]{0,63}", name), name
    assert schema["type"] == "object", name
    assert not {"oneOf", "anyOf", "allOf", "enum", "not"} & set(schema), name
    for node in nodes(schema):
        assert node.get("type") != "array" or isinstance(node.get("items"), dict), (name, node)
        assert all(re.fullmatch(r"[a-zA-Z_]\w{0,63}", key) for key in node.get("properties", ())), (name, node)
        if node is not schema and node.get("type") == "object":
            assert node["properties"] or node.get("additionalProperties"), (name, "Gemini would leave it empty", node)
        assert set(node.get("required", ())) <= set(node.get("properties", ())), (name, node)


class Anthropic:
    base, closing = "", 2

    def key(self, headers):
        assert headers["anthropic-version"]
        return headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")

    def error(self, status, message):
        kinds = {401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error"}
        return status, {
            "type": "error",
            "error": {"type": kinds.get(status, "invalid_request_error"), "message": message},
        }

    def models(self, names):
        rows = [{"type": "model", "id": n, "display_name": n, "created_at": "2026-01-01T00:00:00Z"} for n in names]
        return {"data": rows, "has_more": False, "first_id": names[0], "last_id": names[-1]}

    def check(self, body):
        assert body["stream"]
        assert body["max_tokens"] > 0
        for tool in body.get("tools", ()):
            check_tool(tool, tool["input_schema"])
        unanswered = []
        for message in body["messages"]:
            blocks = message["content"] if isinstance(message["content"], list) else []
            assert message["content"]
            assert all(block["text"].strip() for block in blocks if block["type"] == "text")
            assert [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"] == unanswered
            unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
        assert body["messages"][-1]["role"] == "user"

    def stream(self, words, calls, serial, is_too_long):
        def named(kind, text="", **fields):
            return text, event({"type": kind, **fields}, kind)

        usage = {"input_tokens": 25, "output_tokens": 1}
        message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": "mock", "content": []}
        yield named("message_start", message=message | {"stop_reason": None, "stop_sequence": None, "usage": usage})
        yield named("ping")
        if words:
            yield named("content_block_start", index=0, content_block={"type": "text", "text": ""})
            for word in words:
                yield named("content_block_delta", word, index=0, delta={"type": "text_delta", "text": word})
            yield named("content_block_stop", index=0)
        for index, (name, arguments) in enumerate(calls, bool(words)):
            block = {"type": "tool_use", "id": f"toolu_{serial}_{index}", "name": name, "input": {}}
            yield named("content_block_start", index=int(index), content_block=block)
            for half in halves(arguments):
                delta = {"type": "input_json_delta", "partial_json": half}
                yield named("content_block_delta", index=int(index), delta=delta)
            yield named("content_block_stop", index=int(index))
        reason = "max_tokens" if is_too_long else "tool_use" if calls else "end_turn"
        yield named("message_delta", delta={"stop_reason": reason, "stop_sequence": None}, usage={"output_tokens": 15})
        yield named("message_stop")


class OpenAi:
    base, closing = "/v1", 2

    def key(self, headers):
        return headers.get("authorization", "").removeprefix("Bearer ")

    def error(self, status, message):
        code = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}.get(status)
        return status, {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": code}}

    def models(self, names):
        return {"object": "list", "data": [{"id": n, "object": "model", "created": 1, "owned_by": "x"} for n in names]}

    def check(self, body):
        assert body["stream"]
        assert len(body.get("tools", ())) <= 128
        for tool in body.get("tools", ()):
            check_tool(tool["function"], tool["function"]["parameters"])
            assert not tool["function"].get("strict"), "Strict mode forbids optional fields."
        unanswered = []
        for message in body["messages"]:
            if message["role"] == "tool":
                unanswered.remove(message["tool_call_id"])
                assert "image_url" not in json.dumps(message), "Only a user's message takes an image."
            else:
                assert not unanswered
                unanswered = [call["id"] for call in message.get("tool_calls", ())]
        assert not unanswered

    def stream(self, words, calls, serial, is_too_long):
        def chunk(delta, reason=None):
            fields = {"id": f"chatcmpl-{serial}", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
            choice = {"index": 0, "delta": delta, "finish_reason": reason}
            return delta.get("content", ""), event(fields | {"choices": [choice]})

        yield chunk({"role": "assistant", "content": ""})
        for word in words:
            yield chunk({"content": word})
        for index, (name, arguments) in enumerate(calls):
            call = {"id": f"call_{serial}_{index}", "type": "function", "function": {"name": name, "arguments": ""}}
            yield chunk({"tool_calls": [{"index": index, **call}]})
            for half in halves(arguments):
                yield chunk({"tool_calls": [{"index": index, "function": {"arguments": half}}]})
        yield chunk({}, "length" if is_too_long else "tool_calls" if calls else "stop")
        yield "", "data: [DONE]\n\n"


class Responses(OpenAi):
    closing = 1

    def check(self, body):
        assert (body["stream"], body["store"]) == (True, False)
        assert len(body.get("tools", ())) <= 128
        for tool in body.get("tools", ()):
            check_tool(tool, tool["parameters"])
            assert tool["strict"] is False, "Strict mode is the default here, and forbids optional fields."
        made = [item["call_id"] for item in body["input"] if item.get("type") == "function_call"]
        assert made == [item["call_id"] for item in body["input"] if item.get("type") == "function_call_output"]

    def stream(self, words, calls, serial, is_too_long):
        numbers, output = itertools.count(), []

        def named(kind, word="", **fields):
            kind = f"response.{kind}"
            return word, event({"type": kind, "sequence_number": next(numbers), **fields}, kind)

        def item(opening, kind, pieces, whole, **place):
            place |= {"item_id": opening["id"], "output_index": len(output)}
            yield named("output_item.added", output_index=len(output), item=opening | {"status": "in_progress"})
            for piece in pieces:
                yield named(f"{kind}.delta", piece if kind == "output_text" else "", delta=piece, **place)
            output.append(opening | whole | {"status": "completed"})
            yield named("output_item.done", output_index=len(output) - 1, item=output[-1])

        response = {"id": f"resp_{serial}", "object": "response", "created_at": 1, "model": "mock", "output": output}
        yield named("created", response=response | {"status": "in_progress"})
        if words:
            message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "content": []}
            content = [{"type": "output_text", "text": "".join(words), "annotations": []}]
            yield from item(message, "output_text", words, {"content": content}, content_index=0, logprobs=[])
        for index, (name, arguments) in enumerate(calls):
            call = {"id": f"fc_{serial}_{index}", "call_id": f"call_{serial}_{index}", "type": "function_call"}
            whole = {"arguments": "".join(halves(arguments))}
            yield from item(call | {"name": name, "arguments": ""}, "function_call_arguments", halves(arguments), whole)
        status, why = ("incomplete", {"reason": "max_output_tokens"}) if is_too_long else ("completed", None)
        yield named(status, response=response | {"status": status, "incomplete_details": why})


class Gemini:
    base, closing = "", 1

    def key(self, headers):
        return headers.get("x-goog-api-key")

    def error(self, status, message):
        if status == 401:
            info = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
            return 400, {"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT", "details": [info]}}
        name = {404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}.get(status, "INVALID_ARGUMENT")
        return status, {"error": {"code": status, "message": message, "status": name}}

    def models(self, names):
        rows = [{"name": f"models/{name}", "supportedGenerationMethods": ["generateContent"]} for name in names]
        return {"models": [*rows, {"name": "models/embedding", "supportedGenerationMethods": ["embedContent"]}]}

    def check(self, body):
        for tool in (declared for group in body.get("tools", ()) for declared in group["functionDeclarations"]):
            schema = tool.get("parametersJsonSchema") or tool["parameters_json_schema"]
            check_tool(tool, schema)
            for node in nodes(schema):
                assert not {"$ref", "const", "oneOf", "pattern", "exclusiveMinimum"} & set(node), node
                assert isinstance(node.get("type"), str) or "anyOf" in node, node
                assert all(isinstance(choice, str) and choice for choice in node.get("enum", ())), node
        unanswered = []
        for content in body["contents"]:
            assert content["parts"]
            assert [p["functionResponse"]["name"] for p in content["parts"] if "functionResponse" in p] == unanswered
            calls = [part for part in content["parts"] if "functionCall" in part]
            assert not calls or calls[0].get("thoughtSignature"), "A call comes back with its signature."
            unanswered = [part["functionCall"]["name"] for part in calls]

    def stream(self, words, calls, serial, is_too_long):
        def chunk(parts, **fields):
            candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **fields}
            data = {"candidates": [candidate], "modelVersion": "mock", "responseId": f"r{serial}"}
            return parts[0].get("text", ""), event(data).replace("\n", "\r\n")

        for word in words:
            yield chunk([{"text": word}])
        if any(isinstance(arguments, str) for _, arguments in calls):  # Gemini parses the arguments itself.
            yield "", event({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL", "index": 0}]})
            return
        if calls:
            parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls]
            yield chunk([parts[0] | {"thoughtSignature": SIGNATURE}, *parts[1:]])
        yield chunk([{"text": ""}], finishReason="MAX_TOKENS" if is_too_long else "STOP")
