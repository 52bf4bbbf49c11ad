"""What every HTTP request and WebSocket passes first: its Host, its Origin and its token."""

import ipaddress
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any, cast
from urllib.parse import parse_qsl, urlsplit

import structlog
from litestar.connection import ASGIConnection
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Receive, Scope, Send

from impasto.canvas.refusal import Refusal, blocked, invalid
from impasto.engine.ids import request_id
from impasto.gateway.refusing import refuse
from impasto.gateway.tokens import Tokens
from impasto.tools.call import Connection

_PUBLIC = re.compile(r"/(|agents|audit|sw\.js|healthz|readyz|metrics|openapi\.json|favicon\.ico|(c|assets|fonts)/.*)")
_CANVAS_IN_PATH = re.compile(r"/(?:api/canvases|sync)/([^/]+)")
_INSTANCE = re.compile(r"[\w.-]{0,64}", re.ASCII)
_ALIAS = re.compile(r"[^()\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]{1,40}")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def cookie_port(url: str) -> int:
    """That of the public URL, and not the listener's, so that all the nodes behind a proxy name a cookie alike."""
    parts = urlsplit(url)
    return parts.port or (443 if parts.scheme == "https" else 80)


def cookie_name(port: int, canvas: str | None) -> str:
    """Browsers share cookies between ports. A share link has its own cookie, so it signs no one out elsewhere."""
    return f"impasto_{port}_{canvas}" if canvas else f"impasto_{port}"


def connection_of(scope: Scope) -> Connection:
    """Fails for a request that was not authenticated, so a route cannot be left open by mistake."""
    return cast(Connection, scope["state"]["connection"])


class Guard:
    def __init__(self, app: ASGIApp, tokens: Tokens, url: str, host: str) -> None:
        self._app, self._tokens, self._port = app, tokens, cookie_port(url)
        self._public = urlsplit(url)
        self._is_exposed = host not in _LOOPBACK
        self._names = {*_LOOPBACK, host, self._public.hostname}
        self._check_site = lru_cache(maxsize=64)(self._check_site_once)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        structlog.contextvars.bind_contextvars(request=request_id())
        try:
            self._check_site(headers.get(b"host", b""), headers.get(b"origin"))
            if not _PUBLIC.fullmatch(scope["path"]):
                if not self._tokens.cluster.is_in_force:
                    await self._tokens.cluster.in_force()
                scope.setdefault("state", {})["connection"] = self._authenticate(scope, headers)
        except Refusal as refusal:
            await refuse(scope, send, refusal)
        else:
            await self._app(scope, receive, send)

    def _check_site_once(self, host: bytes, origin: bytes | None) -> None:
        """The Host check stops DNS rebinding. The Origin check stops other sites from using a browser's cookie."""
        authority = host.decode("latin-1").lower()
        name = re.sub(r":\d+$", "", authority).strip("[]")
        if name not in self._names and not (self._is_exposed and _is_address(name)):
            raise blocked("FOREIGN_HOST", "The Host header does not name this server.", "Start it with --public-url.")
        own = (f"http://{authority}", f"{self._public.scheme}://{self._public.netloc}".lower())
        if origin is not None and origin.decode("latin-1").lower() not in own:
            raise blocked("FOREIGN_ORIGIN", "Requests from other sites are refused.", "Use this server's own pages.")

    def _authenticate(self, scope: Any, headers: dict[bytes, bytes]) -> Connection:
        query = dict(parse_qsl(scope["query_string"].decode("latin-1"))) if scope["query_string"] else {}
        canvas, instance = query.get("canvas"), query.get("instance", "")
        secret = bearer(headers.get(b"authorization", b"").decode("latin-1"))
        if secret is None and scope["type"] == ScopeType.WEBSOCKET:
            secret = query.get("token")  # A browser's WebSocket cannot set a header.
        if secret is None:
            cookies = ASGIConnection[Any, Any, Any, Any](scope).cookies
            in_path = _CANVAS_IN_PATH.match(scope["path"])
            names = (cookie_name(self._port, in_path[1] if in_path else canvas), cookie_name(self._port, None))
            secret = cookies.get(names[0]) or cookies.get(names[1])
        caller = self._tokens.authenticate(secret)
        if instance and not _INSTANCE.fullmatch(instance):
            raise invalid(
                "INVALID_ARGUMENTS", "An instance is up to 64 letters, digits, dots and dashes.", "Shorten it."
            )
        if (alias := query.get("alias", "").strip()) and caller.kind == "human":
            caller = replace(caller, name=_known_as(alias, caller.name))
        return Connection(caller, canvas, instance)


def _known_as(alias: str, name: str) -> str:
    """People on one share link tell themselves apart. The token's name stays, so no one passes for another user."""
    if not _ALIAS.fullmatch(alias):
        raise invalid(
            "INVALID_ARGUMENTS", "An alias is one line of up to 40 characters, with no brackets.", "Change it."
        )
    return name if alias == name else f"{alias} ({name})"


def bearer(authorization: str) -> str | None:
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
