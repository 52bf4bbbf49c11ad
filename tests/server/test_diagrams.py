"""add_diagram, and the kinds that are drawn from source."""

import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from pypdf import PdfReader

from impasto.canvas.geometry import Box, box_of
from tests.support.drawings import public_files
from tests.support.figures import nodes_of, svg_words
from tests.support.grpc import Grpc
from tests.support.operations import box, picture, update

FLOWCHART = """flowchart LR
  subgraph web [Web tier]
    ui([Browser]) -->|HTTPS| api[API]
  end
  subgraph data [Data tier]
    subgraph hot [Hot]
      cache{{Cache}}
    end
    db[(Orders)]
  end
  api -. miss .-> db
  api <==> cache
  db --o ok{Paid?}:::warm
  classDef warm fill:#ffe8cc,stroke:#c96a10,color:#432
  style api fill:rgb(1, 2, 3),color:white,stroke-dasharray: 5 5
  linkStyle 0 stroke:red
"""
SEQUENCE = "sequenceDiagram\n  Web->>Db: Hello there\n  Db-->>Web: 你好"
REAL_DIAGRAMS = public_files("mermaid/*.mmd")


def add(kind, text, **fields):
    return {"op": "add", "id": kind, "kind": kind, "text": text, **fields}


def test_a_flowchart_becomes_elements_that_move_alone(agent):
    agent.edit(box("old", 0, 0, width=900, height=500))
    answer = agent.call("add_diagram", source=FLOWCHART)
    made = agent.elements()
    assert answer["boxes"] == {key: list(box_of(made[key])) for key in answer["ids"] if made[key]["kind"] == "shape"}
    assert not Box(*answer["bounds"]).touches(box_of(made["old"]))
    assert [made[key].get("shape") for key in ("cache", "db", "ok")] == ["hexagon", "cylinder", "diamond"]
    assert (made["ok"]["fill"], made["ok"]["color"], made["api"]["fill"]) == ("#ffe8cc", "#432", "rgb(1, 2, 3)")
    for outer, inner in (("web", "ui"), ("web", "api"), ("data", "hot"), ("hot", "cache"), ("data", "db")):
        assert box_of(made[outer]).encloses(box_of(made[inner]))
    assert made["ui"]["x"] < made["api"]["x"] < made["db"]["x"] < made["ok"]["x"]
    arrows = {(arrow["from"], arrow["to"]): arrow for arrow in made.values() if arrow["kind"] == "arrow"}
    assert (arrows["ui", "api"]["text"], arrows["ui", "api"]["stroke"]) == ("HTTPS", "red")
    assert (arrows["api", "db"]["text"], arrows["api", "db"]["strokeStyle"]) == ("miss", "dashed")
    assert (arrows["api", "cache"]["startHead"], arrows["api", "cache"]["strokeWidth"]) == ("triangle", 4)
    assert arrows["db", "ok"]["endHead"] == "dot"

    agent.edit(update("api", y=made["api"]["y"] - 400))
    moved = {key for key, element in agent.elements().items() if element["kind"] == "shape" and element != made[key]}
    assert moved == {"api"}


def test_repeated_and_simultaneous_calls_never_collide(agent):
    first = agent.call("add_diagram", source="graph TD; A-->B", requestId="once")
    assert agent.call("add_diagram", source="graph TD; A-->B", requestId="once") == first
    assert first["ids"][:2] == ["A", "B"]
    agent.undo(first)
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: agent.call("add_diagram", source="graph TD; A-->B"), range(4)))
    answers.append(Grpc(agent).invoke("AddDiagram", canvasId=agent.id, source=SEQUENCE, near="A-2"))
    assert len(agent.elements()) == 13
    regions = [Box(*answer.bounds) if hasattr(answer, "bounds") else Box(*answer["bounds"]) for answer in answers]
    assert not any(one.touches(other) for number, one in enumerate(regions) for other in regions[:number])


def test_a6_the_reply_for_a_large_diagram_is_bounded(agent):
    branches = "".join(f"\n{'  ' * (1 + bool(n % 10))} {n} is a label that makes a long id too" for n in range(400))
    answer = agent.call("add_diagram", source=f"mindmap\n root{branches}")
    assert len(json.dumps(answer)) < 20_000
    assert len(answer["ids"]) + answer.get("moreIds", 0) == len(agent.elements()) == 801


