"""The providers that the owner has saved. They are one value in NATS key-value, with each key sealed."""

import asyncio
import os
import re
import secrets
from collections.abc import Callable
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from impasto.canvas.refusal import Refusal, blocked, invalid
from impasto.canvas.values import Id, Name, Record
from impasto.cluster import leases
from impasto.eventlog.log import EventLog
from impasto.models.presets import PRESETS, ProviderKind
from impasto.models.vault import Vault
from impasto.models.wire import Endpoint, without_key

MAX_PROVIDERS = 50
_IN_SETTINGS = "in the assistant's settings"
_ONE_SECRET = "Give every node the same IMPASTO_SECRET_KEY, or the same secret.key."

_HOSTED = {urlsplit(preset.base_url).hostname for preset in PRESETS.values() if preset.key == "required"}
_PASTED_PATH = {
    "anthropic": re.compile(r"/v1(/messages)?$"),
    "openai": re.compile(r"/chat/completions$"),
    "gemini": re.compile(r"/v1(beta)?$"),
}
"""People paste more of the address than the client wants."""


class Form(Struct, rename="camel", forbid_unknown_fields=True, kw_only=True):
    """A provider as the owner enters it."""

    id: Id | None = None
    kind: ProviderKind
    name: Name = ""
    base_url: Annotated[str, Meta(max_length=2000)] = ""
    model: Name = ""
    key: Annotated[str, Meta(max_length=4000, description="Leave it out to keep the saved one.")] | None = None
    images: bool | None = None
    default: bool = False
    guests: Annotated[bool, Meta(description="Whether people on share links may use it.")] = False


class Provider(Struct, rename="camel"):
    id: str
    kind: ProviderKind
    name: str
    base_url: str
    model: str
    images: bool
    sealed_key: bytes | None
    guests: bool = False


class Providers:
    """The first is the default."""

    def __init__(self, log: EventLog, vault: Vault) -> None:
        self._log, self._vault = log, vault

    async def all(self) -> list[Provider]:
        stored = await (await self._log.bucket("assistant")).get("providers")
        return msgspec.json.decode(stored, type=list[Provider]) if stored else []

    async def usable(self, *, by_guest: bool) -> list[Provider]:
        """Any editor can make a share link and pass it on, so a link spends nothing unless the owner allows it."""
        return [provider for provider in await self.all() if provider.guests or not by_guest]

    async def described(self, *, for_owner: bool, by_guest: bool) -> list[Record]:
        rows = []
        for provider in await self.usable(by_guest=by_guest):
            row: Record = {"id": provider.id, "name": provider.name, "model": provider.model}
            if for_owner:
                key = "none" if not provider.sealed_key else "saved" if await self._key(provider) else "unreadable"
                row |= {"kind": provider.kind, "baseUrl": provider.base_url, "key": key}
                row |= {"images": provider.images, "guests": provider.guests}
            rows.append(row)
        return rows

    async def save(self, form: Form) -> str:
        base_url, key = _base_url(form), _cleaned_key(form)
        if not form.model.strip():
            raise invalid("INVALID_ARGUMENTS", "No model is chosen.", "Type its name, or use Browse models.")
        preset, provider_id = PRESETS[form.kind], form.id or secrets.token_hex(5)
        name, images = form.name.strip() or preset.label, preset.images if form.images is None else form.images
        sealed = await self._sealed(key, base_url) if key else None

        def edit(providers: list[Provider]) -> None:
            old = _among(providers, form.id) if form.id else next((p for p in providers if p.id == provider_id), None)
            if old is None and len(providers) >= MAX_PROVIDERS:
                raise invalid("TOO_LARGE", f"There can be at most {MAX_PROVIDERS} providers.", "Remove one.")
            kept = old.sealed_key if old and old.base_url == base_url and key is None else sealed
            new = Provider(provider_id, form.kind, name, base_url, form.model.strip(), images, kept, form.guests)
            place = 0 if form.default else providers.index(old) if old else len(providers)
            if old:
                providers.remove(old)
            providers.insert(place, new)

        await self._change(edit)
        return provider_id

    async def remove(self, provider_id: str) -> None:
        await self._change(lambda providers: providers.remove(_among(providers, provider_id)))

    async def chosen(self, provider_id: str | None, *, by_guest: bool) -> Provider:
        if not (providers := await self.usable(by_guest=by_guest)):
            raise no_model(for_guests=by_guest)
        return providers[0] if provider_id is None else _among(providers, provider_id)

    async def endpoint(self, provider: Provider) -> Endpoint:
        key = await self._key(provider)
        if provider.sealed_key and key is None:
            reason = f"The key for {provider.name} was saved under a secret that this server does not have."
            raise blocked("NO_KEY", reason, f"{_ONE_SECRET} Or the owner can save the key again {_IN_SETTINGS}.")
        return _complete(Endpoint(provider.kind, provider.name, provider.base_url, provider.model, key))

    async def trial(self, form: Form) -> Endpoint:
        """For settings that are not saved yet. A saved key opens only if the base URL is still its own."""
        base_url, key = _base_url(form), _cleaned_key(form)
        if key is None and form.id is not None and (sealed := _among(await self.all(), form.id).sealed_key):
            key = await asyncio.to_thread(self._vault.open, sealed, base_url)
        name = form.name.strip() or PRESETS[form.kind].label
        return _complete(Endpoint(form.kind, name, base_url, form.model.strip(), key or None))

    async def without_keys(self, text: str) -> str:
        """For a message into which someone may have pasted one."""
        for key in await self.saved_keys():
            text = without_key(text, key)
        return text

    async def saved_keys(self) -> list[str]:
        return [key for provider in await self.all() if (key := await self._key(provider))]

    async def secret_state(self) -> tuple[str | None, int]:
        """The mark of this node's secret, and how many saved keys it does not open."""
        keys = [await self._key(provider) for provider in await self.all() if provider.sealed_key]
        return await asyncio.to_thread(self._vault.mark), keys.count(None)

    async def _key(self, provider: Provider) -> str | None:
        if provider.sealed_key is None:
            return None
        return await asyncio.to_thread(self._vault.open, provider.sealed_key, provider.base_url)

    async def _sealed(self, key: str, base_url: str) -> bytes:
        """A secret that one of several machines made up would open nothing on the others."""
        if await asyncio.to_thread(self._vault.mark) is None:
            living = await leases.living(await self._log.bucket(leases.BUCKET))
            if len({lease.seat.partition("/")[0] for lease, _ in living.values()}) > 1:
                raise blocked("NO_SECRET", "This node has no secret to encrypt the key with.", _ONE_SECRET)
        return await asyncio.to_thread(self._vault.seal, key, base_url)

    async def _change(self, edit: Callable[[list[Provider]], None]) -> None:
        def edited(stored: bytes | None) -> bytes:
            edit(providers := msgspec.json.decode(stored or b"[]", type=list[Provider]))
            return msgspec.json.encode(providers)

        await (await self._log.bucket("assistant")).change("providers", edited)


