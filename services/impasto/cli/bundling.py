"""`impasto bundle` and `impasto open`. The server does the work, and is asked meanwhile how far it has got."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import httpx

from impasto.archive import MAX_BUNDLE_BYTES, bundle_too_large
from impasto.archive.progress import Progress
from impasto.canvas.refusal import failed
from impasto.cli import local, progress
from impasto.cli.canvases import path_of
from impasto.client.api import Api, Envelope
from impasto.embedded.folder import ConnectionInfo

_CHUNK = 2**20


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
    with _watched(info) as (http, _), http.stream("GET", f"{path_of(canvas)}/bundle") as response:
        if not response.is_success:
            response.read()
            local.checked(response.json())
        file.writelines(response.iter_bytes(_CHUNK))


def upload(info: ConnectionInfo, path: Path) -> Envelope:
    size = path.stat().st_size
    if size > MAX_BUNDLE_BYTES:
        raise bundle_too_large()
    with _watched(info) as (http, report), path.open("rb") as file:

        def chunks() -> Iterator[bytes]:
            while chunk := file.read(_CHUNK):
                report("Sending", file.tell(), size)
                yield chunk

        return local.checked(http.post("/api/bundles", content=chunks()).json())
