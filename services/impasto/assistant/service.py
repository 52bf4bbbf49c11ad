"""Starting and stopping responses. They run in tasks of the server's own, so they outlast the page that asked."""

import asyncio
import contextvars
import hashlib
from dataclasses import dataclass, field

import structlog

from impasto.assistant import briefing, mentions
from impasto.assistant.chat import Chat, Exchange, Problem
from impasto.assistant.chat_store import INTERRUPTED, ChatStore
from impasto.assistant.hands import Hands
from impasto.assistant.response import Response
from impasto.canvas.refusal import Refusal, blocked, internal, invalid
from impasto.canvas.values import Record
from impasto.canvas.views import View
from impasto.engine.ids import random_id
from impasto.engine.rights import Caller, forbidden
from impasto.models.service import Models
from impasto.tools.toolbox import Toolbox

MAX_MESSAGE, MAX_EXCHANGES = 20_000, 100

_EACH_USER, _ALL_USERS = 4, 64
_CLOSING_SECONDS = 5

_log = structlog.get_logger()


def is_guest(person: Caller) -> bool:
    """On a share link, which many people may hold."""
    return person.canvas is not None


@dataclass(frozen=True)
class Asker:
    person: Caller
    canvas: str
    provider: str | None = None
    view: View = field(default_factory=View)
    instance: str = ""
    browser: str = ""
    """A secret of the browser's, which keeps a guest's chats from others on the link. They all see its instance."""

    @property
    def shelf(self) -> str:
        shelf = f"{self.canvas}.{self.person.user}"
        if is_guest(self.person) and self.browser:
            return f"{shelf}-{hashlib.sha256(self.browser.encode()).hexdigest()[:32]}"
        return shelf

    def hands(self, toolbox: Toolbox) -> Hands:
        """Each guest's assistant has its own undo and lock (rule A10)."""
        return Hands(toolbox, self.person, self.canvas, self.instance if is_guest(self.person) else "")


