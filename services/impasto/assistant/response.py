"""The loop of one response: ask the model, run its calls, and ask again until it makes none."""

import asyncio
import base64
import math
import time
from collections import deque

import msgspec

from impasto.assistant import briefing
from impasto.assistant.chat import Action, Chat
from impasto.assistant.chat_store import ChatStore
from impasto.assistant.hands import Hands, unwrapped
from impasto.assistant.offering import offered
from impasto.canvas.limits import MAX_REPLY
from impasto.canvas.reading import cut_short
from impasto.canvas.refusal import Refusal, failed
from impasto.canvas.values import Record
from impasto.models.service import Models
from impasto.models.wire import Ask, Doing, Endpoint, Message, Reply, Result, Said, Token, ToolCall
from impasto.tools.call import Services

MAX_STEPS, MAX_CALLS = 40, 200

_MAX_WORDS = 60_000
_CARD, _SMALLEST_CARD, _ALL_CARDS = 8_000, 100, 250_000
"""In bytes. With these limits an exchange fits in one NATS message."""
_SLIPS = 4
_MALFORMED = {"INVALID_JSON", "INVALID_ARGUMENTS", "UNKNOWN_TOOL"}
_RETRIES, _LONGEST_WAIT = 2, 30
_IMAGES_KEPT = 4
_LARGEST_IMAGE = 5 * 2**20
"""Anthropic's limit, in base64."""
_POINTING = "select_blocks"
"""The person's selection follows this tool alone."""
_TRY_AGAIN = Said("Your last tool call was malformed and was not run. Call it again, with valid JSON arguments.")


class Response:
    def __init__(self, services: Services, models: Models, store: ChatStore, chat: Chat, hands: Hands) -> None:
        self._services, self._models, self._store, self._chat, self._hands = services, models, store, chat, hands
        self._messages: list[Message] = []
        self._pictured: deque[Result] = deque()
        self._calls = self._words = 0
        self._card_room = _ALL_CARDS
        self._has_begun = False

    async def run(self, endpoint: Endpoint, request: Said) -> None:
        """Raises a refusal if it cannot finish. What it did until then stands, as one turn."""
        self._messages = [*briefing.past(self._chat.exchanges[:-1]), request]
        slips = 0
        for _ in range(MAX_STEPS):
            self._services.check_token(self._hands.connection.caller)
            reply = await self._ask(endpoint)
            if reply is not None and not reply.calls:
                if not self._chat.last.parts:
                    raise failed("EMPTY_ANSWER", f"{endpoint.model} gave no answer.", "Retry, or choose another model.")
                return
            self._messages.append(reply or _TRY_AGAIN)
            codes = {await self._act(call) for call in reply.calls} if reply else set()
            slips = slips + 1 if codes <= _MALFORMED else 0
            if slips == _SLIPS:
                reason = f"{endpoint.model} wrote malformed tool arguments {_SLIPS} times in a row."
                raise failed("MALFORMED_CALL", reason, "Retry, ask for a smaller part, or choose a stronger model.")
            await self._store.save(self._chat)
        raise _too_many(f"{MAX_STEPS} steps")

    async def _ask(self, endpoint: Endpoint) -> Reply | None:
        """None if the provider itself dropped a malformed call."""
        retries, hands = 0, self._hands
        while True:
            self._has_begun = False
            self._chat.wait_for("Thinking")
            tools = await asyncio.to_thread(offered, images=hands.sees)
            question = Ask(endpoint, briefing.instructions(sees=hands.sees), self._messages, tools)
            try:
                return await self._models.ask(question, self._show)
            except Refusal as refusal:
                wait = refusal.details.get("retryAfter")
                if refusal.code == "MALFORMED_CALL":
                    return None
                if refusal.code == "NO_IMAGES":
                    hands.sees = False
                    self._drop_images(0, "This model takes no images.")
                    continue
                if wait is None or wait > _LONGEST_WAIT or retries == _RETRIES or self._has_begun:
                    raise
            retries += 1
            self._chat.wait_for(f"{endpoint.name} is busy. Trying again in {math.ceil(wait)} s")
            await asyncio.sleep(wait)

    def _show(self, progress: Token | Doing) -> None:
        if isinstance(progress, Doing):
            self._chat.wait_for(f"Preparing {progress.tool[:64]}" if progress.tool else "Thinking")
        elif progress.text:
            self._has_begun = True
            self._words += len(progress.text)
            if self._words > _MAX_WORDS:
                raise _too_many(f"{_MAX_WORDS:,} characters")
            self._chat.write(progress.text)
            self._chat.wait_for("")

    async def _act(self, call: ToolCall) -> str:
        """Gives the code of its refusal, or "ok"."""
        self._services.check_token(self._hands.connection.caller)
        chat, (name, arguments) = self._chat, unwrapped(call)
        if (calls := self._calls + 1) > MAX_CALLS:
            raise _too_many(f"{MAX_CALLS} actions")
        self._calls, index = calls, len(chat.last.parts)
        encoded = arguments if isinstance(arguments, bytes) else msgspec.json.encode(arguments)
        card = Action(name[:64], self._shortened(encoded))
        chat.put(index, card)
        chat.wait_for("")
        started = time.perf_counter()
        answer = await self._hands.use(name, arguments)
        card.milliseconds = round((time.perf_counter() - started) * 1000, 1)
        image = self._take_image(answer)
        result = msgspec.json.encode(answer)
        card.result, card.code, card.problem = self._shortened(result), answer.get("code"), answer.get("reason")
        card.problem = card.problem and card.problem[:200]
        opens_turn, chat.last.turn_id = chat.last.turn_id != self._hands.turn, self._hands.turn
        view = self._hands.tab.view
        chat.put(index, card, selects=view.selection if name == _POINTING else None)
        if opens_turn:
            await self._store.save(chat)  # After a crash, its changes can then still be undone from the chat.
        if card.code == "TURN_CLOSED":
            raise failed(
                "TURN_CLOSED", "Its changes were undone while it worked, so it stopped.", "Retry to start over."
            )
        told = Result(call, result.decode()[: 2 * MAX_REPLY], answer["ok"])
        self._messages.append(told)
        if image:
            told.image = image
            self._pictured.append(told)
            self._drop_images(_IMAGES_KEPT, "A later snapshot has taken the place of this one.")
        return card.code or "ok"

    def _take_image(self, answer: Record) -> bytes | None:
        """A model that is not shown a tool's picture is told so, lest it claim to have looked."""
        if (image := answer.pop("image", None)) is None:
            return None
        if self._hands.sees and answer.get("mimeType") == "image/png" and len(image) <= _LARGEST_IMAGE:
            return base64.b64decode(image)
        answer["imageNotShown"] = "Ask for a smaller PNG." if self._hands.sees else "This model is not sent images."
        return None

    def _drop_images(self, kept: int, why: str) -> None:
        while len(self._pictured) > kept:
            result = self._pictured.popleft()
            result.image, result.text = None, why

    def _shortened(self, encoded: bytes) -> str:
        length = max(_SMALLEST_CARD, min(_CARD, self._card_room))
        self._card_room -= min(length, len(encoded))
        return cut_short(encoded, length)


def _too_many(limit: str) -> Refusal:
    return failed("STEP_LIMIT", f"A response stops after {limit}.", "Say “continue”, or ask for a smaller part.")
