"""The studio toolset, animations as records, frames and animated files."""

import io
import shutil
import subprocess

import pycrdt
import pytest
from PIL import Image, ImageChops

from tests.support import mcp
from tests.support.grpc import Grpc
from tests.support.operations import box, connect, data_url, picture, png, remove, update
from tests.support.server import eventually
from tests.support.studio import TOOLS, animate, headline
from tests.support.yjs import Client

RED, WHITE = (255, 0, 0), (255, 255, 255)


def square(key="square", x=0, y=0, **fields):
    return box(key, x, y, width=40, height=40, fill="red", stroke="none", radius=0, **fields)


def stage(user, seconds=2):
    user.edit(
        {"op": "configure", "width": 320, "height": 180}, {"op": "update_page", "id": "page1", "duration": seconds}
    )


def animations(user):
    return {animation["id"]: animation for animation in user.export()["animations"]}


def inked(image):
    return ImageChops.difference(image.convert("RGB"), Image.new("RGB", image.size, "white")).getbbox()


def test_a_stock_mcp_client_animates_a_title_card_and_sees_its_frames(canvas, agent):
    canvas.edit({"op": "configure", "width": 1920, "height": 1080}, headline(), box("badge", 60, 60, start=1, track=2))
    with mcp.over_http(agent, f"?toolsets=studio&canvas={canvas.id}") as client:
        assert sorted(tool.name for tool in client.tools()) == TOOLS
        look = client.call("studio_look")
        assert (look["duration"], look["playhead"], look["canWrite"], look["selection"]) == (5, 0, True, None)
        assert [
            [row[name] for name in ("handle", "label", "start", "duration", "track")] for row in look["elements"]
        ] == [
            ["headline", "Headline", 0, 5, 0],
            ["badge", "rectangle", 1, 4, 2],
        ]
        assert client.call("studio_select", handle="headline")["label"] == "Headline"
        assert client.call("studio_seek", time=99)["playhead"] == 5
        assert client.call("studio_seek", time=0.5)["moved"]
        assert canvas.revision() == look["revision"]
        added = client.call("studio_add_animation", method="from")
        key = added["animationId"]
        assert added["insertedAtSeconds"] == 0.5
        assert client.call("studio_update_animation", animationId=key, ease="Linear", duration=2)["updated"] == {
            "duration": 2,
            "ease": "none",
        }
        client.call("studio_add_keyframe", animationId=key, percent=50, properties={"y": "-40px", "opacity": "80%"})
        client.call("studio_seek", time=1)
        inspected = client.call("studio_inspect")
        assert inspected["atPlayhead"]["properties"] == {"opacity": 0.4, "y": -20}
        assert inspected["animations"][0]["keyframes"] == [{"percentage": 50, "properties": {"y": -40, "opacity": 0.8}}]
        assert client.result("studio_frame").content[1].mime_type == "image/png"
        assert client.call("studio_look", filter="SHIP")["history"]["undoLabel"] == "studio_add_keyframe"
    empty, full = (agent.call("studio_frame", time=time) for time in (0, 3))
    assert (picture(full).size, inked(picture(empty))) == ((1920, 1080), None)
    assert inked(picture(full))[:2] == pytest.approx((60, 60), abs=2)
    agent.edit(animate("badge", id="slide", properties={"x": 100}))
    relative = {"handle": "badge", "method": "to", "position": 2, "properties": {"x": "+=20px", "opacity": "-=25%"}}
    further = agent.call("studio_add_animation", **relative)["animationId"]
    assert animations(canvas)[further]["properties"] == {"x": 120, "opacity": 0.75}
    back = agent.call("studio_update_animation", animationId=further, properties={"x": "-=30"})
    assert back["updated"] == {"properties": {"x": 70}}
    for added in ("slide", further):
        agent.call("studio_delete_animation", animationId=added)
    assert list(animations(canvas)) == [key]
    assert Grpc(agent).invoke("CallTool", name="studio_look").result["elementCount"] == 2


