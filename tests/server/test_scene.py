"""Scoped edits of a project's files, and their receipts."""

import base64
import fcntl
import hashlib
import io
import json
import os
import random
import shutil

import pytest
from PIL import Image, ImageChops

from impasto.cli.scenes import Scenes
from tests.support.mcp import over_stdio
from tests.support.operations import data_url
from tests.support.scenes import EXTENSION, add_node, bakery, by_id, differing, element, join, node, on, saved
from tests.support.server import cli
from tests.support.stores import check_l7, events

FILE = "docs/bakery.excalidraw"
RECOLOUR = on("mix", "setStyle", style={"backgroundColor": "#b2f2bb"})


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project/docs").mkdir(parents=True)
    (tmp_path / "project" / FILE).write_text(bakery())
    return tmp_path / "project"


@pytest.fixture
def scenes(server, root):
    """The bridge's half, without the cost of a process."""
    agent = server.agent()
    return Scenes(root, lambda tool, arguments: agent.attempt(tool, **arguments))


def request(root, request_id, *operations, path=FILE):
    base = sha256((root / path).read_bytes())
    return {"inputPath": path, "requestId": request_id, "baseHash": base, "operations": list(operations)}


def artifact(root, answer, name):
    return (root / answer["receipt"]["artifacts"][name]["path"]).read_bytes()


def receipts(root):
    return sorted(path.name for path in (root / ".impasto/receipts").glob("*"))


def test_an_agent_extends_a_drawing_over_mcp_and_only_three_bindings_change(server, root):
    original = (root / FILE).read_bytes()
    with over_stdio(server.path, "--project", str(root), "--toolsets", "scene") as mcp:
        tools = {tool.name: tool.input_schema["properties"] for tool in mcp.tools()}
        assert set(tools) == {"inspect_scene", "edit_scene", "read_preview"}
        assert not any("content" in arguments for arguments in tools.values())
        seen = mcp.call("inspect_scene", inputPath=FILE)
        assert (len(seen["elements"]), seen["baseHash"], seen["projectRoot"]) == (31, sha256(original), str(root))
        assert {each["id"]: each["label"] for each in seen["elements"]}["prove"] == "Prove"

        asked = request(root, "web-shop", *EXTENSION)
        result = mcp.result("edit_scene", **asked)
        answer = json.loads(result.content[0].text)
        assert answer["ok"], answer
        assert mcp.call("edit_scene", **asked) == answer
        preview = mcp.result("read_preview", requestId="web-shop")
        assert json.loads(preview.content[0].text) == answer | {"inLog": True}
        assert mcp.call("inspect_scene", inputPath="../x.excalidraw")["code"] == "WORKSPACE_PATH"

    receipt, edited = answer["receipt"], artifact(root, answer, "after.excalidraw")
    assert (root / FILE).read_bytes() == artifact(root, answer, "before.excalidraw") == original
    assert json.loads((root / receipt["receiptPath"]).read_text()) == receipt
    assert receipt["requestDigest"] == sha256(json.dumps(asked, sort_keys=True, separators=(",", ":")).encode())
    assert (receipt["inputHash"], receipt["outputHash"]) == (sha256(original), sha256(edited))
    assert differing(original, edited) == {key: {"boundElements"} for key in ("stock", "plan", "cool")}
    assert json.loads(edited) | {"elements": 0} == json.loads(original) | {"elements": 0}
    after = by_id(edited)
    assert (len(after), sum(change.get("created", 0) for change in receipt["changes"])) == (38, 7)
    arrow = after["edge-shop-plan"]
    assert [arrow["x"], arrow["y"], *arrow["points"][1]] == pytest.approx([620, 246.583, -340, 121.833], abs=0.001)
    assert arrow["endBinding"] == {"elementId": "plan", "focus": 0, "gap": 10}
    assert (after["shop-label"]["containerId"], after["shop-label"]["fontSize"]) == ("shop", 24)

    pngs = [artifact(root, answer, name) for name in ("before.png", "after.png")]
    for content in (result.content, preview.content):
        assert [base64.b64decode(image.data) for image in content[1:]] == pngs
    before, later = (Image.open(io.BytesIO(png)).convert("RGB") for png in pngs)
    assert ImageChops.difference(before, later).getbbox()
    assert (0xA5, 0xD8, 0xFF) in {color for _, color in later.getcolors(10**6)}

    canvas = server.owner.on(answer["canvasId"])
    assert [event.revision for event in events(canvas)] == [1, 2]
    assert canvas.elements()["edge-cool-counter"]["to"] == "counter"
    lists = [server.owner.call("list_canvases", query="(web-shop)", archived=shelf) for shelf in (False, True)]
    assert [[each["canvasId"] for each in found["canvases"]] for found in lists] == [[], [canvas.id]]
    check_l7(canvas)


