"""The limits that docs/ states, each with a way to send input of any size, and a server under a memory cap."""

import io
import json
import resource
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from websockets.exceptions import ConnectionClosed

from tests.support.operations import box, connect, png
from tests.support.yjs import UPDATE, Client

KIB, MIB = 2**10, 2**20
CAP = 1024 * MIB


class Limit(NamedTuple):
    what: str
    most: int
    bytes_each: float
    """In a request, or 0 for a number that takes no more room as it grows."""
    send: Callable
    """Takes a user on a canvas and a size, and gives the envelope."""
    named: str = ""
    """How the refusal names the limit, if not as `most`."""

    def far_past(self, room):
        """As far as a request of that many bytes can go."""
        return max(self.most * 2, int(room / self.bytes_each)) if self.bytes_each else self.most * 10**6

    def is_named_in(self, refusal):
        words = f"{refusal['reason']} {refusal['hint']}".replace(",", "")
        return (self.named or str(self.most)) in words


def cap_memory(server):
    """Past it, an allocation fails. Worker processes have a cap of their own."""
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (CAP, resource.RLIM_INFINITY))


def peak_memory(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * KIB


def tool(name, arguments):
    return lambda user, n: user.attempt(name, **arguments(n))


def edit(operations):
    return lambda user, n: user.try_edit(*operations(n))


def add(kind, fields):
    return edit(lambda n: [{"op": "add", "kind": kind, **fields(n)}])


def upload(path, content):
    return lambda user, n: user.request("POST", path.format(user.id), content=content(n)).json()


def blanks(count):
    """With no stated length, so that the server must count."""
    yield from (b" " * min(MIB, count - sent) for sent in range(0, count, MIB))


def mermaid(source):
    return tool("add_diagram", lambda n: {"source": "flowchart LR\n" + source(n)})


def wide_png(pixels):
    """Only its header claims the size."""
    content = io.BytesIO(png())
    header = b"IHDR" + (pixels // 8_000 + 1).to_bytes(4) + (8_000).to_bytes(4) + content.getvalue()[24:29]
    content.seek(12)
    content.write(header + zlib.crc32(header).to_bytes(4))
    return content.getvalue()


def over_mcp(user, size):
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    response = user.request("POST", "/mcp", headers=headers, content=b" " * size)
    return {"ok": response.status_code != 413, "kind": "invalid", "reason": response.text, "hint": ""}


def over_sync(update):
    def send(user, n):
        client = Client(user).connect()
        with suppress(ConnectionClosed):
            client.send(UPDATE, update(client, n))
        is_open = client.settle().socket is not None
        client.disconnect()
        return {"ok": is_open, "kind": "invalid", "reason": " ".join(client.denials), "hint": "The socket closed."}

    return send


def drawing_of(count):
    items = ",".join(f'{{"id":"{n}","type":"ellipse","x":0,"y":0,"width":1,"height":1}}' for n in range(count))
    return f'{{"type":"excalidraw","elements":[{items}]}}'


def nested_boxes(depth):
    boxes = [
        {"op": "add", "kind": "shape", "id": f"n{n}"} | ({"parent": f"n{n - 1}"} if n else {}) for n in range(depth + 1)
    ]
    return [*boxes, {"op": "layout", "mode": "grid"}]


def chain(count):
    boxes = [box(f"n{n}") for n in range(count)]
    return [*boxes, *(connect(f"c{n}", f"n{n}", f"n{n + 1}") for n in range(count - 1)), {"op": "layout"}]


def animated(fields):
    return edit(lambda n: [box("moved"), {"op": "add_animation", "element": "moved", **fields(n)}])


def form(fields):
    return tool("present_form", lambda n: {"form_schema": {"fields": fields(n)}})


def field(number, **more):
    return {"name": f"f{number}", "label": "F", "type": "text", **more}


def chart(data):
    return tool("present_chart", lambda n: {"chart_type": "line_chart", "data": data(n)})


def numbered(make):
    return lambda count: [make(number) for number in range(count)]


def component(size):
    return {"yaml": "manifest: {name: A}\nhtml: " + "x" * size}


FILES = "/api/canvases/{}/files"
LIMITS = [
    Limit("elements in a file", 100_000, 80, upload("/api/import?name=a.excalidraw", drawing_of)),
    Limit("pages", 1_000, 20, edit(lambda n: [{"op": "add_page"}] * (n - 1))),
    Limit("boards", 1_000, 60, edit(lambda n: [{"op": "add_board", "x": 0, "y": 0, "width": 9, "height": 9}] * n)),
    Limit("operations", 5_000, 32, edit(lambda n: [{"op": "add", "kind": "shape"}] * n)),
    Limit("bytes of a file", 32 * MIB, 1, upload(FILES, blanks), "32 MiB"),
    Limit("bytes of a call", 48 * MIB, 1, upload("/api/tools/edit_canvas", blanks), "48 MiB"),
    Limit("bytes of a message to /mcp", 4 * MIB, 1, over_mcp, "too large"),
    Limit("bytes of a WebSocket message", 32 * MIB, 1, over_sync(lambda _, n: bytes(n)), "closed"),
    Limit("arrays in a call", 1_000_000, 4, tool("edit_canvas", lambda n: {"operations": [[]] * n})),
    Limit("pixels of an image", 64_000_000, 0.0001, upload(FILES, wide_png), "64 million"),
    Limit("characters of a text", 100_000, 1, add("text", lambda n: {"text": "x" * n})),
    Limit("characters typed", 100_000, 2, over_sync(lambda c, n: c.made(lambda: c.put("typed", text="x" * n)))),
    Limit("characters of a name", 200, 1, add("shape", lambda n: {"name": "x" * n})),
    Limit("characters of an id", 128, 1, add("shape", lambda n: {"id": "x" * n})),
    Limit("points of a line", 20_000, 50, add("line", lambda n: {"points": [[1, 2]] * n})),
    Limit("a coordinate", 1_000_000_000, 0, add("shape", lambda n: {"x": n, "y": 0})),
    Limit("characters of a comment", 3_000, 1, tool("add_comment", lambda n: {"text": "x" * n, "x": 0, "y": 0})),
    Limit("waitSeconds", 120, 0, tool("get_changes", lambda n: {"since": 1, "waitSeconds": n})),
    Limit("elements of a layered layout", 500, 200, edit(chain)),
    Limit("depth of containers", 32, 200_000, edit(nested_boxes)),
    Limit("characters of Mermaid", 50_000, 1, mermaid(lambda n: "%" * n)),
    Limit("nodes of a flowchart", 500, 6_000, mermaid(lambda n: ";".join(f"n{k}" for k in range(n)))),
    Limit("edges of a flowchart", 1_000, 6_000, mermaid(lambda n: "a-->b\n" * n)),
    Limit(
        "depth of subgraphs", 20, 20_000, mermaid(lambda n: "".join(f"subgraph s{k}\n" for k in range(n)) + "end\n" * n)
    ),
    Limit("characters of LaTeX", 3_000, 1, add("math", lambda n: {"text": "x" * n})),
    Limit("depth of LaTeX groups", 20, 30_000, add("math", lambda n: {"text": "{" * n + "x" + "}" * n})),
    Limit("rows of a table", 500, 50, add("table", lambda n: {"rows": [["x"]] * n})),
    Limit("columns of a table", 26, 5, add("table", lambda n: {"rows": [["x"] * n]})),
    Limit("cells of a table", 5_000, 6, add("table", lambda n: {"rows": [["x"] * 26] * (n // 26 + 1)})),
    Limit("characters of a cell", 2_000, 1, add("table", lambda n: {"rows": [["x" * n]]})),
    Limit("characters of code", 20_000, 1, add("code", lambda n: {"text": "x" * n})),
    Limit("bytes of a QR code", 2_331, 1, add("qr", lambda n: {"text": "x" * n})),
    Limit("characters of path data", 20_000, 1, add("drawing", lambda n: {"data": "M0 0".ljust(n)})),
    Limit("pen samples", 5_000, 50, add("drawing", lambda n: {"samples": [[1, 2, 0.5]] * n})),
    Limit("bytes of HTML", 512 * KIB, 1, add("html", lambda n: {"html": "x" * n})),
    Limit("bytes of a component", MIB, 1, tool("import_component", component), "1 MiB"),
    Limit("bytes of a logo", 2 * MIB, 1, tool("save_brand_logo", lambda n: {"name": "A", "svg": "<" * n}), "2 MiB"),
    Limit("bytes of a brand kit", 24 * MIB, 1, upload("/api/brand/kit.kbrand", blanks), "24 MiB"),
    Limit("colours of a kit", 24, 50, tool("update_brand_kit", lambda n: {"colors": [{"value": "red"}] * n})),
    Limit("variables", 50, 60, edit(numbered(lambda k: {"op": "set_variable", "name": f"v{k}", "value": "x"}))),
    Limit(
        "characters of a variable", 20_000, 1, edit(lambda n: [{"op": "set_variable", "name": "v", "value": "x" * n}])
    ),
    Limit("keyframes", 200, 100, animated(lambda n: {"keyframes": [{"percentage": 0, "properties": {"x": 1}}] * n})),
    Limit("seconds of an animation", 3_600, 0, animated(lambda n: {"duration": n, "properties": {"x": 1}})),
    Limit("frames a second", 60, 0, tool("export_animation", lambda n: {"fps": n})),
    Limit("pixels a side of a snapshot", 4_096, 0, tool("get_canvas_snapshot", lambda n: {"maxSize": n})),
    Limit("pixels a side of an export", 16_384, 0, lambda u, n: u.get(f"/api/canvases/{u.id}/export.png", maxSize=n)),
    Limit("rows of a chart", 5_000, 50, chart(lambda n: [{"x": 1, "y": 1}] * n)),
    Limit("series of a chart", 10, 10_000, chart(numbered(lambda k: {"x": 1, "y": 1, "series": f"s{k}"}))),
    Limit("characters of a document", 100_000, 1, tool("present_markdown", lambda n: {"content": "x" * n})),
    Limit("fields of a form", 50, 60, form(numbered(field))),
    Limit("options of a field", 300, 12, form(lambda n: [field(0, type="select", options=list(map(str, range(n))))])),
    Limit(
        "nodes of a workflow",
        50,
        50,
        tool("present_workflow", lambda n: {"nodes": numbered(lambda k: {"id": f"n{k}"})(n)}),
    ),
    Limit("status items", 60, 50, tool("present_status_panel", lambda n: {"items": [{"label": "A", "value": 1}] * n})),
    Limit(
        "characters of a chat message",
        20_000,
        1,
        upload("/api/canvases/{}/chats", lambda n: json.dumps({"text": "x" * n})),
    ),
]
