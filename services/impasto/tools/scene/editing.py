"""The server's half of the scene tools. It is sent a file's text, and never opens a path.

The other half is `impasto.cli.scenes`, which runs on the agent's machine and alone touches the project's folder.
"""

import base64
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from impasto.canvas.refusal import Refusal, invalid
from impasto.canvas.values import Record
from impasto.formats.excalidraw_origin import Origin, records_after
from impasto.formats.scoped.request import OPERATIONS, Hash, InputPath, Request, RequestId, converted, sha256
from impasto.pacing import compute
from impasto.tools.call import Call, Connection
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor
from impasto.tools.core.canvases import ImportFile
from impasto.tools.core.editing import EditCanvas
from impasto.tools.files import load_image
from impasto.tools.origins import first_events
from impasto.tools.registry import Arguments, WriteArguments, tool
from impasto.tools.schemas import schema_of

_LARGE = 1_000
_ROOM_FOR_ASSETS = 3_000

Content = Annotated[str, Meta(description="The file's text. `impasto mcp --project` fills it in.")]
_SCHEMA = {"properties": {"op": {"type": "string", "enum": list(OPERATIONS)}}, "required": ["op"]}
Operation = Annotated[
    dict[str, Any], Meta(extra_json_schema=_SCHEMA | {"anyOf": [*map(schema_of, OPERATIONS.values())]})
]


class InspectScene(Arguments, kw_only=True):
    input_path: InputPath
    cursor: Cursor = "0"
    content: Content | None = None


@tool("scene")
async def inspect_scene(call: Call, arguments: InspectScene) -> Record:
    """List the elements of an .excalidraw file in the project, with the baseHash that edit_scene needs.

    inputPath is relative to the project. A long list has a nextCursor, to pass as cursor.
    """
    content, offset = _taken(call, arguments), int(arguments.cursor)
    inspect = "impasto.formats.scoped.reading:inspect"
    listed = await call.services.workers.run(inspect, content, offset, PAGE_BUDGET - _ROOM_FOR_ASSETS)
    return {"inputPath": arguments.input_path, **listed, "untrusted": UNTRUSTED}


class EditScene(WriteArguments, kw_only=True):
    input_path: InputPath
    request_id: RequestId
    base_hash: Hash
    operations: list[Operation]
    content: Content | None = None


