"""Fetching a URL that a caller names: over HTTPS, from public addresses only, within limits of size and time."""

import asyncio
import os
import socket
import ssl
from functools import cache
from typing import NamedTuple

import httpx

from impasto import __version__
from impasto.canvas.limits import MAX_FILE_BYTES
from impasto.canvas.refusal import Refusal, blocked, failed, invalid, quoted
from impasto.outside.addresses import is_public

_SECONDS, _CONNECT_SECONDS = 20, 5
_REDIRECTS = 5
# Nothing is unpacked, so the limit on what arrives is also the limit on memory.
_HEADERS = {"user-agent": f"Impasto/{__version__}", "accept-encoding": "identity"}


class Fetched(NamedTuple):
    content: bytes
    media_type: str


async def fetch_public(url: str, limit: int = MAX_FILE_BYTES, seconds: float = _SECONDS) -> Fetched:
    """A refusal for an HTTP error has its `status`."""
    try:
        async with asyncio.timeout(seconds):
            target, tls = httpx.URL(url), await asyncio.to_thread(_tls)
            for _ in range(_REDIRECTS + 1):
                found = await _get(target, tls, limit)
                if isinstance(found, Fetched):
                    return found
                target = target.join(found)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise invalid("INVALID_URL", f"{quoted(url)} is not a usable URL: {error}.", "Check it.") from None
    except TimeoutError:
        raise _unfetched(url, f"it took over {seconds:g} s") from None
    except (httpx.HTTPError, OSError) as error:
        raise _unfetched(url, str(error)[:200] or type(error).__name__) from None
    raise _unfetched(url, f"it redirects more than {_REDIRECTS} times")


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


async def _get(url: httpx.URL, tls: ssl.SSLContext, limit: int) -> Fetched | str:
    """The content, or where it redirects to."""
    host = url.raw_host.decode()
    *others, last = await _addresses(url)
    timeout = httpx.Timeout(None, connect=_CONNECT_SECONDS)
    async with httpx.AsyncClient(verify=tls, trust_env=False, timeout=timeout) as client:

        async def at(address: str) -> httpx.Response:
            # The address that was checked is the one dialled, so a second lookup cannot give another.
            headers, extensions = _HEADERS | {"host": url.netloc.decode()}, {"sni_hostname": host}
            request = httpx.Request("GET", url.copy_with(host=address), headers=headers, extensions=extensions)
            return await client.send(request, stream=True)

        for address in others:
            try:
                return await _read(url, await at(address), limit)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return await _read(url, await at(last), limit)


async def _read(url: httpx.URL, response: httpx.Response, limit: int) -> Fetched | str:
    if response.has_redirect_location:
        return response.headers["location"]
    if not response.is_success:
        raise _unfetched(str(url), f"the server answered {response.status_code}", status=response.status_code)
    content, stated = bytearray(), int(response.headers.get("content-length", 0))
    async for chunk in response.aiter_raw():
        content += chunk
        if max(stated, len(content)) > limit:
            raise invalid("TOO_LARGE", f"{quoted(str(url))} is over {limit / 2**20:g} MiB.", "Use a smaller file.")
    return Fetched(bytes(content), response.headers.get("content-type", "").partition(";")[0].strip())


async def _addresses(url: httpx.URL) -> list[str]:
    host, port = url.raw_host.decode(), url.port or 443
    if url.scheme != "https" or not host or url.userinfo or port > 65535:
        reason = f"{quoted(str(url.copy_with(userinfo=b'')))} is not a plain https: URL."
        raise invalid("INVALID_URL", reason, "Only HTTPS is fetched, with no user name or password, redirects too.")
    trusted = os.environ.get("IMPASTO_TRUSTED_HOSTS", "").lower().replace(",", " ").split()
    is_trusted = url.netloc.decode() in trusted
    if os.environ.get("IMPASTO_OFFLINE") and not is_trusted:
        raise blocked("OFFLINE", f"This server fetches nothing from {host}.", "Its owner has set IMPASTO_OFFLINE.")
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not is_trusted and not all(map(is_public, addresses)):
        hint = "Upload the file instead. The server's owner can allow a host with IMPASTO_TRUSTED_HOSTS."
        raise blocked("PRIVATE_ADDRESS", f"{host} is not a public address.", hint)
    return addresses


def _unfetched(url: str, cause: str, **details: int) -> Refusal:
    reason = f"{quoted(url)} could not be fetched: {cause.rstrip('.')}."
    return failed("FETCH_FAILED", reason, "Check the URL, or try again later.", **details)
