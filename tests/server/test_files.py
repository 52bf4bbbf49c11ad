"""Import, images, pictures and export."""

import io
import json
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.support.drawings import PIPELINE, drawing, item
from tests.support.operations import box, connect, data_url, on_outline, picture, png, update
from tests.support.server import cli
from tests.support.stores import check_l7, events


def test_an_import_has_labels_as_text_and_arrows_that_follow(server):
    canvas = server.owner.imported(PIPELINE, "My pipeline.EXCALIDRAW")
    assert canvas.export()["settings"]["name"] == "My pipeline"
    assert {key: element["text"] for key, element in canvas.elements().items()} == {
        "source": "Source files",
        "index": "Índex",
        "feed": "feeds",
    }
    canvas.edit(update("index", x=-100, y=400))
    elements = canvas.elements()
    assert on_outline(elements["feed"]["points"][0], elements["source"])
    assert on_outline(elements["feed"]["points"][-1], elements["index"])
    event = events(canvas)[0]
    assert event.outside["ids"]["feed-label"] == "feed"
    assert b"Source" not in bytes(event.arguments)
    check_l7(canvas)


def test_a_file_as_windows_saves_it_gives_the_same_canvas(server, tmp_path):
    path = tmp_path / "saved.excalidraw"
    path.write_bytes(b"\xef\xbb\xbf\r\n" + PIPELINE.replace("\n", "\r\n").encode() + b"\r\n\r\n")
    answer = json.loads(cli(server.path, "import", path, "--json").stdout)
    assert server.owner.on(answer["canvasId"]).elements() == server.owner.imported(PIPELINE).elements()


def test_what_cannot_be_imported_is_named(server):
    content = drawing(
        item("web", "embeddable"),
        item("lost", "image", fileId="nowhere"),
        item("twin", "rectangle"),
        item("twin", "diamond", width=-50),
        item("loose", "arrow", points=[[0, 0], [9, 9]], endBinding={"elementId": "nobody"}),
    )
    answer = server.owner.call("import_file", name="odd", content=content)
    assert answer["elements"] == 5
    assert all(
        word in " ".join(answer["warnings"])
        for word in ("embeddable", "image is missing", "repeated id", "bound to nothing")
    )


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (PIPELINE[:200], "truncated"),
        ("", "truncated"),
        ('{"type": "tldraw", "elements": []}', "tldraw"),
        ('{"nodes": []}', "elements"),
        (drawing(item("a", "rectangle", x="left")), "elements[0]"),
        (drawing(item("a", "rectangle", x=1e300)), "'a'"),
    ],
    ids=range(6),
)
def test_an_unreadable_file_is_refused_and_makes_no_canvas(server, content, named):
    answer = server.owner.attempt("import_file", name="Never made", content=content)
    assert (answer["kind"], answer["code"]) == ("invalid", "INVALID_FILE")
    assert named in answer["reason"]
    assert server.owner.call("list_canvases", query="Never made")["canvases"] == []


def test_a_file_past_the_limit_is_refused_and_a_large_one_below_it_uploads(server, canvas):
    for path in ("/api/import", f"/api/canvases/{canvas.id}/files"):
        assert canvas.request("POST", path, content=bytes(32 * 2**20 + 1)).json()["code"] == "TOO_LARGE"
    large = drawing(item("a", "rectangle"), padding="x" * 9_000_000).encode()
    assert canvas.request("POST", "/api/import", content=large).json()["elements"] == 1


def test_l6_an_image_is_stored_under_its_hash_and_never_in_an_event(agent):
    content = png("lime")
    src = agent.request("POST", f"/api/canvases/{agent.id}/files", content=content).json()["src"]
    agent.edit(
        {"op": "add", "kind": "image", "src": src, "x": 0, "y": 0},
        {"op": "add", "kind": "image", "src": data_url(content)},
    )
    assert [element["src"] for element in agent.elements().values()] == [src, src]
    assert b"base64" not in bytes(events(agent)[-1].arguments)
    response = agent.request("GET", f"/api/canvases/{agent.id}/files/{src}")
    assert (response.content, response.headers["content-type"]) == (content, "image/png")
    assert "sandbox" in response.headers["content-security-policy"]
    region = {"x": 0, "y": 0, "width": 40, "height": 20}
    assert picture(agent.call("get_canvas_snapshot", region=region)).getpixel((20, 10)) == (0, 255, 0)


def test_a5_a_snapshot_needs_no_browser_and_keeps_to_its_size(agent):
    assert picture(agent.call("get_canvas_snapshot")).size == (800, 600)
    agent.edit(
        box("a", fill="#ff0000", width=4000, height=1000), box("h", hidden=True, fill="blue", width=4000, height=1000)
    )
    shown = picture(agent.call("get_canvas_snapshot", maxSize=500))
    assert (shown.width, shown.getpixel((250, 60))) == (500, (255, 0, 0))
    assert agent.attempt("get_canvas_snapshot", page="nowhere")["code"] == "UNKNOWN_ID"


def test_every_export_format_works_and_text_stays_text(server, agent):
    label = '</text><script>alert("x")</script> & \x0b订单 👍🏽 مرحبا'
    agent.edit(
        box("a", text=label, width=700),
        box("b", 900, shape="hexagon", text="Hex"),
        connect("c", "a", "b", text="calls"),
    )
    agent.edit({"op": "add", "kind": "text", "text": "Free"}, {"op": "add", "kind": "freehand", "points": [[0, 200]]})
    files = {}
    for file_format in ("png", "jpeg", "svg", "pdf", "excalidraw", "json"):
        url = agent.call("export_canvas", format=file_format)["url"]
        response = agent.request("GET", url.removeprefix(server.url))
        assert response.status_code == 200, response.text
        files[file_format] = response.content
    assert [Image.open(io.BytesIO(files[name])).format for name in ("png", "jpeg")] == ["PNG", "JPEG"]
    assert files["pdf"].startswith(b"%PDF")
    svg = ElementTree.fromstring(files["svg"])
    assert not [node for node in svg.iter() if "script" in node.tag]
    assert '<script>alert("x")</script>' in "".join(svg.itertext())
    again = agent.imported(files["excalidraw"].decode()).elements()
    assert {element["text"] for element in again.values()} == {label, "Hex", "calls", "Free", ""}
    assert again["c"]["from"] == "a"
