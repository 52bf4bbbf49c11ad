"""Tokens. Only their hashes are stored, in NATS key-value, and every request is checked against a copy in memory."""

import asyncio
import hashlib
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from impasto.canvas.refusal import Refusal, blocked, failed, invalid, quoted
from impasto.canvas.values import Id, Name
from impasto.cluster.cluster import Cluster
from impasto.engine.ids import random_id
from impasto.engine.rights import FIRST_USER, Caller, Maturity, Role, forbidden, maturity_at
from impasto.eventlog.keyvalue import Bucket

_MAX_CHAIN = 32
_CHANGED = "token"


class Level(Struct, rename="camel", forbid_unknown_fields=True, kw_only=True):
    """An agent's maturity, given directly or as a score."""

    maturity: Maturity | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None

    def settled(self) -> Maturity | None:
        if self.confidence is None:
            return self.maturity
        scored = maturity_at(self.confidence)
        if self.maturity not in (None, scored):
            reason = f"A confidence of {self.confidence} means {scored}, but the maturity is {self.maturity}."
            raise invalid("INVALID_ARGUMENTS", reason, "Give one of the two.")
        return scored


class Grant(Level, kw_only=True):
    """What a new token is to allow."""

    name: Annotated[Name, Meta(min_length=1)]
    kind: Literal["human", "agent"]
    role: Role = "editor"
    canvas_id: Id | None = None
    presents_to: Annotated[tuple[Id, ...], Meta(max_length=1_000, description="Users besides an agent's issuer.")] = ()


class Token(Grant, forbid_unknown_fields=False, kw_only=True):
    id: str
    user: str
    issuer: str | None
    """The id of the token that made it."""
    created: float
    revoked: bool = False
    changes: int = 0
    """How often it has been changed."""


def unauthenticated(reason: str = "The token is unknown or has been revoked.") -> Refusal:
    return blocked(
        "UNAUTHENTICATED", reason, "Send `Authorization: Bearer TOKEN`, or open the link that the server printed."
    )


