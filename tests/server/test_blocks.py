"""The toolset `blocks`: workspaces, blocks, backgrounds, icons, commands and exports."""

import base64
import io
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest
import zxingcpp
from PIL import Image, ImageChops, ImageStat

from impasto.client.design_guide import DESIGN_GUIDE
from tests.support.blocks import BLOCKS, add, drawn, workspace
from tests.support.mcp import over_http
from tests.support.operations import connect, data_url, picture, png
from tests.support.stores import check_l7


@pytest.fixture
def design(server):
    made = workspace(server.agent(), 800, 600)
    yield made
    check_l7(server.owner.on(made))


def refused(user, tool, code, words, /, **arguments):
    answer = user.attempt(tool, **arguments)
    assert (answer["ok"], answer.get("code")) == (False, code), answer
    assert words in f"{answer['reason']} {answer['hint']}", answer
    return answer


def blocks(design):
    return {block["id"]: block for block in design.call("get_workspace")["blocks"]}


def test_each_type_reads_back_as_it_was_given_and_leaves_ink_in_its_own_box(design):
    listed = {entry["type"]: entry for entry in design.call("list_block_types")["blockTypes"]}
    assert BLOCKS.keys() <= listed.keys()
    assert len(json.dumps(design.call("list_block_types"))) < 20_000
    empty = drawn(design)
    for block_type, properties in BLOCKS.items():
        block = add(design, block_type, **properties)
        assert block["id"].startswith(f"{block_type}-")
        assert properties.keys() <= listed[block_type]["properties"].keys()
        given = {name: value for name, value in properties.items() if name != "src"}
        assert given.items() <= blocks(design)[block["id"]]["properties"].items()
        assert abs(block["x"] + block["width"] / 2 - 400) <= 1, "it is centred"
        left, top, right, bottom = ImageChops.difference(empty, drawn(design)).getbbox()
        assert left >= block["x"] - 8
        assert top >= block["y"] - 8
        assert right <= block["x"] + block["width"] + 8
        assert bottom <= block["y"] + block["height"] + 8
        assert right - left > block["width"] / 2
        design.call("delete_blocks", ids=[block["id"]])
    assert blocks(design) == {}


def test_bad_input_is_refused_with_its_cause_and_numbers_out_of_range_are_clamped_and_reported(design):
    shape = add(
        design, "shape", {"width": 9000, "height": 1}, opacity=150, strokeWidth="12px", sides=40, shape="polygon"
    )
    assert (shape["width"], shape["height"], shape["properties"]["sides"]) == (4000, 10, 12)
    assert {(c["property"], c["given"], c["used"]) for c in shape["clamped"]} == {
        ("width", 9000, 4000),
        ("height", 1, 10),
        ("opacity", 150, 100),
        ("sides", 40, 12),
    }
    revision = design.revision()
    for block_type, properties, code, words in [
        ("text", {"txet": "a"}, "UNKNOWN_PROPERTY", "Did you mean text?"),
        ("text", {"textSize": "large"}, "INVALID_PROPERTY", "textSize must be a number"),
        ("text", {"color": "url(#a)"}, "INVALID_PROPERTY", "must be a colour"),
        ("text", {"text": "a" * 100_001}, "INVALID_PROPERTY", "100000"),
        ("code", {"wintitle": "a\nb"}, "INVALID_PROPERTY", "wintitle cannot be stored. It has a line break"),
        ("code", {"theme": "nope"}, "INVALID_PROPERTY", "dracula"),
        ("code", {"lang": "pyhton"}, "UNKNOWN_LANGUAGE", "Did you mean python?"),
        ("code", {"code": "a" * 20_001}, "TOO_LARGE", "20,000"),
        ("icon", {"icon": "FaRockt"}, "UNKNOWN_ICON", "FaRocket"),
        ("icon", {"icon": "none:rocket"}, "UNKNOWN_ICON", "No pack"),
        ("qr", {"text": "é" * 1200}, "TOO_LARGE", "2,400"),
        ("drawing", {"path": 'M0 0L5 5"/><script>'}, "INVALID_PATH", "character 9"),
        ("drawing", {"points": [[1]]}, "INVALID_PROPERTY", "[x, y, pressure]"),
        ("image", {"src": "/etc/passwd"}, "UNKNOWN_FILE", "data: URL"),
        ("video", {}, "UNKNOWN_TYPE", "phone_mockup"),
    ]:
        answer = refused(design, "add_block", code, words, type=block_type, properties=properties)
        assert "operations[" not in answer["reason"]
    refused(design, "update_block", "UNKNOWN_ID", shape["id"], id="shape-2", x=1)
    refused(design, "update_block", "INVALID_ARGUMENTS", "nothing", id=shape["id"], crop={"left": 60, "right": 40})
    assert refused(design, "update_block", "NOTHING_CHANGED", "already", id=shape["id"], width=5000)["clamped"]
    refused(design, "set_canvas_size", "INVALID_ARGUMENTS", "8000", width=9000, height=100)
    refused(design, "set_canvas_background", "INVALID_ARGUMENTS", "gradient alone", type="gradient", color="#fff")
    refused(design, "set_canvas_background", "INVALID_ARGUMENTS", "hexagons", type="texture", texture={"name": "fur"})
    refused(design, "set_canvas_background", "INVALID_ARGUMENTS", "hex", gradient={"color1": '"/>', "color2": "#fff"})
    assert design.revision() == revision