def test_text_styles_and_transforms_report_what_they_really_did(canvas, agent):
    table = {"op": "add", "id": "table", "kind": "table", "rows": [["a", "b"]], "x": 0, "y": 200}
    line = {"op": "add", "id": "line", "kind": "line", "points": [[0, 0], [9, 9]]}
    canvas.edit(headline(), table, line, box("a"), box("b", 300), connect("ab", "a", "b"), box("fixed", locked=True))
    assert agent.call("studio_set_text", handle="headline", text="Ship it")["changed"] is False
    first = agent.call("studio_set_text", handle="headline", text="Shipped it", requestId="once")
    assert (first["text"], first["changed"]) == ("Shipped it", True)
    assert agent.call("studio_set_text", handle="headline", text="Shipped it", requestId="once") == first
    several = agent.attempt("studio_set_text", handle="table", text="x")
    assert (several["kind"], several["choices"]) == ("invalid", ["A1", "B1"])
    agent.call("studio_set_text", handle="table", text="x", field="b1")
    for handle in ("line", "fixed"):
        assert agent.attempt("studio_set_text", handle=handle, text="x")["kind"] == "blocked"

    styles = {"color": "#f00", "fontSize": "96px", "line-height": "144px", "font-weight": 700, "left": "3px"}
    styles |= {
        "opacity": "7",
        "border-style": "dashed",
        "cursor": "pointer",
        "font-family": "Nonesuch",
        "box-shadow": "0 4px 8px rgb(0, 0, 0)",
    }
    styled = agent.call("studio_set_style", handle="headline", styles=styles)
    assert set(styled["rejected"]) == {"left", "opacity", "border-style", "cursor", "font-family"}
    assert set(styled["applied"]) == set(styles) - set(styled["rejected"])
    shown = agent.call("studio_inspect", handle="headline")["inlineStyles"]
    assert shown.items() >= {"color": "#f00", "font-size": "96px", "line-height": "1.5", "font-weight": "700"}.items()
    none = agent.attempt("studio_set_style", handle="headline", styles={"width": "3px"})
    assert (none["kind"], list(none["rejected"])) == ("blocked", ["width"])

    moved = agent.call("studio_transform", handle="headline", x=5, y=6, width=900, height=1, rotate=0, start=1)
    assert (moved["applied"], list(moved["unchanged"])) == (["resize", "move", "retime"], ["rotate"])
    assert moved["box"] == {"x": 5, "y": 6, "width": 900, "height": 144}
    assert "follows its ends" in agent.attempt("studio_transform", handle="ab", x=1, y=1)["reason"]
    assert canvas.elements()["table"]["rows"] == [["a", "x"]]


def test_bad_input_is_invalid_names_the_choices_and_changes_nothing(server, canvas, agent):
    canvas.edit(headline(), box("gone"), animate("headline", id="fade"), animate("headline", "set", id="jump"))
    canvas.edit(animate("gone", id="lost"), remove("gone"))
    revision, keyframe = canvas.revision(), {"animationId": "fade", "percent": 50, "properties": {"x": 1}}
    for tool, arguments, named in [
        ("studio_select", {"handle": "gone"}, "headline"),
        ("studio_inspect", {"handle": "headlin"}, "headline"),
        ("studio_set_text", {"text": "x"}, "studio_select"),
        ("studio_set_text", {"handle": "headline", "text": "x", "field": "title"}, "one of: text"),
        ("studio_transform", {"handle": "headline", "x": 1}, "both"),
        ("studio_add_animation", {"handle": "headline", "method": "tween"}, "fromTo"),
        ("studio_add_animation", {"handle": "headline", "method": "to", "ease": "wobble"}, "elastic"),
        ("studio_add_animation", {"handle": "headline", "method": "to", "properties": {"height": 3}}, "fontSize"),
        ("studio_add_animation", {"handle": "headline", "method": "to", "fromProperties": {"x": 3}}, "fromTo"),
        ("studio_update_animation", {"animationId": "fade", "ease": "power9.out"}, "power4"),
        ("studio_update_animation", {"animationId": "fade"}, "duration"),
        ("studio_update_animation", {"animationId": "fade", "properties": {"x": "+=far"}}, "number"),
        ("studio_update_animation", {"animationId": "fade", "duration": -1}, "duration"),
        ("studio_add_keyframe", keyframe | {"percent": 100.5}, "0 to 100"),
        ("studio_add_keyframe", keyframe | {"percent": -1}, "0 to 100"),
        ("studio_add_keyframe", keyframe | {"properties": {"skew": 1}}, "rotation"),
        ("studio_add_keyframe", keyframe | {"properties": {"x": "far"}}, "number"),
        ("studio_add_keyframe", keyframe | {"properties": {"color": "reddish"}}, "#rrggbb"),
        ("studio_add_keyframe", keyframe | {"properties": {}}, "at least one"),
        ("studio_add_keyframe", keyframe | {"animationId": "jump"}, "fromTo"),
        ("studio_delete_animation", {"animationId": "lost"}, "fade"),
        ("edit_canvas", {"operations": [animate("headline", keyframes=[{"percentage": 3}])]}, "opacity"),
        ("edit_canvas", {"operations": [{"op": "remove_keyframe", "id": "fade", "percentage": 3}]}, "none"),
    ]:
        answer = agent.attempt(tool, **arguments)
        assert (answer["ok"], answer["kind"]) == (False, "invalid"), (tool, arguments, answer)
        assert named in answer["hint"], (tool, arguments, answer)
    asked = agent.attempt("studio_delete_animation", animationId="fade")
    assert (asked["code"], "dispatched" in asked) == ("APPROVAL_REQUIRED", False)
    viewer = server.user("Viewer", role="viewer").on(canvas)
    assert viewer.call("studio_look")["canWrite"] is False
    assert viewer.request("GET", viewer.call("studio_frame")["url"].removeprefix(server.url)).status_code == 200
    assert canvas.revision() == revision


