"""What the list of canvases needs: archiving, copies and thumbnails."""

import io

from PIL import Image

from tests.support.operations import box, connect, data_url, png, remove, update
from tests.support.stores import check_l7


def test_an_archived_canvas_is_listed_apart_and_still_opens(server):
    user = server.user()
    canvas = user.create("Quokka")

    def listed(**arguments):
        return [found["canvasId"] for found in user.call("list_canvases", query="quokka", **arguments)["canvases"]]

    assert (listed(), listed(archived=True)) == ([canvas.id], [])
    turn = canvas.edit({"op": "configure", "archived": True})
    assert (listed(), listed(archived=True)) == ([], [canvas.id])
    assert canvas.export()["settings"]["name"] == "Quokka"
    canvas.undo(turn)
    assert (listed(), listed(archived=True)) == ([canvas.id], [])


def test_a_duplicate_has_the_same_content_its_own_images_and_no_history(server, canvas, person):
    canvas.edit(
        {"op": "add_page", "id": "two"},
        {"op": "remove_page", "id": "page1"},
        {"op": "add_board", "id": "board"},
        box("a", text="A label that needs more room than this box has", height=20),
        box("b", 400, rotation=30),
        box("gone", 0, 300),
        connect("ab", "a", "b"),
        connect("loose", "a", "gone"),
        {"op": "add", "id": "photo", "kind": "image", "src": data_url(png("green"))},
    )
    canvas.edit(remove("gone"), {"op": "configure", "archived": True})
    answer = person.call("duplicate_canvas", requestId="once")
    assert person.call("duplicate_canvas", requestId="once") == answer
    copy = person.on(answer["canvasId"])

    original, copied = canvas.export(), copy.export()
    loose = next(element for element in original["elements"] if element["id"] == "loose")
    loose |= {"to": None, "waypoints": loose["points"][-1:]}
    assert [copied[part] for part in ("pages", "boards", "elements")] == [
        original[part] for part in ("pages", "boards", "elements")
    ]
    assert (copied["revision"], copied["settings"]) == (
        1,
        original["settings"] | {"name": "Test copy", "archived": False},
    )
    assert copy.request("GET", f"/api/canvases/{copy.id}/files/{copy.elements()['photo']['src']}").content == png(
        "green"
    )
    copy.edit(update("a", y=-200))
    assert copy.elements()["ab"]["points"] != canvas.elements()["ab"]["points"]
    check_l7(copy)

    assert server.user(canvasId=canvas.id).on(canvas).attempt("duplicate_canvas")["code"] == "FORBIDDEN"
    assert server.user().on(copy).attempt("duplicate_canvas")["code"] == "UNKNOWN_CANVAS"


def test_a_thumbnail_follows_the_revision_and_needs_the_canvas_s_rights(server, person):
    canvas = person.create()
    path = f"/api/canvases/{canvas.id}/thumbnail.png"
    for operation, color in (
        (box("a", width=3000, height=2000, fill="red"), (255, 0, 0)),
        (update("a", fill="blue"), (0, 0, 255)),
        (remove("a"), (255, 255, 255)),
    ):
        revision = canvas.edit(operation)["revision"]
        answer = canvas.request("GET", path, params={"revision": revision})
        picture = Image.open(io.BytesIO(answer.content)).convert("RGB")
        assert (picture.width, picture.getpixel((280, 180))) == (560, color)
        assert "immutable" in answer.headers["cache-control"]
    assert canvas.request("GET", path, params={"revision": revision + 1}).headers["cache-control"] == "no-store"
    assert canvas.revision() == revision

    assert server.user(role="viewer", canvasId=canvas.id).request("GET", path).content == answer.content
    assert server.user().get(path)["code"] == "UNKNOWN_CANVAS"
    assert server.user(canvasId=person.id).get(path)["code"] == "FORBIDDEN"
    assert canvas.get("/api/canvases/nothing/thumbnail.png")["code"] == "UNKNOWN_CANVAS"