@pytest.mark.parametrize("source", [FLOWCHART, SEQUENCE, "mindmap\n  root((Plan))\n    One\n      Two\n    Three"])
def test_source_works_as_people_paste_it(server, source):
    def drawn(text):
        user = server.owner.create()
        user.call("add_diagram", source=text)
        return user.call("get_canvas_snapshot", maxSize=400)["image"]

    header, rest = source.split("\n", 1)
    pasted = (
        f"Here it is:\n```mermaid\n---\nconfig:\n  look: classic\n---\n\n%% A note\n{header.upper()}\n{rest}\n```\n"
    )
    assert drawn("\ufeff" + pasted.replace("\n", "\r\n").replace(" ", "\xa0")) == drawn(source)


def test_broken_source_gets_its_line_and_cause(agent):
    for source, line, cause in [
        ("```mermaid\n---\ntitle: T\n---\ngraph TD\nA[Open --> B\nB --> C[Shut]\n```", 6, "not closed by ]"),
        ("graph TD\nA --> B\nB -> C", 3, "expected a link"),
        ("graph TD\nsubgraph S\nA\nsubgraph T\nend", 2, "has no end"),
        ("graph XY\nA", 1, "not a direction"),
        ("graph TD\nA --> B\nlinkStyle 1 stroke:red", 3, "no link '1'"),
        ("graph TD\n" + " & ".join(f"n{n}" for n in range(501)), 2, "at most 500 nodes"),
        ('graph TD\n\nA["$$\\nosuch$$"]', 3, "no command \\nosuch"),
        ("mindmap\n  a\n    b\n  c", 4, "one root"),
        ("%% note\nsequenceDiagram\nA->>B: x\nA=>B\nB->>A: y", 4, "unexpected character"),
        ("classDiagram\nclass A {\n}\nclass B {\n  x", 4, "never finished"),
        ("sequenceDiagram\nloop Daily\nopt Maybe\nA->>B: x\nend\nB->>A: y", 2, "never finished"),
        ('pie\n"a": 1\n"b": -1', 3, "Negative"),
        ("---\ntitle: [\n---\npie", 2, "not YAML"),
        ("\nflowchrt TD", 2, "not a type"),
        (" ", 1, "no diagram"),
    ]:
        refusal = agent.attempt("add_diagram", source=source)
        assert (refusal["code"], refusal["line"]) == ("INVALID_MERMAID", line), refusal
        assert cause in refusal["reason"]
    for kind, source, cause in [
        ("diagram", "erDiagram\nA ||--o{ B : has\nA |--| C", "line 3"),
        ("math", "a +\n\\frac{1}{2", "line 2: { is never closed"),
        (
            "math",
            "\\begin{aligned}\nx &= 1 \\\\\ny &= \\nosuch\n\\end{aligned}",
            "line 3: there is no command \\nosuch",
        ),
        ("math", "x^", "nothing follows"),
        ("math", "\\href{javascript:x}{y}", "\\href is turned off"),
        ("math", "\\input{notes.tex}", "\\input is turned off"),
        ("math", "\\def\\a{\\a\\a}\\a", "\\def is turned off"),
        ("math", "{" * 40, "nested"),
        ("math", "x" * 3001, "at most 3,000"),
    ]:
        assert cause in agent.try_edit(box("b"), add(kind, source))["reason"]
    assert agent.elements() == {}