@tool("scene")
async def edit_scene(call: Call, arguments: EditScene) -> Record:
    """Edit a copy of an .excalidraw file, and get a receipt with before and after PNGs. The file itself never changes.

    Up to 100 operations, all or nothing:
    {op:"setStyle",targetId,style:{backgroundColor?,strokeColor?}} (hex or transparent),
    {op:"setLabel",targetId,text} (a shape's label; it wraps, and must fit),
    {op:"move",targetId,x,y} (a shape; its label and arrows follow),
    {op:"addNode",id,type:rectangle|ellipse|diamond,x,y,width,height,region:{x,y,width,height,containerId?},
    label?:{id,text,fontSize?,fontFamily?,lineHeight?},style?} (it must fit the region and hit nothing),
    {op:"connect",id,fromId,toId,gap?,style?:{strokeColor}} (straight; it must cross nothing),
    {op:"remove",targetId,connections?:detach|remove}, {op:"disconnect",targetId,end:start|end|both}.
    Give each new edit a new requestId. An identical retry gets the same receipt. Look at the PNGs, and if they are
    right, copy the receipt's after.excalidraw over the file.
    """
    content, run, log = _taken(call, arguments), call.services.workers.run, call.engine.log
    fields = {name: value for name, value in msgspec.to_builtins(arguments).items() if name in _REQUEST}
    request: Request = converted(fields, Request, "An edit has 1 to 100 operations.")
    plan = await run("impasto.formats.scoped.plan:plan", content, request)
    # A request id belongs to one project, and this server may serve many. The digest tells their requests apart.
    label = arguments.turn_label or f"edit_scene {request.request_id}"
    digest = sha256(msgspec.json.encode([request.digest(), label, arguments.agent_id]))
    shared: Record = {"agent_id": arguments.agent_id, "request_id": f"scene-{digest}"}
    name = "".join(filter(str.isprintable, PurePosixPath(request.input_path).stem))[:100]
    importing = ImportFile(name=f"{name} ({request.request_id})", content=content, **shared)
    made = await _delegate(call, "import_file", importing, replace(call.connection, canvas=None))
    canvas = arguments.canvas_id = made["canvasId"]
    # The canvas is the caller's own copy, so removing from it needs nobody's approval (rule A7).
    trusted = replace(call.caller, maturity="AUTONOMOUS") if call.caller.kind == "agent" else call.caller
    shared["request_id"] = f"edit-{digest}"
    # A working copy for each edit would soon crowd out the canvases that people made.
    operations = [*plan.operations, {"op": "configure", "archived": True}]
    editing = EditCanvas(operations=operations, canvas_id=canvas, turn_label=label, expected_revision=1, **shared)
    edited = await _delegate(call, "edit_canvas", editing, replace(call.connection, caller=trusted))
    created, *_, edit = await first_events(log, canvas, edited["revision"])
    assert created.outside is not None
    records = await compute(len(created.changes) > _LARGE, records_after, created.changes)
    images = {src: await load_image(call.services, canvas, src) for src in created.outside["images"]}
    origin = Origin(content, records, created.outside["ids"])
    result = await run("impasto.formats.scoped.result:result", origin, edit.changes, images, request, plan.wishes)
    pictures = {"before.png": result.before_png, "after.png": result.after_png}
    return {
        **{name: made[name] for name in ("canvasId", "url")},
        **{name: edited[name] for name in ("revision", "turnId")},
        "warnings": plan.warnings,
        "changes": result.changes,
        "files": {"after.excalidraw": result.edited.decode()}
        | {name: base64.b64encode(png).decode() for name, png in pictures.items()},
    }


_REQUEST = Request.__struct_encode_fields__


class ReadPreview(Arguments, kw_only=True):
    request_id: RequestId
    content: Content | None = None


class _Receipt(msgspec.Struct, rename="camel"):
    canvas_id: str
    input_hash: str


@tool("scene")
async def read_preview(call: Call, arguments: ReadPreview) -> Record:
    """Verify the receipt of an earlier edit_scene, and get its before and after PNGs.

    inLog says whether this server has the canvas on which that edit was made.
    """
    try:
        receipt = msgspec.json.decode(_taken(call, arguments), type=_Receipt)
    except msgspec.DecodeError as error:
        raise invalid("CORRUPT_RESULT", f"That is no receipt: {str(error)[:200]}.", "Send receipt.json.") from None
    try:
        await call.engine.reach(receipt.canvas_id, call.caller)
    except Refusal as refusal:
        if refusal.kind == "failed":
            raise
        return {"inLog": False}
    [created] = await first_events(call.engine.log, receipt.canvas_id, 1)
    if (created.outside or {}).get("original") != receipt.input_hash:
        return {"inLog": False}
    arguments.canvas_id = receipt.canvas_id
    return {"inLog": True, "canvasId": receipt.canvas_id, "url": call.link(receipt.canvas_id)}


def _taken(call: Call, arguments: InspectScene | EditScene | ReadPreview) -> str:
    """The call is logged with the text's hash in place of the text."""
    if (content := arguments.content) is None:
        hint = (
            "Run `impasto mcp --project DIR --toolsets scene` or `impasto scene`, or send the file's text as content."
        )
        raise invalid("NO_PROJECT", "This server never opens a path, and the call came with no file.", hint)
    arguments.content, call.encoded = f"sha256:{sha256(content.encode())}", None
    return content


async def _delegate(call: Call, name: str, arguments: Arguments, connection: Connection) -> Record:
    answer = await call.toolbox.call(name, arguments, connection)
    if not answer["ok"]:
        raise Refusal(answer["kind"], answer["code"], answer["reason"], answer["hint"], {})
    return answer