def test_animations_merge_live_are_undone_by_turn_and_are_copied(canvas, agent, person):
    made = agent.edit(square())
    turn = agent.edit(animate("square", id="move", properties={"x": 100}))
    tab = Client(person).connect().disconnect()
    tab.edit(lambda: tab.roots["animations"]["move"].update({"position": 2}))
    eased = agent.call("studio_update_animation", animationId="move", ease="bounce.out")
    keyed = agent.call(
        "studio_add_keyframe", animationId="move", percent=40, properties={"y": 9}, turnId=eased["turnId"]
    )
    tab.connect()
    assert [animations(canvas)["move"][name] for name in ("position", "ease")] == [2, "bounce.out"]
    assert tab.records()["animations"]["move"]["keyframes"] == [{"percentage": 40, "properties": {"y": 9}}]
    agent.undo(keyed)
    assert [animations(canvas)["move"][name] for name in ("position", "ease", "keyframes")] == [2, "power2.out", []]
    assert [kept["id"] for undone in (turn, made) for kept in agent.undo(undone)["kept"]] == ["move", "square"]

    tab.edit(lambda: tab.roots["animations"].update({"own": pycrdt.Map({"element": "square", "properties": {"y": 5}})}))
    assert animations(canvas.on(canvas.call("duplicate_canvas")["canvasId"])) == animations(canvas)
    [read] = agent.call("read_canvas", detail="full")["elements"]
    assert [brief["id"] for brief in read["animations"]] == ["own", "move"]
    agent.call("studio_select", handle="square")
    copied = agent.call("run_command", id="edit.duplicate")
    assert sorted(one["position"] for one in animations(canvas).values() if one["element"] != "square") == [0, 2]
    agent.undo(copied)
    removal = canvas.edit(remove("square"))
    assert animations(canvas) == {}
    canvas.undo(removal)
    assert set(animations(canvas)) == {"move", "own"}
    tab.disconnect()
    for wrong in ({"ease": "wobble"}, {"properties": {"color": "url(x)"}}, {"element": "other"}):
        bad = Client(person).connect()
        bad.edit(lambda: bad.roots["animations"]["own"].update(wrong))  # noqa: B023
        assert bad.denials or bad.close_code
        bad.disconnect()
    assert animations(canvas)["own"]["ease"] == "power2.out"


def test_frames_show_poses_clips_and_arrows_that_follow(canvas):
    stage(canvas)
    canvas.edit(
        square(x=-100),
        animate("square", properties={"x": 240, "y": 70, "scale": 2, "backgroundColor": "blue"}, ease="none"),
    )
    frames = [canvas.call("studio_frame", time=time) for time in (0, 0.75, 1.5)]
    assert [inked(picture(frame)) for frame in frames[::2]] == [None, (120, 50, 200, 130)]
    assert picture(frames[1]).getpixel((100, 72)) == (64, 0, 191)
    canvas.edit(update("square", duration=1.5), square("post", 280, 70), connect("link", "square", "post"))
    assert inked(picture(canvas.call("studio_frame", time=1)).crop((200, 0, 260, 180)))[::2] == (0, 60)
    assert inked(picture(canvas.call("studio_frame", time=1.5))) == (280, 70, 320, 110)
    again = canvas.request("GET", frames[2]["url"].removeprefix(canvas.server.url))
    assert inked(Image.open(io.BytesIO(again.content))) == (120, 50, 200, 130)