def test_the_commands_inspect_edit_verify_and_compare(server, root):
    def run(*arguments, **options):
        done = cli(server.path, "scene", *arguments, "--project", root, **options)
        answer = json.loads(done.stdout)
        assert done.returncode == (not answer["ok"])
        return answer

    operations = [on("mix", "setLabel", text="<b>Knead</b>"), on("edge-mix-prove", "disconnect", end="end")]
    asked = {"requestId": "knead", "baseHash": run("inspect", FILE)["baseHash"], "operations": operations}
    receipt = run("edit", FILE, input="\ufeff" + json.dumps(asked))["receipt"]
    assert run("verify", receipt["receiptPath"])["receipt"] == receipt
    page = (root / run("compare", "knead", "--no-open")["path"]).read_text()
    assert page.count("data:image/png;base64,") == 2
    assert "&lt;b&gt;Knead" in page
    assert "<b>boundElements</b> <del>edge-mix-prove</del><tr>" in page
    assert run("verify", "never")["code"] == "UNKNOWN_REQUEST"


def test_each_operation_changes_its_own_fields_and_a7_removal_needs_no_approval(scenes, root):
    original = b"\xef\xbb\xbf" + bakery().replace("\n", "\r\n").encode()
    (root / FILE).write_bytes(original)
    operations = [
        add_node("van", 30, 580, "Van", type="ellipse"),
        join("pack", "van"),
        RECOLOUR,
        on("prove", "setLabel", text="Prove overnight in the cold room"),
        on("stock", "move", x=630, y=120.5),
        on("deliver", "remove", connections="remove"),
        on("bake", "remove", connections="detach"),
        on("edge-order-plan", "disconnect", end="end"),
    ]
    answer = scenes.call("edit_scene", request(root, "all", *operations))
    assert answer["ok"], answer
    edited, version = artifact(root, answer, "after.excalidraw"), {"version", "versionNonce"}
    assert {key: names - version for key, names in differing(original, edited).items()} == {
        "mix": {"backgroundColor"},
        "prove-label": {"text", "originalText", "x", "y", "width", "height"},
        **{key: {"x", "y"} for key in ("stock", "stock-label")},
        "edge-stock-mix": {"x", "y", "width", "height", "points"},
        "edge-order-stock": {"y", "width", "height", "points"},
        **{key: {"isDeleted"} for key in ("deliver", "deliver-label", "edge-pack-deliver", "bake", "bake-label")},
        **{key: {"boundElements"} for key in ("pack", "plan")},
        **{key: {"endBinding"} for key in ("edge-prove-bake", "edge-order-plan")},
        "edge-bake-cool": {"startBinding"},
    }
    after = by_id(edited)
    follower = after["edge-order-stock"]
    assert (follower["x"], follower["x"] + follower["points"][1][0]) == (280, 620)
    assert after["prove-label"]["text"].count("\n") == 1
    assert edited.count(b"\n") == edited.count(b"\r\n") > 1000
    assert artifact(root, answer, "before.excalidraw") == original


