"""What went wrong with a provider, in words that say what to do. None of them holds the key."""

import math
import re
from collections.abc import Iterator
from typing import Any

import httpx2
from pydantic_ai import exceptions as ai

from impasto.models.apis import SILENT_SECONDS, RedirectedError
from impasto.models.wire import Ask, Browse, Fault, Result

_QUOTED = 300
_SETTINGS = "The owner can check {} in the assistant's settings."
_NOT = r"(not|n't|no endpoints found that|un|only) ?support"
_NO_TOOLS = re.compile(
    rf"{_NOT}\w* (\w+ )?(tool|function)|(tool|function)[\w '\"]{{0,30}}({_NOT}|not enabled)"
    r"|--jinja|enable-auto-tool-choice",  # The options that llama.cpp and vLLM ask for.
    re.IGNORECASE,
)
_NO_IMAGES = re.compile(r"image|vision|multi-?modal", re.IGNORECASE)
_WRONG_KEY = re.compile(r"API_KEY_INVALID|API key (not valid|expired)")
"""Gemini gives these the status 400."""
_TOO_LONG = re.compile(r"context (size|length|window)", re.IGNORECASE)
_ENDINGS = {
    "cut": ("STREAM_CUT", "The answer from {} was cut off.", "Retry."),
    "error": ("PROVIDER_FAILED", "{} ended its answer with an error.", "Retry, or choose another model."),
    "length": ("ANSWER_TOO_LONG", "The model of {} ran out of room for its answer.", "Ask for a smaller part."),
    "content_filter": ("ANSWER_REFUSED", "{} declined to answer.", "Word the request differently."),
    "malformed": (
        "MALFORMED_CALL",
        "The model of {} wrote a malformed tool call.",
        "Retry, or choose a stronger model.",
    ),
}


class EndedEarlyError(Exception):
    """Its argument is a key of `_ENDINGS`."""


def fault_of(error: Exception, question: Ask | Browse) -> Fault:
    causes, name = list(causes_of(error)), question.endpoint.name

    def any_is(*kinds: type[BaseException]) -> bool:
        return any(isinstance(cause, kinds) for cause in causes)

    if isinstance(error, EndedEarlyError):
        return _ending(error.args[0], name)
    if any_is(RedirectedError):
        reason = f"{name} redirects to another address, and a key is sent to its own base URL alone."
        return Fault("UNREACHABLE", reason, _SETTINGS.format("the base URL"))
    if any_is(httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.InvalidURL):
        why = " Its certificate is not trusted." if "CERTIFICATE" in repr(causes) else ""
        hint = f"If it is a local server, start it. {_SETTINGS.format('the base URL')}"
        return Fault("UNREACHABLE", f"Could not reach {name}.{why}", hint)
    if any_is(httpx2.TimeoutException, TimeoutError):
        silence = f" for {SILENT_SECONDS // 60} minutes" if isinstance(question, Ask) else ""
        return Fault("UNREACHABLE", f"{name} did not answer{silence}.", "Retry, or choose another model.")
    if any_is(httpx2.TransportError, ai.ModelConnectionError):
        return _ending("cut", name)
    return _refused(error, question)


def _refused(error: Exception, question: Ask | Browse) -> Fault:
    """The provider answered. Listing models goes by each provider's own client, whose errors have only a status."""
    endpoint = question.endpoint
    name, model = endpoint.name, endpoint.model
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    words = _words(getattr(error, "body", None)) or str(getattr(error, "message", error))
    words = " ".join((words.replace(endpoint.key, "[key]") if endpoint.key else words).split())
    said = f" It said: {words.encode(errors='replace').decode()[:_QUOTED].rstrip('.')}."
    wait = getattr(error, "retry_after", None)
    if status in (401, 403) or isinstance(error, ai.ModelAuthenticationError) or _WRONG_KEY.search(str(error)):
        # Its words are left out, because they often show part of the key.
        if endpoint.key is None:
            return Fault("NO_KEY", f"{name} needs an API key.", "The owner can add one in the assistant's settings.")
        reason = f"{name} refused the API key" + (", or does not allow it this request." if status == 403 else ".")
        return Fault("WRONG_KEY", reason, "The owner can save a valid key in the assistant's settings.")
    if status == 402 or isinstance(error, ai.ModelQuotaExceededError):
        return Fault(
            "NO_CREDIT", f"The account at {name} has used up its quota.{said}", "Add credit, or choose another model."
        )
    if status == 429 or isinstance(error, ai.ModelRateLimitError):
        hint = f"Wait {f'{math.ceil(wait)} seconds' if wait else 'a minute'} and retry, or choose another model."
        return Fault("RATE_LIMITED", f"The rate limit of {name} was reached.", hint, wait or 2)
    if isinstance(question, Ask):
        if question.tools and _NO_TOOLS.search(words):
            return Fault("NO_TOOLS", f"{model} cannot call tools.{said}", "Choose a model with tool calling.")
        if isinstance(error, ai.ModelContextWindowExceededError) or _TOO_LONG.search(words):
            hint = "Start a new chat. On a local server, raise the context length to 32,000 tokens or more."
            return Fault("CONTEXT_FULL", f"The request is too long for {model}.{said}", hint)
        if any(isinstance(sent, Result) and sent.image for sent in question.messages) and _NO_IMAGES.search(words):
            return Fault("NO_IMAGES", f"{model} does not take images.{said}", _SETTINGS.format("this"))
    if status == 404:
        wanted = f"no model {model}" if isinstance(question, Ask) else "no list of models"
        hint = _SETTINGS.format("the base URL and the model's name")
        return Fault("UNKNOWN_MODEL", f"{name} has {wanted} at its base URL.", hint)
    if isinstance(error, ai.ModelUnavailableError | ai.ModelServerError) or (isinstance(status, int) and status >= 500):
        return Fault("PROVIDER_FAILED", f"{name} is busy or has a fault.{said}", "Retry in a moment.", wait or 2)
    if isinstance(status, int) or isinstance(error, ai.UserError | ai.ModelRequestRejectedError):
        return Fault("PROVIDER_FAILED", f"{name} refused the request.{said}", _SETTINGS.format("the model"))
    reason = f"The answer from {name} is empty, or not in its API's format ({type(error).__name__})."
    return Fault("PROVIDER_FAILED", reason, "Retry. " + _SETTINGS.format("the kind of provider and the base URL"))


def _ending(how: str, name: str) -> Fault:
    code, reason, hint = _ENDINGS[how]
    return Fault(code, reason.format(name), hint)


def causes_of(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _words(body: Any) -> str:
    """Providers nest an error's message in one or two objects."""
    if isinstance(body, dict):
        return _words(body.get("error") or body.get("message"))
    return body if isinstance(body, str) else ""
