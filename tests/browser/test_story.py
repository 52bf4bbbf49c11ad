"""The main job, end to end."""

import base64
import io
import re

from PIL import Image
from playwright.sync_api import expect

from tests.support.drawings import PIPELINE, REAL_DRAWINGS
from tests.support.mcp import over_stdio
from tests.support.operations import connect
from tests.support.server import cli
from tests.support.stores import check_l7

AGENT_FILL = "#ff00aa"


def shows_agent_work(mcp, canvas):
    image = mcp.result("get_canvas_snapshot", canvasId=canvas.id).content[1]
    colors = Image.open(io.BytesIO(base64.b64decode(image.data))).convert("RGB").getcolors(2**24)
    return any(color == (255, 0, 170) and count > 1000 for count, color in colors)


def test_an_agent_draws_a_person_edits_the_turn_is_undone_and_a_kill_loses_nothing(own_server, open_tab, tmp_path):
    server = own_server()
    (own := tmp_path / "pipeline.excalidraw").write_text(PIPELINE)
    file = next((path for path in REAL_DRAWINGS if path.stem == "txtai-workflow"), own)
    canvas = server.owner.on(re.search(r"/c/(\w+)#token=", cli(server.path, "import", file).stdout)[1])
    imported = canvas.elements()

    with over_stdio(server.path) as mcp:
        read = mcp.call("read_canvas", canvasId=canvas.id)
        labelled = re.findall(r'^ +(\S+) rectangle \S+ \S+ "', read["outline"], re.MULTILINE)
        dragged, retitled = labelled[:2]
        tab = open_tab(canvas)

        def draw(*operations, **turn):
            answer = mcp.call(
                "edit_canvas", canvasId=canvas.id, operations=operations, expectedRevision=read["revision"], **turn
            )
            assert answer["ok"], answer
            return answer["turnId"]

        def node(name, near):
            return {"op": "add", "id": name, "kind": "shape", "text": name.title(), "fill": AGENT_FILL, "near": near}

        tab.press_and_move(tab.centre(dragged), (-30, -70))
        turn = draw(
            node("cache", dragged), connect("to-cache", dragged, "cache", text="reads"), turnLabel="Add a cache"
        )
        expect(tab.element("cache")).to_have_text("Cache")
        tab.page.mouse.up()

        tab.start_typing(retitled)
        tab.page.keyboard.type("Typed by")
        recolour = {"op": "update", "id": dragged, "stroke": AGENT_FILL}
        draw(node("metrics", "cache"), connect("to-metrics", "cache", "metrics"), recolour, turnId=turn)
        tab.page.keyboard.type(" hand")
        tab.page.keyboard.press("Escape")
        tab.wait_for("saved")
        by_hand = canvas.elements()
        assert by_hand[dragged]["y"] < imported[dragged]["y"]
        assert by_hand[retitled]["text"] == "Typed by hand"

        tab.page.goto("about:blank")
        assert shows_agent_work(mcp, canvas)

        tab.page.goto(f"{server.url}/c/{canvas.id}")
        tab.page.get_by_role("listitem").filter(has_text="Add a cache").get_by_role("button", name="Undo").click()
        expect(tab.element("cache")).to_have_count(0)
        after_undo = canvas.elements()
        assert set(after_undo) == set(imported)
        assert after_undo[dragged] == by_hand[dragged] | {"stroke": imported[dragged]["stroke"]}
        assert after_undo[retitled] == by_hand[retitled]

        server.kill()
        tab.wait_for("offline")
        server.start()
        tab.wait_for("saved")
        assert canvas.elements() == after_undo
        assert not shows_agent_work(mcp, canvas)

    tab.page.reload()
    expect(tab.element(retitled)).to_have_text("Typed by hand")
    tab.click("Redo this turn")
    expect(tab.element("metrics")).to_have_text("Metrics")
    check_l7(canvas)
