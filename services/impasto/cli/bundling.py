"""`impasto bundle` and `impasto open`. The server does the work, and is asked meanwhile how far it has got."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

import httpx

from impasto.archive.progress import Progress
from impasto.canvas.refusal import failed, invalid
from impasto.cli import local, progress
from impasto.client.api import Api, Envelope
from impasto.embedded.folder import ConnectionInfo

_CHUNK, _MAX_BYTES = 2**20, 2 * 2**30


@contextmanager
def _watched(info: ConnectionInfo) -> Iterator[tuple[httpx.Client, Progress]]:
    finished, api = threading.Event(), Api(info.url, info.token)
    headers = {"authorization": f"Bearer {info.token}"}

    def watch() -> None:
        with suppress(OSError):
            while not finished.wait(0.25):
                for work in api.request("GET", "/api/status").get("work", ())[-1:]:
                    report(work["step"], work["done"], work["total"])

    with (
        progress.shown() as report,
        httpx.Client(base_url=info.url, headers=headers, timeout=None, trust_env=False) as http,
    ):
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield http, report
        except httpx.TransportError as error:
            raise failed("UNREACHABLE", f"The server went away ({error}).", "Try again.") from None
        finally:
            finished.set()


def download(info: ConnectionInfo, canvas: str, file: IO[bytes]) -> None:
    with _watched(info) as (http, _), http.stream("GET", f"/api/canvases/{quote(canvas, safe='')}/bundle") as response:
        if not response.is_success:
            response.read()
            local.checked(response.json())
        file.writelines(response.iter_bytes(_CHUNK))


def upload(info: ConnectionInfo, path: Path) -> Envelope:
    size = path.stat().st_size
    if size > _MAX_BYTES:
        raise invalid("TOO_LARGE", "A bundle can be at most 2 GiB.", "Move a larger canvas with a backup.")
    with _watched(info) as (http, report), path.open("rb") as file:

        def chunks() -> Iterator[bytes]:
            while chunk := file.read(_CHUNK):
                report("Sending", file.tell(), size)
                yield chunk

        return local.checked(http.post("/api/bundles", content=chunks()).json())
