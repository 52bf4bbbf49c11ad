import io
import json
from itertools import combinations

import pytest
from PIL import Image
from pypdf import PdfReader

from impasto.canvas.geometry import Box
from tests.support.operations import box, connect, data_url, grid, picture, png
from tests.support.outside import Outside
from tests.support.pages import Holder, placed
from tests.support.stores import check_l7

_SHAPE_TYPES = """
rectangle square circle triangle right_triangle star polygon custom_polygon parallelogram trapezium rhombus kite
pentagon hexagon heptagon octagon nonagon decagon arrow ring crescent heart semicircle minus plus pic cloud lightning
shield badge speech_bubble capsule cross_sign chevron flower wave
"""
SHAPE_TYPES = _SHAPE_TYPES.split()
A4 = Box(0, 0, 595, 842)


@pytest.fixture
def holder(agent):
    holder = Holder(agent)
    holder.write("configure_canvas", presetName="A4")
    return holder


def test_discovery(agent):
    tools = {tool["name"]: tool for tool in agent.call("list_tools", toolset="editor")["tools"]}
    assert [name for name, tool in tools.items() if tool.get("deprecated")] == ["generate_mind_map"]
    assert (tools["add_page"]["title"], tools["add_page"]["mode"], tools["list_boards"]["mode"]) == (
        "Add page",
        "write",
        "read",
    )
    [described] = agent.call("describe_tools", names="capture_canvas")["tools"]
    assert described["inputSchema"]["properties"]["limit"]["maximum"] == 10
    assert described["annotations"]["readOnlyHint"]
    assert described["annotations"]["untrustedContentHint"]
    many = agent.call("describe_tools", names=list(tools))
    assert len(many["tools"]) <= 10
    assert len(many["tools"]) + len(many["omitted"]) == 25
    codes = [agent.attempt("describe_tools", names=names)["code"] for names in ([], "", ["add_pgae"])]
    assert codes == ["INVALID_ARGUMENTS", "INVALID_ARGUMENTS", "UNKNOWN_TOOL"]
    for answer in (agent.call("list_tools"), agent.call("describe_tools", names="edit_canvas")):
        assert len(json.dumps(answer)) < 20_000
    [editing] = agent.call("describe_tools", names="edit_canvas", kinds=["slot"])["tools"]
    assert list(editing["fields"]) == ["every kind", "slot"]


def test_a6_reads_are_paged_and_leave_out_sources(holder, agent):
    agent.edit(*grid(11), {"op": "add", "id": "photo", "kind": "image", "src": data_url(png())})
    style = {"fontSize": 30, "fontWeight": "bold", "fontStyle": "italic", "textAlign": "justify", "color": "#112233"}
    text = holder.add("text", height=900, content="<b>Long</b><br>" + "word " * 99, textStyle=style)
    diagram = holder.write("generate_diagram", prompt='pie title Secret\n  "a": 1', diagramType="auto")["elementId"]
    first = agent.call("capture_canvas")
    assert [first[key] for key in ("total", "offset", "truncated", "nextOffset", "selectedIds")] == [
        14,
        0,
        True,
        5,
        [diagram],
    ]
    assert (len(first["items"]), first["page"]["index"], first["page"]["count"]) == (5, 0, 1)
    assert agent.attempt("capture_canvas", limit=11)["code"] == "INVALID_INPUT"
    items = holder.items()
    assert [item["zIndex"] for item in items.values()] == list(range(14))
    assert not any(word in json.dumps(items) for word in ("Secret", "data:", "<b>"))
    assert (items[diagram]["type"], items[diagram]["diagram"]) == (
        "mindmap",
        {"hasMermaidCode": True, "sourceLength": 25},
    )
    [shown] = holder.items("get_canvas_text").values()
    assert (shown["id"], len(shown["text"]["preview"]), shown["text"]["truncated"]) == (text, 160, True)
    assert shown["text"]["preview"].startswith("Long\nword")
    assert shown["text"]["style"].items() >= style.items()