def test_a_qr_code_decodes_from_the_png_and_follows_its_variable(design):
    design.call("set_canvas_background", type="dynamic", dynamic={"style": "galaxy"}, noise=30)
    add(design, "qr", {"width": 260, "rotation": 12}, text="https://example.com/{{city}}?q=é&b=<1>", shadowBlur=30)
    for city in ("lisbon", "大阪"):
        design.call("set_variables", variables=[{"name": "city", "value": city}])
        assert [code.text for code in zxingcpp.read_barcodes(drawn(design))] == [
            f"https://example.com/{city}?q=é&b=<1>"
        ]
    assert "too alike" in add(design, "qr", foregroundColor="#dddddd")["hints"][0]


def test_code_fits_its_box_and_stays_text(design):
    lines = "\ufeffif a < b:\r\n\tprint('</text><script>')  # 你好\r\n" + "x = 1\n" * 6
    block = add(design, "code", {"x": 0, "y": 0}, code=lines, lang="Python", linenumbers=True)
    longer = design.call("update_block", id=block["id"], properties={"code": lines + "y = 2\n" * 4})
    assert (longer["width"], longer["height"]) == (block["width"], pytest.approx(block["height"] + 4 * 14 * 1.6, abs=1))
    small = design.call("update_block", id=block["id"], width=415, height=140)
    assert (small["height"], "drawn at" in small["hints"][0]) == (140, True)
    assert drawn(design).crop((0, 141, 800, 600)).getcolors() == [(800 * 459, (17, 24, 39))]
    svg = ElementTree.fromstring(
        base64.b64decode(design.call("export_image", format="svg", destination="return")["image"])
    )
    assert "'</text><script>'" in "".join(svg.itertext())
    assert not [node for node in svg.iter() if node.tag.endswith("script")]
    wide = add(design, "code", code="x" * 400)
    assert (wide["width"], wide["clamped"][0]["used"], "drawn at" in wide["hints"][0]) == (2050, 2050, True)
    tall = design.call("update_block", id=wide["id"], properties={"code": "x\n" * 400})
    assert (tall["width"], tall["height"], tall["clamped"][0]["property"]) == (2050, 2050, "height")


def test_text_keeps_a_height_that_it_is_given_and_grows_past_one_that_is_too_low(design):
    def sized(block):
        return block["width"], block["height"], block["properties"].get("sizing"), "clamped" in block

    block = add(design, "text", {"width": 300, "height": 200}, text="One")
    assert sized(block) == (300, 200, "fixed", False)
    for change, expected in [
        ({"height": 40, "properties": {"text": "One\nTwo"}}, (300, 60, "fixed", True)),
        ({"height": 90}, (300, 90, "fixed", False)),
        ({"properties": {"sizing": "fixed-width"}}, (300, 60, "fixed-width", False)),
        ({"properties": {"sizing": "fixed", "text": "One"}}, (300, 60, "fixed", False)),
    ]:
        assert sized(design.call("update_block", id=block["id"], **change)) == expected


