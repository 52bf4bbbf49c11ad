import io
import shutil
from urllib.parse import unquote

import pypdf
from PIL import ImageChops

from tests.support.outside import font_service
from tests.support.server import cli
from tests.support.templates import add_html, snapshot


def text(key, **style):
    return {"op": "add", "id": key, "kind": "text", "x": 10, "y": 10, "text": "Hamburgefonstiv", "fontSize": 40} | style


def test_the_catalogue_is_searched_with_no_network(agent):
    def found(**arguments):
        return [font["family"] for font in agent.call("search_fonts", **arguments)["fonts"]]

    assert found(query="space  GROTESK") == ["Space Grotesk"]
    assert found(query="roboto")[0] == "Roboto"
    assert "Lobster" in found(query="cyrillic", kind="display", limit=100)
    for font in agent.call("search_fonts", kind="serif", weights=[300, 900])["fonts"]:
        assert (font["kind"], {300, 900} <= set(font["weights"])) == ("serif", True)
    assert "Montserrat" in agent.call("search_fonts", query="Montserat")["hint"]
    assert "[400]" in agent.call("search_fonts", query="Lobster", weights=[900])["hint"]

    # Every test server is offline, so none can ask the real service.
    assert "IMPASTO_OFFLINE" in agent.edit(text("far", fontFamily="Lobster"))["hints"][0]
    assert "Did you mean Lobster" in agent.edit(text("typo", fontFamily="Lobstr"))["hints"][0]


def test_styles_change_a_texts_size_and_survive_in_a_pdf(canvas):
    styles = {
        "plain": {},
        "spaced": {"letterSpacing": 4},
        "black": {"fontWeight": 900},
        "airy": {"lineHeight": 2},
        "serif": {"fontFamily": "serif", "italic": True, "underline": True, "text": "Unusual"},
    }
    canvas.edit(*(text(key, y=100 * number, **style) for number, (key, style) in enumerate(styles.items())))
    made = canvas.elements()
    assert abs(made["spaced"]["width"] - made["plain"]["width"] - 4 * len("Hamburgefonstiv")) <= 1
    assert made["black"]["width"] > made["plain"]["width"] + 10
    assert (made["plain"]["height"], made["airy"]["height"]) == (50, 80)
    assert "Unusual" in pypdf.PdfReader(io.BytesIO(canvas.download("pdf"))).pages[0].extract_text()


def test_a_family_is_fetched_once_and_a_block_with_no_chromium_is_a_placeholder(own_server):
    with font_service() as (url, asked):
        server = own_server(environment={"IMPASTO_FONTS_URL": url, "IMPASTO_CHROMIUM": "none"})
        fetched, twin = (server.owner.create(width=400, height=200) for _ in range(2))
        assert "hints" not in fetched.edit(text("t", fontFamily="lobster"))
        twin.edit(text("t", fontFamily="Lilita One"))
        assert fetched.elements()["t"]["width"] == twin.elements()["t"]["width"]
        assert ImageChops.difference(snapshot(fetched)[0], snapshot(twin)[0]).getbbox() is None
        assert asked == ["/css2?family=Lobster:ital,wght@0,400", "/s/Lobster.ttf"]

        other = server.owner.create(width=400, height=200)
        heavy = other.call(
            "add_block", type="text", properties={"text": "A", "fontFamily": "Lobster", "fontWeight": 900}
        )
        assert "Lobster has no weight 900, so 400 is drawn" in " ".join(heavy["hints"])
        assert "no TrueType font" in other.edit(text("bad", fontFamily="Anton"))["hints"][0]
        assert "answered 400" in other.post("/api/fonts/Oswald")["reason"]
        assert server.user(role="viewer").post("/api/fonts/Lora")["code"] == "FORBIDDEN"

        # As when a canvas comes from another server, nothing has fetched this block's family.
        css = "p { font-family: 'Lato Variable', monospace }"
        twin.edit({"op": "add", "kind": "html", "x": 0, "y": 100, "html": "<p>A</p>", "css": css})
        assert server.user(role="viewer").post(f"/api/canvases/{twin.id}/fonts")["families"] == []
        assert asked[-1].startswith("/css2?family=Lato:")
        faces = twin.post(f"/api/canvases/{twin.id}/html/page", {"css": css})["page"]["fonts"]
        assert "JetBrainsMono" in next(face["url"] for face in faces if face["family"] == "Lato Variable")

        assert "Anton could not be fetched" in snapshot(other)[1][0]
        add_html(other)
        picture, warnings = snapshot(other)
        assert "placeholder, because Chromium is not installed" in warnings[0]
        assert picture.getpixel((10, 90)) == (0xF1, 0xF3, 0xF5)
        assert other.call("export_image", destination="return")["warnings"] == warnings
        exported = other.try_download("png")
        assert unquote(exported.headers["impasto-warnings"]).splitlines() == warnings
        for command in ("export", "replay"):
            printed = cli(server.path, command, other.id, server.path.with_name("saved.png")).stderr
            assert f"Note: {warnings[0]}" in printed, command

        # The folder is a copy of what NATS holds, as after a backup is restored.
        before = list(asked)
        server.stop()
        shutil.rmtree(server.path / "fonts")
        server.start()
        (cut,) = server.http.get(f"{server.url}/fonts/fetched/lobster/cuts.json").json()
        bundled = server.http.get(f"{server.url}/fonts/LilitaOne-Regular.ttf")
        assert server.http.get(server.url + cut["url"]).content == bundled.content
        assert asked == before