def test_boards_own_objects_by_centre_and_each_actor_has_its_own_view(holder, agent):
    far = holder.write("add_board")["board"]
    assert (far["name"], far["bounds"]) == ("Board 2", {"x": 695, "y": 0, "width": 595, "height": 842})
    inner = holder.write("add_board", **placed(100, 100, 200, 200, "Inner"), backgroundColor="#eeeeee")["board"]["id"]
    within, across, main, _ = (holder.add(x=x, y=150, width=100) for x in (120, 240, 400, 5000))
    boards = holder.items("list_boards")
    assert {key: (b["objectCount"], b["active"]) for key, b in boards.items()} == {
        "primary": (1, False),
        far["id"]: (0, False),
        inner: (2, True),
    }
    inspected = holder.items("inspect_board", boardId=inner)
    assert {key: item["partiallyOutside"] for key, item in inspected.items()} == {within: False, across: True}
    assert list(holder.items("inspect_board", boardId="primary")) == [main]
    assert agent.attempt("inspect_board", boardId="primry")["code"] == "BOARD_NOT_FOUND"

    revision = agent.revision()
    zooms = [
        agent.call("zoom_canvas", direction=d, steps=s) for d, s in (("in", 3), ("out", 10), ("out", 10), ("reset", 1))
    ]
    assert [(zoom["previousScale"], zoom["scale"]) for zoom in zooms] == [(1, 1.3), (1.3, 0.3), (0.3, 0.2), (0.2, 1)]
    assert agent.revision() == revision
    added = holder.write("add_page")
    assert (added["pageIndex"], added["pageCount"], holder.items()) == (1, 2, {})
    assert agent.elements().keys() | {holder.add()} == agent.elements().keys()
    assert (len(holder.items()), agent.call("capture_canvas", agentId="twin")["total"]) == (1, 4)


def test_configure_canvas_is_all_or_nothing_and_shapes_exports(holder, agent):
    for bad in ({}, {"bleed": 5, "backgroundColor": "nope"}, {"presetName": "B9"}, {"bleed": 5, "gridRows": 0}):
        assert holder.refusal("configure_canvas", **bad) == "INVALID_INPUT"
    assert [float(side) for side in PdfReader(io.BytesIO(agent.download("pdf"))).pages[0].mediabox[2:]] == [595, 842]
    settings = {
        "isFlipbook": True,
        "borderRadius": 40,
        "backgroundColor": "#0000ff",
        "showGrid": True,
        "showGuides": True,
    }
    canvas = holder.write("configure_canvas", presetName="slide 4:3", **settings)["canvas"]
    assert canvas.items() >= (settings | {"width": 800, "height": 600, "mode": "slide"}).items()
    assert agent.call("capture_canvas")["canvas"] == canvas
    spread = Image.open(io.BytesIO(agent.download("png")))
    assert (spread.size, spread.getpixel((2, 2))[3]) == ((1600, 600), 0)
    assert spread.crop((20, 20, 1580, 580)).getcolors() == [(1560 * 560, (0, 0, 255, 255))]
    assert b"clipPath" in agent.download("svg")

    holder.write("configure_canvas", isFlipbook=False, bleed=9)
    holder.add(x=-50, y=100, color="#ff0000")
    bled = Image.open(io.BytesIO(agent.download("png"))).convert("RGB")
    assert (bled.size, bled.getpixel((0, 0)), bled.getpixel((0, 150))) == ((818, 618), (0, 0, 255), (255, 0, 0))


