from concurrent.futures import ThreadPoolExecutor

from PIL import Image

from tests.support.templates import BLOCK, CONTENT, LOOK, add_html, prying_blocks, snapshot


def test_the_contract_refuses_and_hints(server):
    design = server.owner.create(width=400, height=300)
    for cause, code in {
        "css has no annotated variable": {"css": ":root { --ink: red }"},
        "annotated outside :root": {"css": ".card { /* @type:color */ --ink: red }"},
        "@type:paint": {"css": ":root { /* @type:paint */ --ink: red }"},
        "js has no // @var": {"js": "console.log(1)"},
        "declares title again": {"js": f"{CONTENT}const title = 'again';"},
        "is not JSON": {"js": "// @var look:object = {theme: 'dark'}"},
        "list of strings": {"js": "// @var data:array = [1, 2]"},
        "not of the form": {"js": "// @var title = 3"},
    }.items():
        refused = design.attempt("add_block", type="html", properties=BLOCK | code)
        assert (refused["code"], cause in refused["reason"]) == ("HTML_CONTRACT", True), refused
    assert design.elements() == {}

    block = add_html(design, js=f"{CONTENT}// const title is only a comment")
    assert "hints" not in block
    for tool, arguments in {"update_html_block": {"js": ""}, "update_block": {"properties": {"css": ""}}}.items():
        assert design.attempt(tool, id=block["id"], **arguments)["code"] == "HTML_CONTRACT"
    design.call("update_block", id=block["id"], width=400, height=200, properties={"allow-scripts": False})
    css = ":root { /* @type:icon */ --icon: FaRockt } p { font-family: 'Montserat', serif }"
    hints = " ".join(design.call("update_html_block", id=block["id"], html=f"<p>{'word ' * 41}</p>", css=css)["hints"])
    for part in ("too few", "covers 67%", "42 words", "Did you mean Montserrat", "no icon 'FaRockt'"):
        assert part in hints
    assert design.elements()[block["id"]]["allowScripts"]


def test_values_are_set_in_place_and_long_code_is_read_in_pieces(agent):
    key = add_html(agent, html="<div></div>" + '<!-- "é" -->' * 4000)["id"]
    done = agent.call("update_html_block", id=key, values={"--radius": 99, "title": 'Say "hi"\n</script>'})
    assert done["clamped"] == [{"property": "--radius", "given": 99, "used": 40}]
    read = agent.call("get_html_block", id=key)
    assert read["css"] == LOOK.replace("0px", "40px")
    assert read["variables"][-1] == {"name": "title", "type": "string", "value": 'Say "hi"\n</script>'}
    html = read["html"]
    while "nextOffset" in read:
        read = agent.call("get_html_block", id=key, part="html", offset=read["nextOffset"]["html"])
        html += read["html"]
    assert html == agent.elements()[key]["html"]
    with ThreadPoolExecutor() as pool:
        both = {"--radius": 7, "--surface": "teal"}
        list(pool.map(lambda name: agent.call("update_html_block", id=key, values={name: both[name]}), both))
    assert agent.elements()[key]["css"] == LOOK.replace("0px", "7px").replace("#ff0000", "teal")
    for values in ({"--surface": "red; } body { display: none"}, {"title": 3}, {"titel": "x"}):
        assert agent.attempt("update_html_block", id=key, values=values)["kind"] == "invalid"


def test_chromium_draws_blocks_with_no_network_and_no_disk(server, tmp_path):
    Image.new("RGB", (8, 8), "blue").save(tmp_path / "private.png")
    design = server.owner.create(width=600, height=200)
    hostile = '"\'</script><i style="position:fixed;inset:0;background:blue">\\'
    design.call("set_variables", variables=[{"name": "v", "value": hostile}])
    same = 'if (title === document.querySelector("p").textContent) htmlBlockAPI.setVariable("surface", "#00ff00");'
    add_html(design, 0, 100, html="<div><p hidden>{{v}}</p></div>", js=f'// @var title:string = "{{{{v}}}}"\n{same}')
    add_html(design, 200, 100, js=f"{CONTENT}missing();")
    add_html(design, 400, 100, html='<div style="height: 300px"></div>')
    with prying_blocks(tmp_path / "private.png") as (prying, leaving, was_reached):
        add_html(design, 0, 0, **prying)
        add_html(design, 200, 0, **leaving)
        picture, warnings = snapshot(design)
        assert not was_reached()
    assert [picture.getpixel(at) for at in ((100, 50), (100, 150), (300, 190))] == [(0, 255, 0)] * 2 + [(255, 0, 0)]
    assert "missing is not defined" in warnings[0]
    assert "needs 200 by 300" in warnings[1]

    design = server.owner.create(width=1900, height=100)
    add_html(design, css=f"{LOOK} div {{ width: 50% }}", js="// @var title:string")
    assert {snapshot(design)[0].getpixel((x, 20)) for x in (106, 107)} == {(255, 255, 255)}, "its left edge repeats"

    # A frame that is used again shows nothing of the last time, whatever its script left behind.
    design = server.owner.create(width=600, height=100)
    tint = '// @var v:string = "{{v}}"\nif (v === "first" || KEPT) host.style.setProperty("--surface", "blue");\n'
    add_html(design, 0, 0, js=tint.replace("KEPT", "false"), css=LOOK.replace("height: 100%;", ""))
    add_html(design, 200, 0, js=tint.replace("KEPT", "typeof seen != 'undefined'") + "seen = 1;")
    add_html(design, 400, 0, js=tint.replace("KEPT", "document.seen") + "document.seen = 1;")
    for value, colour in {"first": (0, 0, 255), "second": (255, 0, 0)}.items():
        design.call("set_variables", variables=[{"name": "v", "value": value}])
        picture, warnings = snapshot(design)
        assert ([picture.getpixel((x, 95)) for x in (100, 300, 500)], warnings) == ([colour] * 3, [])
