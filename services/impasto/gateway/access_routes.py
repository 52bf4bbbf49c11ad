"""Tokens, and signing a browser in."""

import msgspec
from litestar import Response, delete, get, patch, post

from impasto.canvas.values import Record
from impasto.engine.rights import forbidden
from impasto.gateway.audited import audited
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.guard import bearer, connection_of, cookie_name, cookie_port
from impasto.gateway.tokens import Grant, Level, unauthenticated

_COOKIE_SECONDS = 365 * 24 * 3600


@post("/api/tokens", status_code=200, summary="Make a token. Its secret is shown this once")
async def make_token(request: AnyRequest, data: Grant) -> Record:
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    async with audited(request, "make_token", msgspec.to_builtins(data)):
        if data.canvas_id is not None:
            await gateway.engine.reach(data.canvas_id, caller)
        token, secret = await gateway.tokens.issue(caller, data)
    return {"ok": True, "token": secret, **msgspec.to_builtins(token)}


@get("/api/tokens", summary="List the tokens that you can revoke")
async def list_tokens(request: AnyRequest) -> Record:
    caller = connection_of(request.scope).caller
    if not caller.is_human_editor:
        raise forbidden("Only a person who can make tokens can list them.")
    return {"ok": True, "tokens": gateway_of(request.scope).tokens.managed_by(caller)}


@delete("/api/tokens/{token:str}", status_code=200, summary="Revoke a token by its id, and those that it made")
async def revoke_token(request: AnyRequest, token: str) -> Record:
    async with audited(request, "revoke_token", {"tokenId": token}):
        await gateway_of(request.scope).tokens.revoke(connection_of(request.scope).caller, token)
    return {"ok": True}


@patch("/api/tokens/{token:str}", summary="Change an agent's level, directly or by a confidence score")
async def set_level(request: AnyRequest, token: str, data: Level) -> Record:
    async with audited(request, "set_level", {"tokenId": token, **msgspec.to_builtins(data)}):
        changed = await gateway_of(request.scope).tokens.set_level(connection_of(request.scope).caller, token, data)
    return {"ok": True, **msgspec.to_builtins(changed)}


@get("/api/session", summary="Say whose token this is")
async def who_am_i(request: AnyRequest) -> Record:
    connection = connection_of(request.scope)
    caller = connection.caller
    if connection.canvas is not None:
        await gateway_of(request.scope).engine.reach(connection.canvas, caller)
    return {
        "ok": True,
        "user": caller.user,
        "name": caller.name,
        "kind": caller.kind,
        "role": caller.role,
        "maturity": caller.maturity,
        "canvasId": caller.canvas,
        "url": gateway_of(request.scope).toolbox.services.url,
    }


@post("/api/session", status_code=200, summary="Swap a bearer token for a cookie")
async def sign_in(request: AnyRequest) -> Response[Record]:
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    if (secret := bearer(request.headers.get("authorization", ""))) is None:
        raise unauthenticated("Signing in takes a bearer token.")
    answer, url = Response({"ok": True}), gateway.toolbox.services.url
    if caller.canvas is None:  # The link opened last decides who this browser is.
        for name in request.cookies:
            if name.startswith(cookie_name(cookie_port(url), None) + "_"):
                answer.delete_cookie(name)
    answer.set_cookie(
        cookie_name(cookie_port(url), caller.canvas),
        secret,
        max_age=_COOKIE_SECONDS,
        httponly=True,
        secure=url.startswith("https:"),
        samesite="lax",
    )
    return answer


ROUTES = [make_token, list_tokens, revoke_token, set_level, who_am_i, sign_in]