def test_every_shape_type_draws_and_reads_back(holder, agent):
    vertices = [{"x": 0, "y": 0}, {"x": 50, "y": 20}, {"x": 10, "y": 40}]
    for at, name in enumerate(SHAPE_TYPES):
        more = {"vertices": vertices} if name == "custom_polygon" else {}
        holder.add(x=at % 6 * 90, y=at // 6 * 90, width=80, height=80, shapeType=name, color="#000000", **more)
    read = [item["shape"]["shapeType"] for item in holder.items().values()]
    assert read == [name.replace("square", "rectangle") for name in SHAPE_TYPES]
    sheet = picture(agent.call("get_canvas_snapshot"))
    tiles = [sheet.crop((at % 6 * 90, at // 6 * 90, at % 6 * 90 + 80, at // 6 * 90 + 80)) for at in range(36)]
    assert all(tile.convert("L").histogram()[0] > 1000 for tile in tiles)
    # A square is a rectangle, a polygon has five sides, and a capsule as high as it is wide is a circle.
    assert len({tile.tobytes() for tile in tiles}) >= 33


def test_tables_and_math_keep_their_bounds_and_bad_input_is_named(holder):
    table = {**placed(height=200), "rows": 2, "cols": 2, "headers": ["A", "B"], "data": [["1", "2"]]}
    added = [
        holder.write("add_table", **table),
        holder.write("add_math", **placed(y=300), formula=r"\frac12", fontSize=20),
    ]
    assert [each["element"]["bounds"]["height"] for each in added] == [200, 80]
    items = list(holder.items().values())
    assert (items[0]["table"], items[1]["math"]["preview"]) == (
        {"rows": 2, "cols": 2, "headers": ["A", "B"]},
        r"\frac12",
    )
    for wrong in ({"cols": 3}, {"rows": 3}, {"data": [["1"]]}, {"rows": 31}):
        assert holder.refusal("add_table", **table | wrong) == "INVALID_INPUT"
    for formula in (r"\href{https://example.com}{x}", r"\frac{1"):
        assert holder.refusal("add_math", **placed(), formula=formula) == "INVALID_LATEX"
    for src in ("http://example.com/a.png", data_url(png())[:99], "javascript:alert(1)"):
        assert holder.refusal("add_element", elementType="image", **placed(), src=src) == "INVALID_INPUT"
    for content in ("<script>alert(1)</script>", "<img src=x onerror=alert(1)>", '<a href="javascript:go()">a</a>'):
        assert holder.refusal("add_element", elementType="text", **placed(), content=content) == "UNSAFE_MARKUP"
    plain = holder.add("text", content="List<T> where a<b & c>d")
    assert holder.items()[plain]["text"]["preview"] == "List<T> where a<b & c>d"
    styled = holder.add("text", content='<font color="red">Red</font > and <mark>bright</mark>')
    assert holder.items()[styled]["text"]["preview"] == "Red and bright"
    assert holder.refusal("remove_element", elementName="thing") == "AMBIGUOUS_ELEMENT"
    assert holder.refusal("remove_element", elementName="thong") == "ELEMENT_NOT_FOUND"
    assert holder.refusal("remove_element", elementId="nothing") == "ELEMENT_NOT_FOUND"
    assert holder.refusal("remove_element") == "INVALID_INPUT"


def test_templates_and_slots(holder, agent, canvas):
    listed = holder.items("list_layout_templates")
    assert [(t["source"], t["compatible"]) for t in listed.values() if t["id"].startswith("builtin:")] == [
        ("built-in", True)
    ] * 8
    slots = agent.call("get_layout_template", templateId="builtin:sidebar-split")["slots"]
    assert slots[2] == {
        "id": "sidebar",
        "name": "Sidebar",
        "bounds": {"x": 0.65, "y": 0.07, "width": 0.28, "height": 0.86},
    }
    assert holder.refusal("load_layout_template", templateId="a.b >") == "UNKNOWN_TEMPLATE"

    board = holder.write("add_board", x=1000, width=500, height=1000)["board"]["id"]
    loaded = [holder.write("load_layout_template", templateId="builtin:sidebar-split") for _ in range(2)]
    assert (loaded[0]["targetBoardId"], loaded[0]["slotCount"]) == (board, 3)
    keys, empty = [slot["elementId"] for each in loaded for slot in each["slots"]], holder.items()
    assert (empty[keys[2]]["bounds"], empty[keys[2]]["layoutSlot"]["role"]) == (
        {"x": 1325, "y": 70, "width": 140, "height": 860},
        None,
    )
    roles = ["text", "image", "table", "math", "diagram"]
    for key, role in zip(keys, roles, strict=False):
        assert (
            holder.write("set_layout_slot_role", elementId=key, role=role)["element"]["bounds"] == empty[key]["bounds"]
        )
    filled = holder.items()
    assert {key: (item["bounds"], item["layoutSlot"]["role"]) for key, item in filled.items()} == {
        key: (empty[key]["bounds"], role) for key, role in zip(keys, [*roles, None], strict=True)
    }

    assert holder.refusal("set_layout_slot_role", elementId=holder.add(), role="text") == "NOT_LAYOUT_SLOT"
    assert holder.refusal("set_layout_slot_role", elementId=keys[0], role="math") == "SLOT_CONTENT_PRESENT"
    asked = holder.propose("set_layout_slot_role", elementId=keys[0], role="math", content="x^2", replaceContent=True)
    assert holder.items()[keys[0]]["type"] == "text"
    canvas.decide(asked, True)
    assert holder.items()[keys[0]]["math"]["preview"] == "x^2"
    canvas.decide(holder.propose("remove_element", elementId=keys[0]), True)
    assert len(agent.elements()) == 10


def test_saved_templates_belong_to_a_person_and_their_agents(server, canvas):
    person = server.user("Designer", role="owner")
    agent = person.issue("Theirs", "agent").on(canvas)
    halves = [
        {"id": side, "name": side, "x": x, "y": 0, "width": 0.5, "height": 1} for side, x in (("l", 0), ("r", 0.5))
    ]
    template = {"name": "Halves", "orientation": "landscape", "slots": halves}
    assert (
        person.post("/api/templates", template | {"slots": [halves[0], halves[1] | {"x": 0.4}]})["code"]
        == "INVALID_TEMPLATE"
    )
    key = person.post("/api/templates", template)["templateId"]
    assert Holder(agent).write("load_layout_template", templateId=key)["slotCount"] == 2
    assert canvas.attempt("get_layout_template", templateId=key)["code"] == "UNKNOWN_TEMPLATE"
    assert agent.request("DELETE", f"/api/templates/{key}").json()["code"] == "FORBIDDEN"
    assert person.request("DELETE", f"/api/templates/{key}").json()["ok"]
    assert agent.call("list_layout_templates")["total"] == 8


@pytest.mark.parametrize(("style", "count", "title"), [("with a sidebar", 3, "Sidebar split"), ("grid", 7, "Grid")])
def test_generate_layout_only_proposes(holder, agent, canvas, style, count, title):
    photo = {"op": "add", "id": "photo", "kind": "image", "src": data_url(png()), "x": 30, "y": 30, "width": 200}
    agent.edit(photo, box("card", 150, 100), connect("arrow", "photo", "card"))
    label = holder.add("text", 160, 110, 100, 30, content="On the card")
    holder.add("text", 100, 400, 400, 50, name="Story", content="Once upon a time. " * 150)
    before = agent.export()
    arguments = {
        "layoutDescription": "A report",
        "layoutStyle": style,
        "primaryElement": "story",
        "elementCount": count,
    }
    plan = holder.propose("generate_layout", **arguments)
    assert [plan[key] for key in ("planId", "title", "elementCount", "baseRevision", "requiresReview")] == [
        *(plan["proposalId"], title, count, before["revision"], True)
    ]
    assert agent.export() == before
    assert canvas.decide(plan, True)["ok"]
    boxes = {key: Box(**item["bounds"]) for key, item in holder.items().items() if key != "arrow"}
    assert boxes["card"].grown(0.02).encloses(boxes.pop(label))
    assert len(boxes) == count
    assert all(map(A4.encloses, boxes.values()))
    assert not any(first.overlaps(second) for first, second in combinations(boxes.values(), 2))
    assert boxes["photo"].width / boxes["photo"].height == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize("style", ["grid", "stack"])
def test_a_plan_cuts_no_word_and_lets_nothing_outgrow_its_place(holder, agent, canvas, style):
    agent.edit(
        {"op": "add", "kind": "text", "x": 40, "y": 40, "text": "Summer Fair", "fontSize": 48},
        box("star", 400, 130, shape="star", width=140, height=140, rotation=20, text="Free"),
        box("card", 40, 140, width=240, height=200),
        {"op": "add", "id": "words", "kind": "text", "x": 55, "y": 155, "width": 210, "text": "Food and games. " * 4},
        {
            "op": "add",
            "kind": "table",
            "x": 40,
            "y": 400,
            "rows": [["Time", "Act"], ["12:00", "Band"], ["15:00", "Play"]],
        },
    )
    plan = holder.propose("generate_layout", layoutDescription="A flyer", layoutStyle=style, elementCount=9)
    assert canvas.decide(plan, True)["warnings"] == []
    assert agent.elements()["words"]["fontSize"] > 10


def test_analysis_and_suggestions(holder, agent):
    assert agent.call("analyze_current_layout", focusArea="all")["isValid"]
    agent.edit(box("a", 100, 100), box("b", 150, 130), box("edge", 10, 300), box("near", 140, 300), box("off", 900))
    agent.edit(box("across", 520, 500))
    narrow = holder.add("text", 100, 600, 100, 40, content="Hi")
    expected = {
        "overlaps": ["b overlaps a."],
        "spacing": ["near and edge are only 10 px apart.", "edge is 10 from the edge of board primary, under 26."],
        "balance": ["across crosses the edge of board primary.", "off is on no board."],
        "readability": [f"The text {narrow} is 100 wide, under 150."],
    }
    assert {topic: agent.call("analyze_current_layout", focusArea=topic)["issues"] for topic in expected} == expected
    everything = agent.call("analyze_current_layout", focusArea="all")
    assert (everything["isValid"], everything["issueCount"], len(everything["issues"])) == (False, 6, 5)
    advice = agent.call("suggest_improvements", improvementType="typography")
    assert advice["suggestions"][0] == "b overlaps a. Move or resize one of them."
    agent.edit(*advice["fixes"])
    assert agent.call("analyze_current_layout", focusArea="overlaps")["isValid"]


def test_diagrams_find_room_on_the_active_board(holder, agent):
    holder.add(width=500, height=200)
    flow = holder.write("generate_diagram", prompt="```mermaid\ngraph TD; A-->B\n```", diagramType="auto")
    mind = holder.write("generate_mind_map", topic="mindmap\n  root((Plan))\n    Step")
    assert (flow["diagramType"], mind["diagramType"]) == ("flowchart", "mindmap")
    boxes = [Box(**item["bounds"]) for item in holder.items().values()]
    assert boxes[1][2:] == (500, 400)
    assert all(map(A4.encloses, boxes))
    assert not any(boxes[0].overlaps(other) for other in boxes[1:])
    for prose in ("pie chart of our sales", "How tea is made"):
        refused = holder.attempt("generate_diagram", prompt=prose, diagramType="pie")
        assert (refused["code"], "Pass Mermaid" in refused["hint"]) == ("NO_MODEL", True)
    assert holder.refusal("generate_diagram", prompt="flowchart TD\n A --> [") == "INVALID_MERMAID"


def test_images_are_found_and_fetched_once_and_the_lock_and_view_survive_a_kill(own_server, tmp_path):
    with Outside(tmp_path) as outside:
        server = own_server(environment=outside.environment | {"IMPASTO_OFFLINE": ""})
        agent = server.agent().on(server.owner.create())
        found = agent.call("search_internet_images", query="fields")
        assert (found["resultCount"], [image["photographer"] for image in found["images"]]) == (
            5,
            ["Test Archive", "Unknown", "Test Archive"],
        )
        assert found["images"][0]["credit"].endswith("by Test Archive, CC BY-SA 4.0")
        assert agent.attempt("search_internet_images", query="too often")["code"] == "RATE_LIMITED"

        holder, port = Holder(agent), outside.http.server_port
        page = holder.write("add_page")["pageId"]
        outside.answers |= {
            "/moved": (302, {"location": "/red.png"}, b""),
            "/loop": (302, {"location": "/loop"}, b""),
            "/inward": (302, {"location": f"https://127.0.0.1:{port}/red.png"}, b""),
            "/plain": (302, {"location": f"http://localhost:{port}/red.png"}, b""),
            "/page": (200, {"content-type": "image/png"}, b"not an image"),
            "/huge": (200, {"content-length": str(2**30)}, b"x" * 100_000),
        }
        image = holder.add("image", src=f"{outside.url}/moved")
        codes = {"loop": "FETCH_FAILED", "gone": "FETCH_FAILED", "inward": "PRIVATE_ADDRESS", "plain": "INVALID_URL"}
        for path, code in (codes | {"page": "INVALID_IMAGE", "huge": "TOO_LARGE"}).items():
            assert holder.refusal("add_element", elementType="image", **placed(), src=f"{outside.url}/{path}") == code
        assert (
            agent.try_edit({"op": "add", "kind": "image", "src": f"https://127.0.0.1:{port}/"})["code"]
            == "PRIVATE_ADDRESS"
        )

        server.restart()
        drawn = picture(agent.call("get_canvas_snapshot", page=page))
        assert (drawn.getpixel((drawn.width // 2, drawn.height // 2)), outside.asked.count("/red.png")) == (
            (255, 0, 0),
            1,
        )
    seen = agent.call("capture_canvas")
    assert (seen["uiLocked"], seen["page"]["id"], seen["selectedIds"]) == (True, page, [image])
    assert server.agent().on(agent).try_edit(box("a"))["code"] == "UI_LOCKED"
    assert holder.write("add_board")["turnId"] == holder.turn
    check_l7(server.owner.on(agent))
