"""The stored data that every later release must open. `python -m tests.support.stored_data` makes this format's.

Never make a released format's again: what it proves is that data written back then still opens.
"""

import gzip
import json
import tarfile
import tempfile
from pathlib import Path

from impasto.eventlog.events import FORMAT_VERSION
from impasto.gateway.tokens import hash_of
from tests.support.archives import draw_history
from tests.support.drawings import PIPELINE
from tests.support.operations import box, data_url, png, remove
from tests.support.outside import font_service
from tests.support.providers import Chat, draw, provider
from tests.support.sampler import sampler
from tests.support.server import Server, cli, run_async
from tests.support.stores import stores
from tests.support.yjs import Client

FIXTURES = Path(__file__).parents[1] / "fixtures"
AGENT_SECRET = "a-token-of-the-fixture"
RETRIED = {"operations": [box("retried", 0, 600)], "requestId": "retried"}
_ICON_PACK = """manifest: {name: Corners, type: icon-pack, prefix: corners, license: MIT}
icons:
  wedge: '<svg viewBox="0 0 24 24"><path d="M2 2h20v20z"/></svg>'
"""


def _use_every_toolset(server):
    """Gives the ids of its canvases. The first has the most in it."""
    canvas = draw_history(server, "Everything")
    agent, person = server.agent("Maker", confidence=0.8).on(canvas), server.user("Reviewer").on(canvas)

    def at_latest(tool, **arguments):
        return agent.call(tool, expectedRevision=agent.revision(), **arguments)

    place = {"x": 0, "y": 900, "width": 300, "height": 120}
    agent.edit(*sampler())
    agent.call("edit_canvas", **RETRIED)
    agent.call("add_diagram", source="flowchart LR\n subgraph Inner\n one --> two\n end")
    agent.call("add_diagram", source="sequenceDiagram\n A->>B: Hello")
    assert "hints" not in agent.edit({"op": "add", "kind": "text", "text": "Fetched", "fontFamily": "Lobster"})
    agent.call("name_revision", name="Drafted")
    agent.call("set_ui_lock", locked=True)
    at_latest("add_table", name="Prices", **place, rows=2, cols=2, headers=["Item", "Cost"], data=[["Tea", "3"]])
    at_latest("add_math", name="Area", **place, formula=r"\pi r^2")
    at_latest("add_board", name="Slide")
    agent.call("zoom_canvas", direction="in")
    agent.call("set_ui_lock", locked=False)
    for block in ("code", "text", "window", "phone_mockup", "shape", "icon", "qr"):
        agent.call("add_block", type=block)
    page = {
        "html": '<b id="value"></b>',
        "css": ":root { /* @type:color */ --ink: #1e293b; } b { color: var(--ink) }",
        "js": '// @var value:string = "42%"\ndocument.getElementById("value").textContent = value;',
    }
    agent.call("add_block", type="html", properties=page)
    agent.call("set_canvas_background", type="color", color="#fafafa")
    agent.call("set_guides", vertical=[100])
    agent.call("set_variables", variables=[{"name": "city", "value": "Lisbon"}])
    agent.call("update_brand_kit", name="House style", notes="Plain words")
    agent.call("save_brand_logo", name="Mark", src=data_url(png("green")))
    agent.edit(box("filled", 900, 600, text="Hello, {{city}}"))
    agent.call("load_starter_pack")
    agent.call("import_component", yaml=_ICON_PACK)
    agent.call("studio_add_animation", handle="retried", method="to", duration=1, properties={"x": 40})
    person.edit(box("theirs", 300, 600))
    person.decide(agent.try_edit(remove("theirs")), accept=True)
    person.call("restore_revision", revision=person.revision() - 1)
    slots = [{"id": "all", "name": "All", "x": 0, "y": 0, "width": 1, "height": 1}]
    assert server.owner.post("/api/templates", {"name": "Whole", "orientation": "landscape", "slots": slots})["ok"]
    with provider(server, "openai") as mock:
        mock.will(draw(box("asked", 600, 600)), "Done.")
        assert Chat(canvas).ask("Draw a box")["status"] == "done"
    by_hand = Client(person).connect()
    by_hand.type("theirs", "Kept ✍️")
    by_hand.disconnect()

    presenter, where = server.agent("Presenter"), {"user_id": "owner", "session_id": "report"}
    chart = presenter.call("present_chart", **where, chart_type="bar_chart", data=[{"x": "Jan", "y": 3}])
    presenter.call("present_markdown", **where, content="# Report")
    form = presenter.call(
        "present_form", **where, form_schema={"fields": [{"name": "a", "label": "A", "type": "text"}]}
    )
    presenter.call("submit_form", **where, canvas_id=form["canvas_id"], form_data={"a": "yes"})
    imported = server.owner.call("import_file", name="pipeline.excalidraw", content=PIPELINE)
    long = server.owner.create("An append that is a blob")
    long.edit(*(box(f"long{n}", n * 200, text="word " * 3_000) for n in range(40)))
    agent.on(chart["canvasId"]).call("set_ui_lock", locked=True)  # It is never released.
    _give_secret(server, agent)
    return [canvas.id, chart["canvasId"], imported["canvasId"], long.id, canvas.call("fork_canvas", at=4)["canvasId"]]


