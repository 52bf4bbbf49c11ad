import pytest

from impasto.canvas.refusal import Refusal
from impasto.formats import kcomponent
from impasto.formats.rows import read_rows
from impasto.render.html.controls import controls_of
from impasto.tools.blocks.components import STARTER_PACK
from impasto.tools.blocks.html_contract import hints_for, problems_of

VARIABLES = {"name": {"kind": "text", "label": "Full name"}, "day": {"kind": "date"}}
ROWS = [{"name": 'Mahé, "Z"\nRio', "day": "2027-02-13"}, {"name": "Ulm", "day": "2027-01-02"}]
CLEAN = 'name,day\n"Mahé, ""Z""\nRio",2027-02-13\nUlm,2027-01-02\n'
BOMB = "a: &a [x, x, x]\n" + "".join(
    f"{b}: &{b} [{f'*{a}, ' * 9}*{a}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        f"```csv\n{CLEAN}```\n".replace("2027-02-13", "13-Feb-27").encode(),
        CLEAN.replace(",2", "\t2").replace(",d", "\td").encode("utf-16"),
        f"sep=;\n{CLEAN}".replace(",2", ";2").replace(",d", ";d").encode(),
        f"Guest list,\n,\n{CLEAN},\n\n".replace("name,day", " Full Name , DAY").encode(),
        CLEAN.replace("2027-02-13", "2/13/2027").replace("2027-01-02", "1/2/2027 0:00").encode(),
        CLEAN.replace("2027-02-13", "13/02/2027").replace("2027-01-02", "02/01/2027").encode(),
    ],
)
def test_csv_is_read_as_spreadsheets_save_it(content):
    assert read_rows(content, VARIABLES).rows == ROWS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,day\nA,01/02/2027\n", "Line 2: '01/02/2027' could start with the day or the month"),
        ("name,day\nA,B,2027-01-01\n", "Line 2 has 3 cells"),
        ('name,day\n"A,2027-01-01\n', "Line 2: unexpected end"),
        ("name,Name\nA,B\n", "two columns"),
        ("who,when\nA,B\n", "No row names a variable"),
        ("name,day\n", "no rows"),
    ],
)
def test_doubtful_csv_is_refused_with_the_cause(content, cause):
    with pytest.raises(Refusal) as refused:
        read_rows(content.encode(), VARIABLES)
    assert cause in refused.value.reason


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("manifest:\n  name: A\n html: x", "line 3"),
        (BOMB, "an alias may repeat one value"),
        (f"a: &a {'x' * 10_000}\nb: [{'*a, ' * 200}]", "aliases make it larger"),
        ("[" * 5000, "nested more than"),
        ("manifest: {name: A}\nhtml: x\nhtml: y", "'html' is given twice"),
        ("manifest: {author: A}\nhtml: x", "has no name"),
        ("manifest: {name: A}\nhtml: [x]", "`html` must be text"),
        ("manifest: {name: A}\nicons: {a: x}", "needs `type: icon-pack`"),
        ('manifest: {name: A}\nhtml: "\\ud800"', "surrogate"),
    ],
    ids=range(9),
)
def test_a_broken_component_is_refused_with_the_cause(text, cause):
    with pytest.raises(Refusal) as refused:
        kcomponent.read(text)
    assert cause in refused.value.reason


def test_a_manifest_is_kept_as_written_and_what_is_dropped_is_told():
    text = (
        "manifest: {name: 2027, version: 1.10, tags: 'a, b, a', width: 9000, thumbnail: 'file:///x', by: me}\nhtml: x"
    )
    component, warnings = kcomponent.read(text)
    assert component.manifest == kcomponent.Manifest("2027", version="1.10", tags=["a", "b"])
    assert len(warnings) == 3
    component.js = "\tif (a) {  \r\n\u2028 'é' }\n\n"
    assert kcomponent.read(kcomponent.write(component)) == (component, [])


def test_the_starter_pack_keeps_the_contract():
    pack = kcomponent.read_folder(STARTER_PACK)
    assert len(pack) == 8
    for one in pack:
        block = {
            "html": one.html,
            "css": one.css,
            "js": one.js,
            "width": one.manifest.width,
            "height": one.manifest.height,
        }
        controls = controls_of(one.css, one.js)
        assert problems_of(block, controls) + hints_for(block, controls, {"width": 1080, "height": 1080}) == []


def test_a_component_whose_texts_are_cut_at_a_space_reads_back_the_same():
    read = kcomponent.read(f"manifest: {{name: {'a' * 79} b, tags: [{'c' * 31} d, {'c' * 31} e]}}\nhtml: <p>")[0]
    assert (read.manifest.name, read.manifest.tags) == ("a" * 79, ["c" * 31])