def hash_of(secret: str) -> str:
    # The secret is 256 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Tokens:
    def __init__(self, bucket: Bucket, cluster: Cluster) -> None:
        self._bucket, self.cluster = bucket, cluster
        self._revision = 0
        self._reading = asyncio.Lock()
        cluster.catch_up = self.catch_up
        cluster.offer(_CHANGED, self._told_of_change)
        self._by_id: dict[str, tuple[str, Token]] = {}
        self._callers: dict[str, Caller] = {}
        """By hash, and only for tokens in force."""
        self._watchers: dict[Callable[[], None], Caller] = {}

    async def catch_up(self) -> None:
        """Bring the copy in step with the store."""
        async with self._reading:
            async for revision, secret_hash, value in self._bucket.changes(self._revision):
                self._take(secret_hash, msgspec.json.decode(value, type=Token))
                self._revision = revision

    async def _told_of_change(self, change: bytes) -> bytes:
        secret_hash, token = msgspec.json.decode(change, type=tuple[str, Token])
        if token.issuer is not None and token.issuer not in self._by_id:
            await self.catch_up()
        self._take(secret_hash, token)
        return b""

    def authenticate(self, secret: str | None) -> Caller:
        if not secret:
            raise unauthenticated("This request has no token.")
        if (caller := self._callers.get(hash_of(secret))) is None:
            raise unauthenticated()
        return caller

    def check(self, caller: Caller) -> None:
        if caller.token not in self._by_id or self._by_id[caller.token][0] not in self._callers:
            raise unauthenticated()

    @contextmanager
    def while_in_force(self, caller: Caller, revoked: Callable[[], None]) -> Iterator[None]:
        """Call `revoked` if the caller's token is revoked meanwhile."""
        self.check(caller)
        self._watchers[revoked] = caller
        try:
            yield
        finally:
            del self._watchers[revoked]

    async def owner_secret(self, known: str | None) -> str:
        """The first user's token: the known one if it still works, or else a new one."""
        caller = self._callers.get(hash_of(known)) if known else None
        if known and caller is not None and caller.user == FIRST_USER:
            return known
        token = Token(
            name=FIRST_USER,
            kind="human",
            role="owner",
            id=random_id(10),
            user=FIRST_USER,
            issuer=None,
            created=time.time(),
        )
        return await self._mint(token)

    async def issue(self, issuer: Caller, grant: Grant) -> tuple[Token, str]:
        """The caller must already be known to reach `grant.canvas_id`."""
        shares = grant.kind == "human" and grant.canvas_id is not None and grant.role != "owner"
        if not issuer.is_human_editor or (issuer.role != "owner" and not shares):
            raise forbidden("Only a human owner makes tokens. A human editor may share one canvas with another person.")
        if issuer.canvas is not None and grant.canvas_id != issuer.canvas:
            raise forbidden(f"This token is for canvas {issuer.canvas} alone, and so must be those that it makes.")
        if grant.kind == "human" and grant.settled() is not None:
            raise invalid("INVALID_ARGUMENTS", "Only an agent has a maturity.", "Leave it out.")
        if len(issuer.issuers) >= _MAX_CHAIN:
            raise forbidden(f"This token is {_MAX_CHAIN} shares away from the owner's, and cannot be shared further.")
        for user in grant.presents_to:
            if grant.kind != "agent" or user not in self.addressable(issuer):
                raise forbidden(
                    f"presentsTo is for an agent, with ids of users whom you may present to: {quoted(user)}."
                )
        token_id = random_id(10)
        fields: dict[str, Any] = msgspec.structs.asdict(grant) | {
            "maturity": (grant.settled() or "SUPERVISED") if grant.kind == "agent" else None
        }
        token = Token(**fields, id=token_id, user=token_id, issuer=issuer.token, created=time.time())
        return token, await self._mint(token)

    def addressable(self, caller: Caller) -> dict[str, str]:
        """The names, by user id, of the people whom a caller may present to."""
        own = (caller.account, *caller.presents_to)
        is_first = caller.user == FIRST_USER and caller.kind == "human"
        people = (other for other in self._callers.values() if other.kind == "human" and other.canvas is None)
        return {person.user: person.name for person in people if is_first or person.user in own}

    def managed_by(self, caller: Caller) -> list[Token]:
        """The tokens in force that stem from this caller. For the first user, all but the one in use."""
        return [
            self._by_id[other.token][1]
            for other in self._callers.values()
            if other.token != caller.token and (caller.user in other.issuers or caller.user == FIRST_USER)
        ]

    async def revoke(self, caller: Caller, token_id: str) -> None:
        """This also ends every token that stems from it."""
        if not caller.is_human_editor:
            raise forbidden("Only a person who made a token can revoke it.")
        await self._change(self._managed(caller, token_id)[0], revoked=True)

    async def revoke_those_for(self, canvas: str) -> None:
        for secret_hash, token in list(self._by_id.values()):
            if token.canvas_id == canvas and not token.revoked:
                await self._change(secret_hash, revoked=True)

    async def set_level(self, caller: Caller, token_id: str, level: Level) -> Token:
        """It holds from the agent's next call."""
        if not caller.is_human_owner:
            raise forbidden("Only a human owner changes an agent's level.")
        if (maturity := level.settled()) is None:
            raise invalid("INVALID_ARGUMENTS", "No level is given.", "Give a maturity, or a confidence from 0 to 1.")
        secret_hash, token = self._managed(caller, token_id)
        if token.kind != "agent":
            raise invalid("INVALID_ARGUMENTS", "Only an agent has a maturity.", "A person's role sets their rights.")
        return await self._change(secret_hash, maturity=maturity, confidence=level.confidence)

    def has_user(self, user: str) -> bool:
        """Whether a token of theirs is in force. Any user but the first has one token, whose id is the user's."""
        return user == FIRST_USER or (user in self._by_id and self._by_id[user][0] in self._callers)

    def _managed(self, caller: Caller, token_id: str) -> tuple[str, Token]:
        if all(token.id != token_id for token in self.managed_by(caller)):
            reason = f"There is no token {quoted(token_id)} that you manage."
            raise invalid("UNKNOWN_TOKEN", reason, "GET /api/tokens lists them.")
        return self._by_id[token_id]

    async def _mint(self, token: Token) -> str:
        secret = "imp_" + secrets.token_urlsafe(32)
        await self._bucket.put(hash_of(secret), msgspec.json.encode(token))
        await self._tell_all(hash_of(secret), token)
        return secret

    async def _change(self, secret_hash: str, **fields: Any) -> Token:
        """By compare-and-set, or a new level that is stored just after a revocation would bring the token back."""
        while entry := await self._bucket.entry(secret_hash):
            token = msgspec.json.decode(entry[0], type=Token)
            token = msgspec.structs.replace(token, changes=token.changes + 1, **fields)
            if await self._bucket.replace(secret_hash, msgspec.json.encode(token), entry[1]):
                await self._tell_all(secret_hash, token)
                return token
        raise invalid("UNKNOWN_TOKEN", "That token is no longer stored.", "GET /api/tokens lists them.")

    async def _tell_all(self, secret_hash: str, token: Token) -> None:
        """A node that does not answer serves no one until it has renewed its lease, and then it has caught up."""
        try:
            await self.cluster.ask_all(_CHANGED, msgspec.json.encode((secret_hash, token)))
        except Refusal as refusal:  # Its own code would promise that nothing is stored.
            reason = "The change is stored, but the other nodes could not be told, and may not hold to it yet."
            raise failed("OUTCOME_UNKNOWN", reason, "Look again in a few seconds.") from refusal

    def _take(self, secret_hash: str, token: Token) -> None:
        known = self._by_id.get(token.id)
        if known is not None and (known[1].revoked or known[1].changes > token.changes):
            return  # The store's echo of an older write must not bring a token or its level back.
        self._by_id[token.id] = secret_hash, token
        if not token.revoked:
            self._admit(secret_hash, token)
            return
        self._callers.pop(secret_hash, None)
        for other_hash, other in list(self._callers.items()):
            self._admit(other_hash, self._by_id[other.token][1])
        for revoked, caller in list(self._watchers.items()):
            if self._by_id[caller.token][0] not in self._callers:
                revoked()

    def _admit(self, secret_hash: str, token: Token) -> None:
        """A token is in force while its issuer's is. Issuers are older, so they are always settled first."""
        issuer = self._callers.get(self._by_id[token.issuer][0]) if token.issuer in self._by_id else None
        if token.issuer is not None and issuer is None:
            self._callers.pop(secret_hash, None)
            return
        issuers = (issuer.user, *issuer.issuers) if issuer else ()
        self._callers[secret_hash] = Caller(
            token.id,
            token.user,
            token.name,
            token.kind,
            token.role,
            token.maturity,
            token.canvas_id,
            issuers,
            token.presents_to,
        )