class Assistant:
    def __init__(self, toolbox: Toolbox, models: Models) -> None:
        self.models, self.chats = models, ChatStore(toolbox.services.engine.log)
        self._toolbox, self._engine = toolbox, toolbox.services.engine
        toolbox.services.comment_listeners.append(self._hear)
        self._running: dict[asyncio.Task[None], str] = {}
        """With its user."""

    async def admit(self, person: Caller, canvas: str) -> Asker:
        if not person.is_human_editor:
            raise forbidden("Only a person with an editor's token can use the assistant.")
        await self._engine.writer(canvas, person)
        return Asker(person, canvas)

    async def send(self, asker: Asker, chat_id: str | None, text: str) -> Chat:
        if not (text := await self.models.providers.without_keys(text.replace("\r\n", "\n").strip())):
            raise invalid("INVALID_ARGUMENTS", "The message is blank.", "Write something.")
        chat = await self.chats.open(asker.shelf, chat_id) if chat_id else self.chats.new(asker.shelf, random_id(12))
        await self._begin(asker, chat, Exchange(text, self._now()), len(chat.exchanges))
        return chat

    async def retry(self, asker: Asker, chat_id: str) -> Chat:
        """It takes the place of the last response, unless that changed the canvas: its Undo must stay in reach."""
        chat = await self.chats.open(asker.shelf, chat_id)
        stays = chat.last.turn_id is not None
        again = Exchange(chat.last.text, self._now(), is_retry=stays or chat.last.is_retry, thread=chat.last.thread)
        await self._begin(asker, chat, again, len(chat.exchanges) - (not stays))
        return chat

    async def stop(self, chat: Chat) -> None:
        if (task := chat.task) is not None:
            await asyncio.sleep(0)  # A task that is cancelled before its first step would store no ending.
            if not task.cancelling() and chat.last.status == "running":
                task.cancel()
            await asyncio.wait([task])

    async def _hear(self, person: Caller, canvas: str, text: str, written: Record) -> None:
        """Of a comment that has been stored. Agents' comments start nothing, or two could keep each other going."""
        if not person.is_human_editor or not mentions.MENTION.search(text):
            return
        asker, chat_id = Asker(person, canvas), f"comment-{written['commentId']}"
        exchange = Exchange(text, self._now(), thread=written["threadId"])
        try:
            # A comment that is sent twice with one requestId has one id, and so one chat.
            is_known = any(entry.id == chat_id for entry in await self.chats.listed(asker.shelf))
            if not is_known and not (chat := self.chats.new(asker.shelf, chat_id)).exchanges:
                await self._begin(asker, chat, exchange, 0)
        except Refusal as refusal:
            exchange.problem = _problem(refusal)
            await mentions.reply(asker.hands(self._toolbox), written["threadId"], exchange)

    async def undone(self, asker: Asker, chat: Chat) -> dict[str, str]:
        """Each of its turns that is undone, with the turn that undid it."""
        if not (ids := [exchange.turn_id for exchange in chat.exchanges if exchange.turn_id]):
            return {}
        writer = await self._engine.writer(asker.canvas, asker.person)
        async with self._engine.models.at(writer.state.head.sequence) as view:
            turns = [await view.turn(asker.canvas, turn) for turn in ids]
        return {turn.id: turn.undone_by for turn in turns if turn and turn.undone_by}

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        if self._running:
            await asyncio.wait(list(self._running), timeout=_CLOSING_SECONDS)
        await self.models.close()

    async def _begin(self, asker: Asker, chat: Chat, exchange: Exchange, index: int) -> None:
        if chat.task is not None:
            raise blocked("BUSY", "The assistant is still answering in this chat.", "Wait for it, or stop it.")
        if index >= MAX_EXCHANGES:
            raise invalid("TOO_LARGE", f"A chat holds at most {MAX_EXCHANGES} messages.", "Start a new chat.")
        users = list(self._running.values())
        if users.count(asker.person.user) >= _EACH_USER or len(users) >= _ALL_USERS:
            reason = f"The assistant runs {_EACH_USER} responses at once for a user, and {_ALL_USERS} in all."
            raise blocked("BUSY", reason, "Ask again when one has ended.")
        chat.begin(exchange, index)
        saved = asyncio.Event()
        # A context of its own, or it would carry that of the request, or of the comment's tool call.
        chat.task = task = asyncio.create_task(self._respond(asker, chat, saved), context=contextvars.Context())
        self._running[task] = asker.person.user
        task.add_done_callback(self._running.pop)
        await saved.wait()

    async def _respond(self, asker: Asker, chat: Chat, saved: asyncio.Event) -> None:
        exchange, hands = chat.last, asker.hands(self._toolbox)
        try:
            await self.chats.save(chat)
            saved.set()
            await self._work(asker, chat, hands)
            exchange.status = "done"
        except asyncio.CancelledError:
            exchange.status, exchange.problem = ("failed", INTERRUPTED) if self._engine.closing else ("stopped", None)
        except Refusal as refusal:
            exchange.status, exchange.problem = "failed", _problem(refusal)
        except Exception:
            _log.exception("assistant_crashed", canvas=asker.canvas)
            exchange.status, exchange.problem = "failed", _problem(internal())
        exchange.doing, exchange.turn_id = "", hands.turn
        outcome = exchange.problem.code if exchange.problem else exchange.status
        _log.info("response", user=asker.person.user, canvas=asker.canvas, turn=hands.turn, outcome=outcome)
        try:
            await hands.let_go()
            if exchange.thread is not None:
                await mentions.reply(hands, exchange.thread, exchange)
            await self.chats.save(chat)
        except Refusal as refusal:
            _log.warning("chat_not_saved", canvas=asker.canvas, cause=refusal.code)
        finally:
            saved.set()
            chat.task = None
            chat.changed()

    async def _work(self, asker: Asker, chat: Chat, hands: Hands) -> None:
        provider = await self.models.providers.chosen(asker.provider, by_guest=is_guest(asker.person))
        chat.last.model, hands.sees = provider.model, provider.images
        endpoint = await self.models.providers.endpoint(provider)
        scene = await self._engine.scene(asker.canvas, asker.person)
        thread = chat.last.thread
        view, notes = (asker.view, {}) if thread is None else mentions.setting_of(scene, thread)
        hands.tab.view = view.within(scene.records)
        if undone := await self.undone(asker, chat):
            notes["yourTurnsThatWereUndone"] = list(undone)
        request = await briefing.request(hands, chat.last.text, notes)
        await Response(self._toolbox.services, self.models, self.chats, chat, hands).run(endpoint, request)

    def _now(self) -> float:
        return round(self._engine.world.now(), 3)


def _problem(refusal: Refusal) -> Problem:
    return Problem(refusal.code, refusal.reason, refusal.hint)