@pytest.mark.parametrize(
    ("code", "operations"),
    [
        ("INVALID_REQUEST", []),
        ("INVALID_REQUEST", [RECOLOUR] * 101),
        ("INVALID_REQUEST", [on("mix", "setStyle", style={"backgroundColor": "red"})]),
        ("INVALID_REQUEST", [on("mix", "move", x=float("nan"), y=0)]),
        ("UNSUPPORTED_OPERATION", [on("mix", "resize")]),
        ("UNKNOWN_TARGET", [RECOLOUR, on("mixx", "move", x=0, y=0)]),
        ("UNSUPPORTED_TARGET", [on("title", "setStyle", style={"strokeColor": "#000"})]),
        ("UNSUPPORTED_GEOMETRY", [join("mix", "mix")]),
        ("UNSUPPORTED_FONT", [add_node("n", 630, 150, label={"id": "l", "text": "x", "fontFamily": 44})]),
        ("ID_CONFLICT", [add_node("mix-label", 630, 150)]),
        ("ID_CONFLICT", [on("title", "remove"), add_node("title", 630, 150)]),
        ("PLACEMENT_CONFLICT", [add_node("n", 400, 100)]),
        ("PLACEMENT_CONFLICT", [add_node("n", 120, 290, width=60, height=30)]),
        ("PLACEMENT_CONFLICT", [add_node("n", 630, 150, region={"x": 630, "y": 150, "width": 99, "height": 99})]),
        ("PLACEMENT_CONFLICT", [join("plan", "prove")]),
        ("GEOMETRY_COLLISION", [on("mix", "move", x=600, y=365)]),
        ("TEXT_OVERFLOW", [on("mix", "setLabel", text="far too many words " * 9)]),
        ("AMBIGUOUS_REMOVAL", [on("mix", "remove")]),
        ("NOTHING_CHANGED", [on("mix", "setLabel", text="Mix")]),
    ],
)
def test_a_refused_edit_leaves_no_receipt_and_no_canvas(server, scenes, root, code, operations):
    answer = scenes.call("edit_scene", request(root, "refused", *operations))
    assert (answer["code"], answer["error"]) == (code, answer["reason"])
    assert receipts(root) == []
    for shelf in (False, True):  # The turn that edits a scene's canvas archives it.
        assert server.owner.call("list_canvases", query="(refused)", archived=shelf)["canvases"] == []


def test_a_label_that_fills_its_shape_is_changed_without_resizing_it(scenes, root):
    shape, label = node("tight", "Old", 0, 0, "ellipse")
    (root / FILE).write_text(original := saved([shape | {"height": 49.6}, label]))
    answer = scenes.call("edit_scene", request(root, "tight", on("tight", "setLabel", text="New")))
    assert list(differing(original, artifact(root, answer, "after.excalidraw"))) == ["tight-label"]


def test_a_path_outside_the_project_and_a_file_that_is_no_scene_are_refused(server, scenes, root):
    (outside := root.parent / "secret.excalidraw").write_text(bakery())
    (root / "link.excalidraw").symlink_to(outside)
    (root / "up").symlink_to(root.parent)
    os.mkfifo(root / "pipe")
    files = {
        "notes.md": b"# Notes",
        "package.json": b'{"elements": []}',
        "wide.excalidraw": bakery().encode("utf-16"),
        "twins.excalidraw": saved([element("a", "ellipse")] * 2).encode(),
        "lost.excalidraw": saved([element("a", "image", fileId="gone")]).encode(),
    }
    for name, content in files.items():
        (root / name).write_bytes(content)
    with (root / "huge.excalidraw").open("wb") as file:
        file.truncate(2**25 + 1)
    escapes = ("../secret.excalidraw", f"docs/../{FILE}", str(outside), str(root / FILE), "link.excalidraw")
    codes = dict.fromkeys((*escapes, "up/secret.excalidraw", "a\0b"), "WORKSPACE_PATH")
    codes |= dict.fromkeys(("notes.md", "package.json", "wide.excalidraw", "docs", "pipe"), "INVALID_SCENE")
    codes |= {"twins.excalidraw": "DUPLICATE_ID", "lost.excalidraw": "MISSING_ASSET"}
    codes |= {"huge.excalidraw": "FILE_TOO_LARGE", "nothing.excalidraw": "NOT_FOUND"}
    for path, code in codes.items():
        asked = request(root, "r", RECOLOUR) | {"inputPath": path, "baseHash": sha256(files.get(path, b""))}
        found = [scenes.call("inspect_scene", {"inputPath": path}), scenes.call("edit_scene", asked)]
        assert [answer["code"] for answer in found] == [code, code], path
    assert scenes.call("read_preview", {"requestId": "../../docs"})["code"] == "INVALID_REQUEST"

    (root / ".impasto/receipts").rmdir()
    (root / ".impasto/receipts").symlink_to(root.parent)
    assert scenes.call("edit_scene", request(root, "r", RECOLOUR))["code"] == "WORKSPACE_PATH"
    assert {path.name for path in root.parent.iterdir()} == {"project", "secret.excalidraw"}
    assert server.owner.attempt("inspect_scene", inputPath=str(outside))["code"] == "NO_PROJECT"


