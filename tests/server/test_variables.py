import time

from PIL import Image, ImageChops

from tests.support.server import cli
from tests.support.templates import snapshot


def text(key, words, y=10, **fields):
    return {"op": "add", "id": key, "kind": "text", "x": 10, "y": y, "text": words} | fields


def svg_of(user):
    return user.download("svg").decode()


def test_blocks_show_values_and_keep_their_placeholders(canvas, agent):
    agent.edit(text("t", "Hi {{ name }} on {{day}}, {{nobody}}"), text("same", "x", 60))
    first = agent.call(
        "set_variables",
        variables=[
            {"name": "name", "value": "{{spare}} <b>"},
            {"name": "day", "kind": "date", "value": "2027-03-09"},
            {"name": "spare", "value": 7},
        ],
    )
    assert (first["used"], first["unused"], first["missing"]) == (["day", "name"], ["spare"], ["nobody"])
    assert "Hi {{spare}} &lt;b&gt; on March 9, 2027, {{nobody}}" in svg_of(canvas)
    agent.edit({"op": "update", "id": "same", "text": "Hi {{other}} <b> on March 9, 2027, {{nobody}}"})
    before = canvas.elements()["t"]
    assert before["text"] == "Hi {{ name }} on {{day}}, {{nobody}}"
    assert abs(before["width"] - canvas.elements()["same"]["width"]) < 10

    values = [{"name": "name", "value": "One\r\nTwo"}, {"name": "day", "value": "Today", "format": "iso"}]
    days = {time.strftime("%Y-%m-%d")}
    second = agent.call("set_variables", variables=values, remove=["spare"])
    assert canvas.elements()["t"]["height"] == 2 * before["height"]
    drawn = svg_of(canvas)
    assert any(f"Two on {day}" in drawn for day in {*days, time.strftime("%Y-%m-%d")})
    agent.undo(second)
    assert canvas.elements()["t"] == before
    assert canvas.call("get_workspace")["variables"] == first["variables"]
    agent.edit({"op": "add", "id": "table", "kind": "table", "x": 0, "y": 200, "rows": [["Seat {{seat}}"]]})
    narrow = canvas.elements()["table"]["width"]
    assert "seat" in agent.call("set_variables", variables=[{"name": "seat", "value": "12, by the window"}])["used"]
    assert ("Seat 12, by the window" in svg_of(canvas), canvas.elements()["table"]["width"] > narrow) == (True, True)
    assert canvas.on(canvas.call("duplicate_canvas")["canvasId"]).export()["variables"] == canvas.export()["variables"]


def test_bad_variables_change_nothing(canvas, agent):
    canvas.call("set_variables", variables=[{"name": "kept", "value": "A person's words"}])
    for cause, variables in {
        "cannot be a variable's name": [{"name": "1st"}],
        "is a date": [{"name": "day", "kind": "date", "value": "2027-02-29"}],
        "named twice": [{"name": "a"}, {"name": "a"}],
        "20000": [{"name": "long", "value": "x" * 20_001}],
        "at most 50": [{"name": f"v{number}"} for number in range(50)],
        "must approve": [{"name": "kept", "value": " "}],
    }.items():
        assert cause in agent.attempt("set_variables", variables=variables)["reason"]
    assert agent.attempt("set_variables", remove=["kept"])["code"] == "APPROVAL_REQUIRED"
    assert agent.attempt("set_variables", remove=["kapt"])["code"] == "UNKNOWN_ID"
    assert [variable["id"] for variable in canvas.export()["variables"]] == ["kept"]


def test_export_makes_a_picture_of_each_row(server, tmp_path):
    design = server.owner.create(width=300, height=120)
    design.edit(text("t", "{{name}}\n{{day}}"))
    design.call("set_variables", variables=[{"name": "name", "value": "x"}, {"name": "day", "kind": "date"}])
    revision, table = design.revision(), tmp_path / "rows.csv"
    table.write_bytes('\ufeffName;Day\r\n"../Mahé; Rio";2/13/27\r\nMahé Rio;2027-01-01\r\n;\r\n'.encode())
    done = cli(server.path, "export", design.id, tmp_path / "out" / "{{name}}.png", "--variables", table)
    assert done.returncode == 0, done.stderr
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["Mahé-Rio-2.png", "Mahé-Rio.png"]
    assert design.revision() == revision

    design.call(
        "set_variables", variables=[{"name": "name", "value": "../Mahé; Rio"}, {"name": "day", "value": "2027-02-13"}]
    )
    with Image.open(tmp_path / "out" / "Mahé-Rio.png") as saved:
        assert ImageChops.difference(saved.convert("RGB"), snapshot(design)[0]).getbbox() is None

    table.write_text("name,day\nA,2027-01-01\nB,soon\n")
    refused = cli(server.path, "export", design.id, tmp_path / "none" / "post.png", "--variables", table)
    assert (refused.returncode != 0, "Line 3" in refused.stderr, (tmp_path / "none").exists()) == (True, True, False)
