"""Where NATS is and how to be let in. It comes from the environment, so that every process and command has it."""

import base64
import os
import re
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from impasto.canvas.refusal import Refusal, invalid

_BETWEEN_URLS = re.compile(r",(?![^,/]*@)")  # A password may hold a comma.
_JWT = re.compile(rb"eyJ[\w-]+\.[\w-]+\.[\w-]+")
_SEED = re.compile(rb"\bSU[A-Z2-7]{56}\b")


def options_for(urls: str) -> dict[str, Any]:
    """For nats-py's `connect`. The secrets are taken out of the URLs, so that no message about a server holds one."""
    options: dict[str, Any] = {"servers": []}
    for url in filter(None, map(str.strip, _BETWEEN_URLS.split(urls))):
        try:
            parts = urlsplit(url if "://" in url else f"nats://{url}")
            if parts.scheme not in ("nats", "tls") or not parts.hostname or parts.port == 0 or "@" in parts.path:
                raise ValueError
        except ValueError:
            raise _bad_url() from None
        options["servers"].append(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}")
        if parts.password is not None:
            options |= {"user": unquote(parts.username or ""), "password": unquote(parts.password)}
        elif parts.username:
            options["token"] = unquote(parts.username)
    if not options["servers"]:
        raise _bad_url()
    return options | _credentials() | _tls()


def _bad_url() -> Refusal:
    hint = "Write nats://HOST:PORT or tls://USER:PASSWORD@HOST:PORT, with commas between. Percent-encode a password."
    return invalid("BAD_SETTING", "The URL of NATS cannot be read.", hint)


def _credentials() -> dict[str, Any]:
    """nats-py's own reader never returns from a file that lacks a JWT, and takes a carriage return for part of one."""
    if not (path := os.environ.get("IMPASTO_NATS_CREDS")):
        return {}
    import nkeys  # type: ignore[import-untyped]

    def sign(nonce: str) -> bytes:
        return base64.b64encode(nkeys.from_seed(bytearray(find(_SEED))).sign(nonce.encode()))

    def find(pattern: re.Pattern[bytes]) -> bytes:
        """The file is read for each connection, so that it can be renewed."""
        found = pattern.search(Path(path).read_bytes())
        return found[0] if found else b""

    try:
        seed, has_jwt = find(_SEED), bool(find(_JWT))
    except OSError as error:
        raise _bad_file("IMPASTO_NATS_CREDS", error.strerror) from None
    if not seed:
        raise _bad_file("IMPASTO_NATS_CREDS", "it holds no user's nkey seed")
    return {"signature_cb": sign, "user_jwt_cb": lambda: find(_JWT)} if has_jwt else {"nkeys_seed_str": seed.decode()}


def _tls() -> dict[str, Any]:
    """With any of these, a server that offers no TLS is refused."""
    authority, certificate, key = (os.environ.get(f"IMPASTO_NATS_{name}") or None for name in ("CA", "CERT", "KEY"))
    if not (authority or certificate or key):
        return {}
    try:
        context = ssl.create_default_context(cafile=authority)
    except OSError as error:
        raise _bad_file("IMPASTO_NATS_CA", error.strerror) from None
    if certificate or key:
        try:
            context.load_cert_chain(certificate or "", key, password="")  # Or OpenSSL would ask at the terminal.
        except OSError as error:
            raise _bad_file("IMPASTO_NATS_CERT or IMPASTO_NATS_KEY", error.strerror) from None
    return {"tls": context}


def _bad_file(setting: str, cause: str | None) -> Refusal:
    """It does not repeat the value, which may be the secret itself in the place of its path."""
    reason = f"The file that {setting} names cannot be used: {cause}."
    return invalid("BAD_SETTING", reason, "Give the path of a NATS credentials file, or of unencrypted PEM for TLS.")
