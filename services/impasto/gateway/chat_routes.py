"""A person's chats with the assistant."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

import msgspec
from litestar import WebSocket, delete, get, post, websocket
from litestar.exceptions import WebSocketDisconnect
from msgspec import Meta, Struct

from impasto.assistant.service import MAX_MESSAGE, Asker, Assistant
from impasto.canvas.refusal import Refusal
from impasto.canvas.values import Id, Record
from impasto.canvas.views import View
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.guard import connection_of

_CHATS = "/api/canvases/{canvas:str}/chats"
_CHAT = _CHATS + "/{chat:str}"
_MAX_BODY = 2**20
_MAX_UNSENT = 20_000
"""A page that falls further behind is dropped, and gets the whole chat when it reconnects."""


class Again(Struct, rename="camel", forbid_unknown_fields=True, kw_only=True):
    provider_id: Id | None = None
    view: View = msgspec.field(default_factory=View)


class NewMessage(Again, kw_only=True):
    text: Annotated[str, Meta(max_length=MAX_MESSAGE)]
    chat_id: Annotated[Id, Meta(description="Leave it out to start a chat.")] | None = None


async def _admitted(connection: AnyRequest | WebSocket[Any, Any, Any], canvas: str) -> tuple[Assistant, Asker]:
    assistant, known = gateway_of(connection.scope).assistant, connection_of(connection.scope)
    asker = await assistant.admit(known.caller, canvas)
    return assistant, replace(asker, instance=known.instance, browser=connection.query_params.get("browser", ""))


@get(_CHATS, summary="List your chats on a canvas, the latest first")
async def list_chats(request: AnyRequest, canvas: str) -> Record:
    assistant, asker = await _admitted(request, canvas)
    return {"ok": True, "chats": await assistant.chats.listed(asker.shelf)}


@post(_CHATS, status_code=200, request_max_body_size=_MAX_BODY, summary="Send the assistant a message")
async def send_message(request: AnyRequest, canvas: str, data: NewMessage) -> Record:
    assistant, asker = await _admitted(request, canvas)
    chat = await assistant.send(replace(asker, provider=data.provider_id, view=data.view), data.chat_id, data.text)
    return {"ok": True, "chatId": chat.id}


@get(_CHAT, summary="Read a chat, with the response under way")
async def read_chat(request: AnyRequest, canvas: str, chat: str) -> Record:
    assistant, asker = await _admitted(request, canvas)
    found = await assistant.chats.open(asker.shelf, chat)
    return {"ok": True, "running": found.task is not None, "exchanges": msgspec.to_builtins(found.exchanges)}


@get(_CHAT + "/undone", summary="Get a chat's undone turns, each with the turn that undid it")
async def read_undone(request: AnyRequest, canvas: str, chat: str) -> Record:
    assistant, asker = await _admitted(request, canvas)
    return {"ok": True, "undone": await assistant.undone(asker, await assistant.chats.open(asker.shelf, chat))}


@post(_CHAT + "/retry", status_code=200, request_max_body_size=_MAX_BODY, summary="Send a chat's last message again")
async def retry(request: AnyRequest, canvas: str, chat: str, data: Again) -> Record:
    assistant, asker = await _admitted(request, canvas)
    await assistant.retry(replace(asker, provider=data.provider_id, view=data.view), chat)
    return {"ok": True, "chatId": chat}


@post(_CHAT + "/stop", status_code=200, summary="Stop a chat's response")
async def stop(request: AnyRequest, canvas: str, chat: str) -> Record:
    assistant, asker = await _admitted(request, canvas)
    await assistant.stop(await assistant.chats.open(asker.shelf, chat))
    return {"ok": True}


@delete(_CHAT, status_code=200, summary="Delete a chat. Its changes to the canvas stay")
async def delete_chat(request: AnyRequest, canvas: str, chat: str) -> Record:
    assistant, asker = await _admitted(request, canvas)
    await assistant.stop(await assistant.chats.open(asker.shelf, chat))
    await assistant.chats.remove(asker.shelf, chat)
    return {"ok": True}


@websocket(_CHAT + "/live")
async def follow_chat(socket: WebSocket[Any, Any, Any], canvas: str, chat: str) -> None:
    """The whole chat, and then each change."""
    await socket.accept()
    with suppress(OSError, RuntimeError, WebSocketDisconnect):
        try:
            await _follow(socket, canvas, chat)
        except Refusal as refusal:
            await socket.send_json({"type": "refused", **refusal.envelope()})
        await socket.close()


async def _follow(socket: WebSocket[Any, Any, Any], canvas: str, chat_id: str) -> None:
    assistant, asker = await _admitted(socket, canvas)
    chat, unsent = await assistant.chats.open(asker.shelf, chat_id), asyncio.Queue[bytes]()

    def tell(message: Record) -> None:
        unsent.put_nowait(msgspec.json.encode(message))
        if unsent.qsize() > _MAX_UNSENT:
            sending.cancel()

    async def send() -> None:
        with suppress(OSError, RuntimeError, WebSocketDisconnect):
            while True:
                await socket.send_text(await unsent.get())

    def end() -> None:
        sending.cancel()

    with gateway_of(socket.scope).tokens.while_in_force(asker.person, end):
        sending, closed = asyncio.create_task(send()), asyncio.ensure_future(socket.receive())
        tell({"type": "chat", "exchanges": chat.exchanges})
        chat.watchers.add(tell)
        try:
            await asyncio.wait([sending, closed], return_when=asyncio.FIRST_COMPLETED)
        finally:
            chat.watchers.remove(tell)
            sending.cancel()
            closed.cancel()


ROUTES = [list_chats, send_message, read_chat, read_undone, retry, stop, delete_chat, follow_chat]