def test_animated_files_hold_the_frames_and_report_progress(server, canvas, agent):
    stage(canvas, seconds=1)
    canvas.edit(square(), animate("square", properties={"x": 200}, duration=0.5, ease="none"))
    path = f"/api/canvases/{canvas.id}"
    for name in ("gif", "webp"):
        url = canvas.call("export_canvas", format=name)["url"].removeprefix(server.url)
        film = Image.open(io.BytesIO(canvas.request("GET", f"{url}?fps=10").content))
        shown = []
        for index in range(film.n_frames):
            film.seek(index)
            shown.append((inked(film), film.info["duration"]))
        assert shown == [((x, 0, x + 40, 40), 500 if x == 200 else 100) for x in range(0, 240, 40)], name
        assert film.info["loop"] == 0
    canvas.edit({"op": "add", "kind": "image", "src": data_url(png("blue")), "x": 100, "y": 100, "start": 0.5})
    started = agent.call("export_animation", format="webp", transparent=True, waitSeconds=0)
    assert (started["status"], started["frames"], "url" in started) == ("running", 30, False)
    done = eventually(lambda: (now := agent.call("export_animation", exportId=started["exportId"])).get("url") and now)
    assert (done["progress"], done["framesDone"]) == (1, 30)
    film = Image.open(io.BytesIO(agent.request("GET", done["url"].removeprefix(server.url)).content))
    film.seek(film.n_frames - 1)
    assert (film.getpixel((5, 170))[3], film.getpixel((120, 110))) == (0, pytest.approx((0, 0, 255, 255), abs=4))
    assert server.user().on(canvas).get(f"{path}/films/{done['exportId']}")["code"] == "NOT_FOUND"
    assert canvas.get(f"{path}/export.gif", fps=60)["kind"] == "invalid"

    canvas.edit({"op": "update_page", "id": "page1", "duration": 3600})
    assert canvas.get(f"{path}/export.webp")["code"] == "TOO_LARGE"
    long = agent.call("export_animation", format="gif", fps=5, scale=8, waitSeconds=0)["exportId"]
    assert agent.request("DELETE", f"{path}/films/{long}").json()["ok"]
    assert agent.attempt("export_animation", exportId=long)["code"] == "NOT_FOUND"


def test_an_endless_canvas_is_framed_around_where_its_elements_come_to_rest(canvas):
    canvas.edit(square(), box("pale", 100, 0, height=40, fill="#f4f6fa", stroke="none"))
    canvas.edit(animate("square", properties={"x": 300}), animate("square", "from", properties={"y": -900}))
    first, last = (canvas.call("studio_frame", time=time) for time in (0, 1))
    assert first["region"] == last["region"] == {"x": -32, "y": -32, "width": 404, "height": 104}
    film = Image.open(io.BytesIO(canvas.download("gif", fps=1)))
    film.seek(1)
    assert inked(film) == inked(picture(last)) == (132, 32, 372, 72)
    assert film.convert("RGB").getpixel((190, 50)) == (0xF4, 0xF6, 0xFA)


def test_mp4_needs_ffmpeg(canvas):
    stage(canvas, seconds=1)
    canvas.edit(square(), animate("square", properties={"x": 200}, duration=0.5))
    answer = canvas.try_download("mp4", fps=10, maxSize=319)
    if not shutil.which("ffmpeg"):
        assert (answer.json()["code"], answer.json()["choices"]) == ("NO_FFMPEG", ["webp", "gif"])
        return
    decode = ["ffmpeg", "-loglevel", "error", "-i", "cache:pipe:0", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    pixels = subprocess.run(decode, input=answer.content, capture_output=True, check=True).stdout
    film = Image.frombytes("RGB", (318, 178 * 10), pixels)
    for at, color in (((20, 20), RED), ((220, 20), WHITE), ((220, 178 * 9 + 20), RED)):
        assert film.getpixel(at) == pytest.approx(color, abs=6)
