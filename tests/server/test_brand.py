import base64
import json

import pytest

LOGO = (
    '<svg viewBox="0 0 200 50" onload="alert(1)"><script>alert(2)</script><a href="javascript:alert(3)">'
    '<rect width="200" height="50" fill="#123456"/></a><image href="/secret.png" width="1" height="1"/></svg>'
)
PACK = """manifest: {name: Acme Icons, type: icon-pack, prefix: acme, license: MIT}
icons:
  no: '<svg viewBox="0 0 24 24" onload="alert(1)"><path d="M2 2h20v20z" fill="currentColor"/></svg>'
"""


@pytest.fixture
def designer(server):
    """With an account of their own, so that the kit and the library start empty."""
    return server.user(role="owner").create(width=800, height=600)


def guest_of(designer, role):
    return designer.issue("Guest", "human", role, canvasId=designer.id).on(designer)


def test_a_brand_kit_is_kept_apart_from_undo_and_travels_as_a_file(server, designer):
    assert designer.call("get_brand_kit")["empty"]
    colors = [{"name": "Ink", "value": "#0F172A"}]
    designer.call("update_brand_kit", name="Acme", colors=colors, fonts={"heading": "playfair display", "code": "mono"})
    designer.call("update_brand_kit", fonts={"code": None}, notes="Calm.")
    logo = designer.call("save_brand_logo", name="Wordmark", svg=LOGO)["logo"]
    assert logo == {"id": "logo-1", "name": "Wordmark", "variant": "primary", "width": 200, "height": 50}
    placed = designer.call("add_brand_logo", x=10, y=10, width=40)
    assert (placed["type"], placed["width"], placed["height"]) == ("image", 80, 20)
    assert placed["clamped"] == [{"property": "width", "given": 40, "used": 80}]
    src = designer.elements()[placed["id"]]["src"]
    cleaned = designer.request("GET", f"/api/canvases/{designer.id}/files/{src}").text
    assert ("#123456" in cleaned, "alert" in cleaned, "secret" in cleaned) == (True, False, False)
    assert designer.call("save_brand_logo", name="Copy", blockId=placed["id"])["logo"]["variant"] == "mark"
    designer.undo(placed)
    kit = designer.call("get_brand_kit")
    assert (kit["colors"][0]["value"], len(kit["logos"])) == ("#0f172a", 2)
    assert kit["fonts"] == {"heading": {"family": "Playfair Display", "source": "google"}}

    for tool, arguments, code in (
        ("update_brand_kit", {"name": "Lost", "fonts": {"body": "Montserat"}}, "UNKNOWN_FONT"),
        ("update_brand_kit", {"name": "Lost", "colors": [{"value": "bleu"}]}, "INVALID_ARGUMENTS"),
        ("update_brand_kit", {"name": "Lost", "removeLogos": ["logo-9"]}, "UNKNOWN_ID"),
        ("update_brand_kit", {"name": "Acme"}, "NOTHING_CHANGED"),
        ("save_brand_logo", {"name": "Bad", "svg": "<svg"}, "INVALID_IMAGE"),
        ("save_brand_logo", {"name": "Huge", "svg": f"<svg><!--{'x' * 2**21}--></svg>"}, "TOO_LARGE"),
    ):
        assert designer.attempt(tool, **arguments)["code"] == code
    guest = guest_of(designer, role="editor")
    assert guest.call("get_brand_kit") == kit
    assert guest.attempt("update_brand_kit", name="Mine")["code"] == "FORBIDDEN"
    assert guest_of(designer, role="viewer").attempt("get_brand_kit")["code"] == "FORBIDDEN"

    other, file = server.user(), designer.request("GET", "/api/brand/kit.kbrand").json()
    assert other.call("get_brand_kit")["empty"]
    file["colors"].append({"value": "bleu"})
    file["logos"].append({"name": "Far", "src": "https://example.invalid/logo.png"})
    file["logos"][0]["src"] = f"data:image/svg+xml;base64,{base64.b64encode(LOGO.encode()).decode()}"
    taken = other.request("POST", "/api/brand/kit.kbrand", content=b"\xef\xbb\xbf" + json.dumps(file).encode()).json()
    assert [warning.partition(":")[0] for warning in taken["warnings"]] == ["Left out colors[1]", "Left out logos[2]"]
    assert "alert" not in other.request("GET", "/api/brand/logos/primary").text
    for broken in (b'{"name": ', b"[]", b'{"type": "excalidraw"}', b"[" * 100_000):
        assert other.request("POST", "/api/brand/kit.kbrand", content=broken).json()["code"] == "INVALID_FILE"
    assert other.call("get_brand_kit") == kit


def test_components_go_in_and_out(designer):
    added = designer.call("load_starter_pack")["added"]
    assert designer.call("load_starter_pack") == {"ok": True, "added": [], "alreadyInLibrary": len(added)}
    (tile,) = designer.call("list_components", category="data", query="KPI")["components"]
    block = designer.call("add_component", id=tile["id"], x=0, y=0)
    assert (block["name"], block["width"], block["height"]) == ("Stat tile", tile["width"], tile["height"])

    file = designer.call("export_component", blockId=block["id"], name="My tile")["yaml"]
    mine = designer.call("import_component", yaml="\ufeff" + file.replace("\n", "\r\n") + "colour: red")
    assert (mine["outcome"], len(mine["warnings"])) == ("added", 1)
    assert designer.attempt("import_component", yaml=file)["code"] == "DUPLICATE_ID"
    assert designer.call("import_component", yaml=file, replace=True)["outcome"] == "replaced"
    assert designer.call("export_component", componentId=mine["id"])["yaml"] == file

    pack = designer.call("import_component", yaml=PACK)
    assert designer.call("search_icons", query="no", sets=["pack:acme"])["icons"][0]["name"] == "acme:no"
    assert "alert" not in designer.call("export_component", componentId=pack["id"])["yaml"]
    assert "prefix" in designer.attempt("import_component", yaml=PACK.replace("Acme", "Rival"))["reason"]
    designer.call("update_html_block", id=block["id"], values={"--icon": "acme:no"})
    designer.call("remove_component", id=pack["id"])
    assert designer.attempt("search_icons", query="no", sets=["pack:acme"])["code"] == "UNKNOWN_SET"
    designer.call("update_html_block", id=block["id"], values={"label": "Still has its icon"})
    assert list(designer.elements()[block["id"]]["icons"]) == ["acme:no"]
    assert designer.attempt("import_component", yaml=file + "#" * 2**20)["code"] == "TOO_LARGE"
    assert designer.call("list_components")["total"] == len(added) + 1