def no_model(*, for_guests: bool = False) -> Refusal:
    if for_guests:
        return blocked("NO_MODEL", "No model is set up for share links.", f"The owner can allow one {_IN_SETTINGS}.")
    return blocked("NO_MODEL", "No model is set up.", f"The owner can add a provider {_IN_SETTINGS}.")


def _among(providers: list[Provider], provider_id: str) -> Provider:
    for provider in providers:
        if provider.id == provider_id:
            return provider
    raise invalid("NOT_FOUND", "That provider is not set up, or has been removed.", "Choose another model.")


def _complete(endpoint: Endpoint) -> Endpoint:
    if os.environ.get("IMPASTO_OFFLINE") and urlsplit(endpoint.base_url).hostname in _HOSTED:
        raise blocked(
            "OFFLINE",
            f"This server runs with IMPASTO_OFFLINE, and does not call {endpoint.name}.",
            "Use a local model.",
        )
    if endpoint.key is None and PRESETS[endpoint.kind].key == "required":
        hint = f"The owner can add one {_IN_SETTINGS}. After a change of the base URL it must be saved again."
        raise blocked("NO_KEY", f"{endpoint.name} needs an API key.", hint)
    return endpoint


def _base_url(form: Form) -> str:
    """No message repeats what was typed, which may be a key in the wrong field."""
    preset, hint = PRESETS[form.kind], "Give an address such as http://localhost:8080/v1."
    text = form.base_url.strip() or preset.base_url
    try:
        url = urlsplit(text)
        is_address = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_address = False
    if not is_address or " " in text or not text.isprintable():
        raise invalid("INVALID_ARGUMENTS", "The base URL is not an http or https address.", hint)
    if "@" in url.netloc or url.query or url.fragment:
        reason = "A base URL has no user name, password, query or fragment."
        raise invalid("INVALID_ARGUMENTS", reason, "Put a key in the key's field, where it is encrypted.")
    return f"{url.scheme}://{url.netloc.lower()}{_PASTED_PATH[preset.api].sub('', url.path.rstrip('/'))}"


def _cleaned_key(form: Form) -> str | None:
    if form.key is None:
        return None
    key = form.key.strip(" \t\r\n\xa0\ufeff\u200b\"'").removeprefix("Bearer ")
    if not re.fullmatch(r"[!-~]*", key):
        raise invalid("INVALID_ARGUMENTS", "The key has a space or a character that no key has.", "Copy it again.")
    return key