def test_effects_change_the_pixels_as_css_says(design):
    design.call("set_canvas_background", type="color", color="#ffffff")
    halves = Image.new("RGB", (200, 100), "#ff0000")
    halves.paste("#0000ff", (100, 0, 200, 100))
    halves.save(file := io.BytesIO(), "PNG")
    key = add(design, "image", {"x": 100, "y": 100}, src=data_url(file.getvalue()))["id"]
    white, red, blue = (255, 255, 255), (255, 0, 0), (0, 0, 255)
    for change, expected in [
        ({"properties": {"flipx": True}}, {(120, 150): blue, (280, 150): red}),
        ({"properties": {"opacity": 50}}, {(120, 150): (255, 127, 127)}),
        ({"properties": {"grayscale": 100}}, {(120, 150): (54, 54, 54)}),
        ({"properties": {"invert": 100}}, {(120, 150): (0, 255, 255)}),
        ({"properties": {"brightness": 50}}, {(120, 150): (128, 0, 0)}),
        ({"properties": {"borderRadius": 40}}, {(103, 103): white, (140, 103): red}),
        ({"properties": {"rotatey": 60}}, {(140, 150): white, (160, 150): red}),
        ({"properties": {"blur": 10}}, {(200, 150): (124, 0, 131)}),
        ({"properties": {"shadowY": 30, "shadowColor": "#00ff00"}}, {(150, 220): (0, 255, 0), (150, 150): red}),
        ({"crop": {"left": 25}}, {(140, 150): white, (160, 150): red}),
        ({"width": 100, "properties": {"focalX": 100}}, {(105, 150): blue}),
        ({"width": 100, "properties": {"fit": "contain"}}, {(120, 110): white, (120, 150): red, (180, 150): blue}),
    ]:
        turn, shown = design.call("update_block", id=key, **change), drawn(design)
        for point, color in expected.items():
            assert shown.getpixel(point) == pytest.approx(color, abs=8), (change, point)
        design.undo(turn)
    refused(design, "update_block", "INVALID_PROPERTY", "emptied", id=key, properties={"src": ""})


def test_backgrounds_follow_their_seed_and_leave_a_transparent_export_clear(design):
    def painted(**background):
        assert background.items() <= design.call("set_canvas_background", **background)["background"].items()
        return drawn(design)

    gradient = painted(type="gradient", gradient={"color1": "#000000", "color2": "#ffffff", "angle": 90})
    assert [gradient.getpixel((x, 300))[0] for x in (0, 400, 799)] == pytest.approx([0, 128, 255], abs=3)
    first, other, again = (painted(type="dynamic", dynamic={"style": "lava", "seed": seed}) for seed in (1, 2, 1))
    assert first == again != other
    sharp = painted(type="texture", texture={"name": "checks", "color1": "#000000", "color2": "#ffffff"})
    assert ImageStat.Stat(painted(blur=100)).stddev[0] < ImageStat.Stat(sharp).stddev[0] / 3
    assert painted(type="color", color="#808080", blur=0).getcolors() == [(800 * 600, (128, 128, 128))]
    assert 5 < ImageStat.Stat(painted(noise=50)).stddev[0] < 30
    painted(type="image", wallpaper="peach")
    assert add(design, "text", text="Dark on light")["properties"]["color"] == "#1f2430"
    clear = design.call("export_image", transparent=True, destination="return")
    assert Image.open(io.BytesIO(base64.b64decode(clear["image"]))).getpixel((0, 0))[3] == 0
    assert add(design, "drawing", path="m10 10l190 50v90z")["height"] == 150
    assert [add(design, "shape", {"x": x, "y": -40})["warnings"] for x in (760, 700)] == [[], []], "it is meant"
    assert "CROSSES_BOARD" in add(design, "text", {"x": 780, "y": 200})["warnings"][0]
    assert picture(design.call("get_canvas_snapshot")).size == (800, 600), "what bleeds is cut off"
    design.edit({"op": "configure", "background": "#ff0000"})
    assert drawn(design).getpixel((0, 599)) == (255, 0, 0)