def _give_secret(server, user):
    """So that the fixture can try a stored token without holding anything that looks like one."""

    async def move():
        async with stores(server) as (log, _):
            tokens = await log.bucket("tokens")
            await tokens.put(hash_of(AGENT_SECRET), await tokens.get(hash_of(user.token)))
            await tokens.delete(hash_of(user.token))

    run_async(move())


def history_of(canvas):
    """What a canvas shows, now and in its past. It is the same for one that was opened from a bundle."""
    present, path = canvas.export(), f"/api/canvases/{canvas.id}"
    del present["canvasId"]
    images = {e["src"] for e in present["elements"] if e["kind"] == "image"}
    return {
        "present": present,
        # An export is not paged, so a field that a later release adds cannot push an element onto the next page.
        "past": [canvas.get(f"{path}/export.json", at=at)["elements"] for at in (1, (present["revision"] + 1) // 2)],
        "turns": canvas.turns(),
        "proposals": canvas.get(f"{path}/proposals")["proposals"],
        "names": canvas.call("list_named_revisions"),
        "images": {src: len(canvas.request("GET", f"{path}/files/{src}").content) for src in images},
    }


def holdings(server, canvases):
    owner = server.owner
    return {
        "canvases": {key: history_of(owner.on(key)) for key in canvases},
        "original": owner.get(f"/api/canvases/{canvases[2]}/export.excalidraw"),
        "font": len(owner.request("GET", owner.get("/fonts/fetched/lobster/cuts.json")[0]["url"]).content),
        "tokens": {token["id"]: token for token in owner.get("/api/tokens")["tokens"]},
        "brand": owner.call("get_brand_kit"),
        "components": owner.call("list_components"),
        "icons": [icon["name"] for icon in owner.call("search_icons", query="wedge", sets=["pack:corners"])["icons"]],
        "templates": [found for found in owner.get("/api/templates")["templates"] if found["name"] == "Whole"],
        "chats": owner.get(f"/api/canvases/{canvases[0]}/chats"),
        "submissions": owner.get("/api/audit", tool="submit_form", session_id="report")["calls"][0]["arguments"],
    }


def _make(folder):
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as temporary, font_service() as (fonts, _):
        server = Server(Path(temporary) / "data", environment={"IMPASTO_FONTS_URL": fonts}).start()
        try:
            canvases = _use_every_toolset(server)
            held = holdings(server, canvases)
            assert cli(server.path, "bundle", canvases[0], folder / "canvas.impasto").returncode == 0
            assert cli(server.path, "backup", folder / "server.backup").returncode == 0
        finally:
            server.stop()
        with tarfile.open(folder / "nats.tar.xz", "w:xz") as store:
            store.add(server.path / "nats", "nats")
    (folder / "expected.json.gz").write_bytes(gzip.compress(json.dumps(held, indent=1).encode()))


if __name__ == "__main__":
    _make(FIXTURES / f"format-{FORMAT_VERSION}")
