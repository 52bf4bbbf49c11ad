"""The project's half of the scene tools. It reads and writes the folder, and sends the server only a file's text."""

import base64
from collections.abc import Callable
from pathlib import Path

from impasto.canvas.limits import MAX_REPLY
from impasto.canvas.reading import size_of
from impasto.canvas.refusal import Refusal, failed, invalid, quoted
from impasto.canvas.values import Record
from impasto.cli import receipts
from impasto.cli.local import checked
from impasto.cli.project import Project
from impasto.cli.receipts import PICTURES, SCENES, Verified
from impasto.formats.scoped.request import InputPath, Request, RequestId, bad_request, converted

INLINE_BYTES = 2 * 2**20

_OWN_COPY = ("canvasId", "turnId", "expectedRevision")
"""Any tool takes these, but an edit makes its own canvas."""
_PASSED_ON = ("agentId", "turnLabel")
_NAME = "requestId is 1 to 80 letters, digits, dots, dashes and underscores, and starts with a letter or a digit."

Send = Callable[[str, Record], Record]
"""Calls a tool of the server, and gives its envelope."""


class Scenes:
    TOOLS = ("inspect_scene", "edit_scene", "read_preview")

    def __init__(self, root: Path, send: Send) -> None:
        self.project, self._send = Project(root), send

    def listed(self, tool: Record) -> Record:
        """The server's listing of a tool, less the arguments that are not for the agent to give."""
        for name in ("content", *_OWN_COPY) if tool["name"] in self.TOOLS else ():
            tool["inputSchema"]["properties"].pop(name, None)
        return tool

    def call(self, tool: str, arguments: Record) -> Record:
        """Always gives an envelope."""
        run = dict(zip(self.TOOLS, (self._inspect, self._edit, self._preview), strict=True))[tool]
        return self.answer(lambda: run({name: value for name, value in arguments.items() if name not in _OWN_COPY}))

    def answer(self, work: Callable[[], Record]) -> Record:
        try:
            return {"ok": True, "projectRoot": str(self.project.root), **work()}
        except Refusal as error:
            refusal = error
        except OSError as error:
            reason = f"The project's folder could not be used: {error}."
            refusal = failed("WORKSPACE_FAILED", reason, "Check its rights and the free space.")
        return refusal.envelope() | {"error": refusal.reason}

    def text_of(self, path: str) -> str:
        try:
            return self.project.read(path).decode()
        except FileNotFoundError:
            hint = f"The path is taken from {self.project.root}."
            raise invalid("NOT_FOUND", f"The project has no file {quoted(path, 200)}.", hint) from None
        except UnicodeDecodeError:
            reason = f"{quoted(path, 200)} is not text in UTF-8."
            raise invalid("INVALID_SCENE", reason, "Name an .excalidraw file, saved as UTF-8.") from None

    def edited(self, arguments: Record) -> Verified:
        extras = {name: arguments[name] for name in _PASSED_ON if name in arguments}
        given = {name: value for name, value in arguments.items() if name not in extras}
        request: Request = converted(
            given, Request, f"An edit has inputPath, requestId, baseHash and operations. {_NAME}"
        )
        request.parsed()
        if not receipts.exists(self.project, request.request_id):
            content = self.text_of(request.input_path)
            with receipts.claimed(self.project, request.request_id) as folder:
                if not receipts.exists(self.project, request.request_id):
                    answer = self._ask("edit_scene", given | extras | {"content": content})
                    files = {SCENES[0]: content.encode(), SCENES[1]: answer["files"][SCENES[1]].encode()}
                    files |= {name: base64.b64decode(answer["files"][name]) for name in PICTURES}
                    return receipts.publish(folder, request, files, answer)
        verified = receipts.verify(self.project, request.request_id)
        if verified.receipt["requestDigest"] != request.digest():
            reason = f"The requestId {quoted(request.request_id)} was already used for another edit."
            raise invalid("REQUEST_CONFLICT", reason, "Use a new requestId for each new edit.")
        return verified

    def verified(self, request_id: object) -> Verified:
        return receipts.verify(self.project, converted(request_id, RequestId, _NAME, "requestId: "))

    def _inspect(self, arguments: Record) -> Record:
        path = converted(arguments.get("inputPath"), InputPath, "Give the file's path in the project.", "inputPath: ")
        return self._ask("inspect_scene", arguments | {"content": self.text_of(path)})

    def _edit(self, arguments: Record) -> Record:
        return _shown(self.edited(arguments))

    def _preview(self, arguments: Record) -> Record:
        verified = self.verified(arguments.get("requestId"))
        logged = self._ask("read_preview", arguments | {"content": verified.files["receipt.json"].decode()})
        return _shown(verified) | {"inLog": logged["inLog"]}

    def _ask(self, tool: str, arguments: Record) -> Record:
        answer = self._send(tool, arguments)
        if answer.get("code") in ("INVALID_ARGUMENTS", "INVALID_JSON"):
            raise bad_request(answer["reason"], answer["hint"])
        return checked(answer)


def _shown(verified: Verified) -> Record:
    """The picture of after comes first for the room that there is."""
    (receipt, files), room = verified, INLINE_BYTES
    images: list[Record] = []
    for name in reversed(PICTURES):
        size = len(files[name])
        image = {"name": name, **receipt["artifacts"][name], "bytes": size, "included": size <= room}
        images.insert(0, image | ({} if size <= room else {"reason": "Over 2 MiB of images. Open it at its path."}))
        room -= size * (size <= room)
    shown = dict(receipt)
    while size_of(shown) > MAX_REPLY - 2_000 and shown["changes"]:
        shown["changes"] = shown["changes"][: len(shown["changes"]) * 3 // 4]
        shown["moreChanges"] = len(receipt["changes"]) - len(shown["changes"])
    inline = [base64.b64encode(files[image["name"]]).decode() for image in images if image["included"]]
    logged = {name: receipt[name] for name in ("canvasId", "revision", "turnId")}
    return {**logged, "receipt": shown, "images": images, "inline": inline}