def test_arranging_skips_what_is_locked_and_commands_act_on_the_callers_own_selection_and_turns(design, server):
    a, b, c, pinned = (add(design, "shape", {"x": x, "y": x})["id"] for x in (0, 130, 600, 50))
    design.call("update_block", id=pinned, locked=True)
    aligned = design.call("align_blocks", ids=[a, b, c, pinned], alignment="top")
    assert ([block["y"] for block in aligned["blocks"]], aligned["skipped"]) == ([0, 0, 0], [pinned])
    assert design.call("distribute_blocks", ids=[a, b, c], axis="horizontal")["blocks"][1]["x"] == 300
    assert design.call("align_blocks", ids=[c], alignment="right")["blocks"][0]["x"] == 680
    design.call("reorder_block", id=a, position="front")
    assert list(blocks(design))[-1] == a

    design.edit(connect("arrow", a, b))
    design.call("select_blocks", ids=[a, b, "arrow"])
    copies = design.call("run_command", id="edit.duplicate")["ids"]
    assert design.call("get_workspace")["selection"] == copies
    assert {design.elements()[copies[2]][end] for end in ("from", "to")} == set(copies[:2])
    design.call("select_blocks", ids=[b])
    nudge = design.call("run_command", id="edit.nudge-down-large", requestId="nudge")
    assert design.call("run_command", id="edit.nudge-down-large", requestId="nudge")["revision"] == nudge["revision"]
    other = server.agent().on(design)
    others = add(other, "icon")["id"]
    assert design.call("get_workspace")["selection"] == [b]
    design.call("run_command", id="edit.undo")
    assert (blocks(design)[b]["y"], others in blocks(design)) == (0, True)
    design.call("run_command", id="edit.redo")
    assert blocks(design)[b]["y"] == 10

    refused(design, "delete_blocks", "APPROVAL_REQUIRED", "", ids=[others])
    refused(design, "update_block", "APPROVAL_REQUIRED", "", id=others, crop={"left": 99})
    framed = add(other, "window", **BLOCKS["window"])["id"]
    refused(design, "update_block", "APPROVAL_REQUIRED", "", id=framed, properties={"src": ""})
    other.call("delete_blocks", ids=[framed])
    refused(design, "run_command", "COMMAND_NOT_ALLOWED", "needs a person", id="workspace.clean")
    refused(design, "run_command", "UNKNOWN_COMMAND", "edit.undo", id="edit.undoo")
    design.call("set_guides", vertical=[400, 40], horizontal=[8])
    assert design.call("set_guides", horizontal=[])["vertical"] == [40, 400]
    assert design.call("set_canvas_size", width=700, height=600)["outside"] == [c]
    inserted = design.call("run_command", id="tools.html")["id"]
    assert blocks(design)[inserted]["type"] == "html"
    for command in design.call("list_commands")["commands"]:
        design.call(
            "select_blocks", ids=[key for key in blocks(design) if key.startswith("shape") and key != pinned][:3]
        )
        answer = design.attempt("run_command", id=command["id"])
        assert answer["ok"] or answer["code"] == "NOTHING_CHANGED", (command, answer)


def test_blocks_added_at_once_get_ids_of_their_own_and_a_retry_makes_no_twin(design):
    with ThreadPoolExecutor(8) as pool:
        ids = list(pool.map(lambda number: add(design, "text", text="é" * 400)["id"], range(60)))
    first = design.call("add_block", type="image", properties={"src": data_url(png())}, requestId="once")
    assert design.call("add_block", type="image", properties={"src": data_url(png())}, requestId="once") == first
    listed, cursor = [], "0"
    while cursor:
        page = design.call("get_workspace", cursor=cursor)
        assert len(json.dumps(page, ensure_ascii=False)) < 20_000
        listed, cursor = listed + page["blocks"], page.get("nextCursor")
    assert sorted(block["id"] for block in listed) == sorted({*ids, first["id"]})
    assert (len(listed), len(listed[0]["properties"]["text"])) == (61, 300)

    calls = [
        ("add_block", {"type": "shape", "x": 5}),
        ("update_block", {"id": "shape-62", "y": 7, "properties": {"color": "#ff0000"}}),
        ("align_blocks", {"ids": ["shape-62"], "alignment": "right"}),
        ("run_command", {"id": "edit.nudge-left"}),
        ("delete_blocks", {"ids": ["shape-62"]}),
    ]
    firsts, repeats = ([design.call(tool, requestId=tool, **given) for tool, given in calls] for _ in range(2))
    assert (firsts[0]["x"], firsts[3]["blocks"][0]["x"]) == (5, 679)
    assert repeats == firsts


