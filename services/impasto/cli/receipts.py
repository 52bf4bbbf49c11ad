"""A project's receipts: publishing one whole or not at all, and verifying it."""

import fcntl
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import msgspec
from PIL import Image

from impasto.canvas.refusal import Refusal, blocked, invalid, quoted
from impasto.canvas.values import Record
from impasto.cli.project import Project, write
from impasto.formats.scoped.audit import audit
from impasto.formats.scoped.request import Request, sha256
from impasto.formats.scoped.seal import shows

FOLDER = (".impasto", "receipts")
SCENES = ("before.excalidraw", "after.excalidraw")
PICTURES = ("before.png", "after.png")

_RECEIPT, _REQUEST = "receipt.json", "request.json"
_LOGGED = ("canvasId", "revision", "turnId", "warnings")
_PASSED = dict.fromkeys(("uniqueIds", "bindings", "protectedValues", "previews"), True)


class Verified(NamedTuple):
    receipt: Record
    files: dict[str, bytes]


def path_of(request_id: str, name: str) -> str:
    return "/".join((*FOLDER, request_id, name))


def receipt_for(request: Request, files: dict[str, bytes], logged: Record) -> Record:
    """All but `logged` follows from the request and the files, so verifying a receipt is making it again."""
    if sha256(files[SCENES[0]]) != request.base_hash.lower():
        raise _corrupt(request.request_id, f"{SCENES[0]} is not the file that the request was for")
    changes = audit(files[SCENES[0]], files[SCENES[1]], request.parsed())
    for name, scene in zip(PICTURES, SCENES, strict=True):
        if not shows(files[name], files[scene]):
            raise _corrupt(request.request_id, f"{name} is not the picture that was drawn of {scene}")
        try:
            Image.open(io.BytesIO(files[name]), formats=["PNG"]).load()
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
            raise _corrupt(request.request_id, f"{name} cannot be decoded") from None
    artifacts = {
        name: {"path": path_of(request.request_id, name), "sha256": sha256(files[name])} for name in SCENES + PICTURES
    }
    return {
        "schemaVersion": 1,
        "status": "complete",
        "requestId": request.request_id,
        "requestDigest": request.digest(),
        "inputPath": request.input_path,
        "inputHash": artifacts[SCENES[0]]["sha256"],
        "outputHash": artifacts[SCENES[1]]["sha256"],
        "changes": changes,
        "validation": _PASSED,
        "artifacts": artifacts,
        "receiptPath": path_of(request.request_id, _RECEIPT),
        **{name: logged[name] for name in _LOGGED},
    }


@contextmanager
def claimed(project: Project, request_id: str) -> Iterator[int]:
    """Gives an empty folder to publish from. Only one process has it, and the lock goes with a process that dies."""
    draft = f".{request_id}.partial"
    with project.folder(FOLDER, create=True) as receipts, project.folder((*FOLDER, draft), create=True) as folder:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have renamed or removed it just before letting go.
            is_ours = os.path.samestat(os.fstat(folder), os.stat(draft, dir_fd=receipts, follow_symlinks=False))
        except (BlockingIOError, FileNotFoundError):
            is_ours = False
        if not is_ours:
            reason = f"The request {quoted(request_id)} is being carried out by another call."
            raise blocked("REQUEST_BUSY", reason, "Send it again shortly, to get its receipt.")
        try:
            for leftover in os.listdir(folder):  # noqa: PTH208 - it is a descriptor
                os.unlink(leftover, dir_fd=folder)
            yield folder
            if os.listdir(folder):  # noqa: PTH208
                os.fsync(folder)
                os.rename(draft, request_id, src_dir_fd=receipts, dst_dir_fd=receipts)
                os.fsync(receipts)
                return
        except BaseException:
            shutil.rmtree(draft, ignore_errors=True, dir_fd=receipts)
            raise
        os.rmdir(draft, dir_fd=receipts)


def publish(folder: int, request: Request, files: dict[str, bytes], logged: Record) -> Verified:
    """Into a claimed folder, which gets its real name once all of this is on disk."""
    receipt = receipt_for(request, files, logged)
    files = files | {_REQUEST: request.canonical(), _RECEIPT: msgspec.json.format(msgspec.json.encode(receipt)) + b"\n"}
    for name, content in files.items():
        write(folder, name, content)
    return Verified(receipt, files)


def exists(project: Project, request_id: str) -> bool:
    try:
        with project.folder((*FOLDER, request_id)):
            return True
    except FileNotFoundError:
        return False


def verify(project: Project, request_id: str) -> Verified:
    if not exists(project, request_id):
        hint = f"Receipts are in {'/'.join(FOLDER)}. An edit that failed leaves none."
        raise invalid("UNKNOWN_REQUEST", f"The project has no receipt {quoted(request_id)}.", hint)
    files = {}
    for name in (_RECEIPT, _REQUEST, *SCENES, *PICTURES):
        try:
            files[name] = project.read(path_of(request_id, name))
        except FileNotFoundError:
            raise _corrupt(request_id, f"{name} is missing") from None
    try:
        receipt = msgspec.json.decode(files[_RECEIPT], type=Record)
        for name in SCENES + PICTURES:
            if receipt["artifacts"][name]["sha256"] != sha256(files[name]):
                raise _corrupt(request_id, f"{name} does not match its hash")
        request = msgspec.json.decode(files[_REQUEST], type=Request)
        expected = receipt_for(request, files, receipt)
    except Refusal as refusal:
        raise refusal if refusal.code == "CORRUPT_RESULT" else _corrupt(request_id, refusal.reason) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise _corrupt(request_id, f"a file is not what it should be ({str(error)[:200]})") from None
    if wrong := [name for name in expected | receipt if expected.get(name) != receipt.get(name)]:
        raise _corrupt(request_id, f"its {quoted(wrong[0])} is not what its files give")
    if request.request_id != request_id:
        raise _corrupt(request_id, f"it is the receipt of {quoted(request.request_id)}")
    return Verified(receipt, files)


def _corrupt(request_id: str, fault: str) -> Refusal:
    reason = f"The receipt {quoted(request_id)} cannot be trusted: {fault.rstrip('.')}."
    return invalid("CORRUPT_RESULT", reason, "Restore its folder, or make the edit again with a new requestId.")