def test_a_retry_gets_the_same_receipt_and_an_altered_one_is_refused(server, scenes, root):
    asked = request(root, "once", RECOLOUR)
    assert scenes.call("edit_scene", asked | {"baseHash": "0" * 64})["code"] == "STALE_INPUT"
    viewer = server.agent(role="viewer")
    unfit = Scenes(root, lambda tool, arguments: viewer.attempt(tool, **arguments))
    assert unfit.call("edit_scene", asked)["code"] == "FORBIDDEN"
    (partial := root / ".impasto/receipts/.once.partial").mkdir()
    (partial / "after.png").write_text("left by a crash")
    fcntl.flock(holder := os.open(partial, os.O_RDONLY), fcntl.LOCK_EX)
    assert scenes.call("edit_scene", asked)["code"] == "REQUEST_BUSY"
    os.close(holder)

    first = scenes.call("edit_scene", asked)
    folder = root / ".impasto/receipts/once"
    folder.rename(root / "lost")
    assert scenes.call("edit_scene", asked) == first, "a reply that was lost makes no second canvas"
    folder.rename(root / "elsewhere")
    assert scenes.call("edit_scene", asked | {"turnLabel": "In another checkout"})["ok"]
    shutil.rmtree(folder)
    (root / "elsewhere").rename(folder)
    (root / FILE).write_text(saved([]))
    assert scenes.call("edit_scene", dict(reversed(asked.items()))) == first
    assert scenes.call("edit_scene", asked | {"operations": [on("title", "remove")]})["code"] == "REQUEST_CONFLICT"
    assert receipts(root) == ["once"]

    def refused_with(**contents):
        kept = {path: path.read_bytes() for path in folder.iterdir()}
        receipt = (folder / "receipt.json").read_text()
        for name, content in contents.items():
            (folder / name).write_bytes(content)
        found = [scenes.call("read_preview", {"requestId": "once"})]
        if "receipt.json" not in contents:  # Whoever alters a file may put its new hash in the receipt too.
            for name, content in contents.items():
                receipt = receipt.replace(sha256(kept[folder / name]), sha256(content))
            (folder / "receipt.json").write_text(receipt)
        found.append(scenes.call("edit_scene", asked))
        for path, content in kept.items():
            path.write_bytes(content)
        return {answer.get("code") for answer in found}

    for name, change in [
        ("after.png", lambda png: png[: len(png) // 2]),
        ("after.png", lambda png: (folder / "before.png").read_bytes()),
        ("after.excalidraw", lambda text: text.replace(b'"version": 8', b'"version": 8 ')),
        ("after.excalidraw", lambda text: text.replace(b"The van", b"The bus")),
        ("before.excalidraw", lambda text: text + b" "),
        ("request.json", lambda text: text.replace(b"b2f2bb", b"000000")),
        ("receipt.json", lambda text: text.replace(b"b2f2bb", b"000000")),
        ("receipt.json", lambda text: b"[]"),
    ]:
        assert refused_with(**{name: change((folder / name).read_bytes())}) == {"CORRUPT_RESULT"}, name
    assert scenes.call("read_preview", {"requestId": "once"})["ok"]
    (folder / "before.png").unlink()
    assert "before.png is missing" in scenes.call("read_preview", {"requestId": "once"})["reason"]


def test_a6_a_long_scene_is_inspected_in_pages_and_a_large_picture_stays_on_disk(scenes, root):
    noise, png = Image.frombytes("RGB", (700, 700), random.Random(1).randbytes(3 * 700**2)), io.BytesIO()
    noise.save(png, "PNG", compress_level=0)
    boxes = [element(f"b{n}", "rectangle", 720 + n % 10 * 30, n // 10 * 30, 20, 20) for n in range(150)]
    loose = element("loose", "arrow", 0, 720, points=[[0, 0], [50, 0]], endBinding={"elementId": "nobody"})
    photo = element("photo", "image", 0, 0, 700, 700, fileId="f")
    (root / FILE).write_text(saved([photo, loose, *boxes], files={"f": {"dataURL": data_url(png.getvalue())}}))
    ids, cursor = [], "0"
    while cursor:
        page = scenes.call("inspect_scene", {"inputPath": FILE, "cursor": cursor})
        assert len(json.dumps(page)) < 20_000
        ids, cursor = ids + [each["id"] for each in page["elements"]], page.get("nextCursor")
    assert (ids, page["assetIds"]) == (list(by_id((root / FILE).read_text())), ["f"])
    answer = scenes.call("edit_scene", request(root, "large", on("b0", "remove")))
    assert ([image["included"] for image in answer["images"]], len(answer["inline"])) == ([False, True], 1)
    assert "2 MiB" in answer["images"][0]["reason"]