def test_an_export_is_saved_under_a_free_name_in_the_export_folder_and_nowhere_else(design, server, tmp_path):
    folder, outside = server.path / "exports", tmp_path / "outside.png"
    first = design.call("export_image", fileName=design.id, scale=2)
    assert (Path(first["path"]).parent, Image.open(first["path"]).size, "image" in first) == (
        folder,
        (1600, 1200),
        False,
    )
    (folder / f"{design.id}-2.png").symlink_to(outside)
    assert design.call("export_image", fileName=f"{design.id}.PNG")["fileName"] == f"{design.id}-3.png"
    for name in ("../../up", str(outside), "..", ".hidden", "a\\b\x00", "漢" * 120):
        saved = Path(design.call("export_image", fileName=name, format="jpeg")["path"])
        assert (saved.parent, saved.name[0] != ".", Image.open(saved).format) == (folder, True, "JPEG")
    assert not outside.exists()
    viewer, before = server.user(role="viewer").on(design), sorted(folder.iterdir())
    refused(viewer, "export_image", "FORBIDDEN", "return")
    assert picture(viewer.call("export_image", destination="return")).size == (800, 600)
    assert design.call("export_image", destination="ask")["pending"]
    assert sorted(folder.iterdir()) == before


def test_icons_are_found_by_meaning_and_by_their_older_names(design):
    def found(query, **options):
        return [icon["name"] for icon in design.call("search_icons", query=query, **options)["icons"]]

    assert [found(query)[0] for query in ("rocket", "search", "GitHub", "arrow right", "FaHome")] == [
        *("FaRocket", "FaMagnifyingGlass", "FaGithub", "FaArrowRight", "FaHouse")
    ]
    assert "FaRegHeart" in found("hearts")
    assert len(found("arrow", limit=3)) == 3
    assert design.call("search_icons", query="qqqq")["hint"]
    refused(design, "search_icons", "UNKNOWN_SET", "font-awesome", query="a", sets=["pack:none"])
    assert add(design, "icon", icon="FaCheckCircle")["properties"]["icon"] == "FaCircleCheck"


def test_an_icon_from_an_installed_pack_is_found_tinted_and_kept_with_its_block(server):
    design = workspace(server.user("Packer"), 200, 200)
    art = '<svg viewBox="0 0 8 8"><path d="M0 0H8V4H0Z" fill="currentColor"/></svg>'
    pack = {"manifest": {"name": "Ours", "type": "icon-pack", "prefix": "our"}, "icons": {"top-half": art}}
    design.call("import_component", yaml=json.dumps(pack))
    assert design.call("search_icons", query="half", sets=["pack:our"])["icons"] == [
        {"name": "our:top-half", "set": "pack:our"}
    ]
    block = add(design, "icon", icon="our:top-half", iconColor="#00ff00")
    stranger = server.user("Stranger", canvasId=design.id).on(design)
    refused(stranger, "search_icons", "UNKNOWN_SET", "pack:our", query="half", sets=["pack:our"])
    assert [drawn(stranger).getpixel((100, y)) for y in (70, 130)] == [(0, 255, 0), (17, 24, 39)]
    design.call("update_block", id=block["id"], properties={"icon": "FaSquare"})
    assert drawn(design).getpixel((100, 130)) == (0, 255, 0)


def test_over_mcp_the_guide_comes_with_the_toolset_and_the_fifth_unseen_change_has_a_reminder(design):
    with over_http(design, f"?toolsets=blocks&canvas={design.id}") as mcp, over_http(design) as core:
        assert mcp.call("get_design_guide")["guide"] == DESIGN_GUIDE
        assert DESIGN_GUIDE in mcp.client.instructions
        assert DESIGN_GUIDE not in core.client.instructions
        assert {"add_block", "get_canvas_snapshot", "run_command"} <= {tool.name for tool in mcp.tools()}

        def reminded(count):
            return [number for number in range(1, count + 1) if "reminder" in mcp.call("add_block", type="shape")]

        assert reminded(13) == [5, 10]
        assert mcp.result("get_canvas_snapshot").content[1].type == "image"
        assert reminded(5) == [5]
        assert mcp.result("export_image", format="svg", destination="return").content[1].type == "resource"