def test_math_and_diagrams_follow_their_source_and_show_in_every_export(agent):
    agent.edit(add("math", "$$x^2$$", color="#ff0000"), add("diagram", SEQUENCE, width=916))
    before = agent.elements()
    longer = update("diagram", text=SEQUENCE + "\n  Web->>Db: Again")
    turn = agent.edit(longer, update("math", fontSize=96), requestId="once")
    assert agent.edit(longer, update("math", fontSize=96), requestId="once") == turn
    after = agent.elements()
    assert after["diagram"]["width"] == pytest.approx(916, abs=2)
    assert after["diagram"]["height"] > before["diagram"]["height"]
    assert after["math"]["width"] - 16 == 4 * (before["math"]["width"] - 16)
    assert "line 4" in agent.try_edit(update("diagram", text=SEQUENCE + "\n  Web=>Db"))["reason"]

    colors = {color for _, color in picture(agent.call("get_canvas_snapshot")).getcolors(1_000_000)}
    assert {(255, 0, 0), (238, 243, 255)} <= colors
    assert "Again" in svg_words(agent)
    assert "Hello there" in PdfReader(io.BytesIO(agent.download("pdf"))).pages[0].extract_text()
    drawing = json.loads(agent.download("excalidraw"))
    assert {item["fileId"] for item in drawing["elements"] if item["type"] == "image"} == set(drawing["files"])
    assert len(drawing["files"]) == 2
    agent.undo(turn)
    assert agent.elements()["diagram"] == before["diagram"]


def test_nothing_in_a_picture_runs_links_or_loads(agent):
    url = "http://127.0.0.1:9/x"
    css = f'%%{{init: {{"themeCSS": "@import url({url}); rect {{fill: url({url})}}"}}}}%%\n'
    label = f"<script>alert(1)</script><img src='{url}' onerror='alert(1)'>"
    for kind, source in [
        ("diagram", f"{css}sequenceDiagram\nparticipant A\nlink A: Go @ {url}\nA->>B: {label}"),
        ("diagram", f'classDiagram\nclass A["{label}"]\nclick A href "javascript:alert(1)"'),
        ("diagram", f'flowchart TD\nA@{{ img: "{url}", label: "x" }} --> B["{label}"]\nclick B "{url}"'),
        ("math", "\\text{</mtext><script>alert(1)</script>}"),
    ]:
        answer = agent.post(f"/api/canvases/{agent.id}/figures", {"kind": kind, "text": source})
        assert answer["ok"], answer
        for node in nodes_of(answer["svg"]):
            assert not re.search("}(script|style|a|image|foreignObject)$", node.tag)
            for name, value in node.items():
                assert not name.startswith("on")
                assert not re.search(r"127\.0|javascript|url\((?!#)", value)
                assert value.startswith("#") or not name.endswith("href")


_NOT_SHOWN = re.compile(
    r"(?s:^---.*?\n---)|%%.*|^\s*(acc\w+|classDef|class \S+ \S+$|style|link|direction|rect|autonumber|::icon).*"
    r"|\$\$.*?\$\$|:::\w+|@\{.*?\}|<br ?/?>|#\w+;|:(no)?wrap:|sid-[\w-]+"
    r"|^\s*\w*(Diagram|flowchart|graph|mindmap|pie)\b( [A-Z]{2})?"
    r"|\b(subgraph|end|class|participant|actor|as|title|else|and|[Nn]ote (over|\w+ of)|\w*[rR]equirement"
    r"|designConstraint|verifymethod|docRef)\b",
    re.MULTILINE,
)


@pytest.mark.skipif(not REAL_DIAGRAMS, reason="IMPASTO_CORPUS names no Mermaid files.")
def test_real_diagrams_draw_with_all_their_labels(server):
    """A word of the source must show unless it is syntax, or the id of something that has a label."""
    for path in REAL_DIAGRAMS:
        source, user = path.read_text(), server.owner.create()
        user.call("add_diagram", source=source)
        labelled = re.findall(r"(\w+)(?:\[|\(|\{|>[A-Z]|@\{)", source) if path.name[0] in "fm" else []
        labelled += re.findall(r"(\w+)(?:\[\"|@\{)", source)
        shown = re.sub(r"\s", "", svg_words(user)).casefold()
        words = set(re.findall(r"[^\W\d_]{2,}", _NOT_SHOWN.sub(" ", source))) - set(labelled)
        words -= {re.sub(r"\d", "", name) for name in labelled}
        assert [word for word in words if word.casefold() not in shown] == [], path.name
        assert "Mermaid, line" not in svg_words(user)
        issues = user.call("check_layout")["issues"]
        assert [issue for issue in issues if re.search("overlap|clip|through", issue["code"], re.I)] == [], path.name
