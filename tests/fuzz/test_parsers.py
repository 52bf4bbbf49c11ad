"""Each parser, given a damaged input, refuses it or gives a result that the next step can use."""

import io
import json
import os
import resource
import time
import traceback
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import msgspec
import pytest
from hypothesis import given

from impasto.archive import bundle_check
from impasto.archive.backups import Backup
from impasto.canvas.actors import Actor
from impasto.canvas.draft import Draft
from impasto.canvas.kinds import KINDS
from impasto.canvas.kinds.design import path_data
from impasto.canvas.operations import Editor, run_operations
from impasto.canvas.refusal import Refusal
from impasto.canvas.state import Canvas
from impasto.client.wires import finish
from impasto.formats import excalidraw_export, excalidraw_import, images, kbrand, kcomponent
from impasto.formats.rows import read_rows
from impasto.render import cards, figures, icons, latex
from impasto.render.html.controls import actions_of, with_controls
from impasto.render.mermaid.plan import plan
from impasto.render.typesetting import typeset
from impasto.sync import protocol
from impasto.sync.peer import Peer
from impasto.sync.room import Room as Audience
from impasto.sync.wire import block
from impasto.tools.blocks.components import STARTER_PACK
from impasto.tools.blocks.html_contract import hints_for, problems_of
from impasto.tools.editor.markup import plain_text
from impasto.tools.html_pictures import prepared
from tests.fuzz import samples
from tests.fuzz.mutating import TIMES, chances, damaged, examples, mutated, mutated_value
from tests.fuzz.replicas import Room
from tests.support.archives import resealed
from tests.support.operations import png
from tests.support.server import run_async

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
COMPONENTS = [path.read_text() for path in sorted(STARTER_PACK.glob("*.kcomponent"))]
TARGETS = {}


def target(tries):
    """`tries` is how many inputs CI tries. A target gives its parser, and the input to try on it."""
    return lambda make: TARGETS.setdefault(make.__name__, (make, tries))


def one_of(chance, texts):
    return mutated(chance, chance.choice(texts), texts)


def check_inert(svg):
    for node in fromstring(svg).iter():
        assert node.tag.rpartition("}")[2] not in ("script", "foreignObject")
        for name, value in node.items():
            assert not name.lower().startswith("on")
            assert not name.endswith("href") or value.startswith(("#", "data:"))


@target(40)
def mermaid(chance):
    def parse(text):
        draft, ids = Draft(Canvas(), typeset), count()
        draft.create("settings", "canvas", {})
        draft.create("pages", "page1", {})
        placed = [step | {"x": 0, "y": 0} if step["op"] == "add" else step for step in plan(text)[0]]
        run_operations(Editor(draft, lambda: f"id{next(ids)}"), placed)

    return parse, one_of(chance, samples.MERMAID)


@target(10)
def mermaid_pictures(chance):
    return lambda text: check_inert(figures.draw("diagram", text, "")[0]), one_of(chance, samples.MERMAID_PICTURES)


@target(20)
def math(chance):
    def parse(text):
        latex.as_text(text)
        check_inert(figures.fitted("math", text, "", 200, 100))

    return parse, one_of(chance, samples.LATEX)


@target(30)
def markdown(chance):
    def parse(text):
        plain_text(text)
        cards.drawing_of(KINDS["markdown"], {"text": text, "width": 300})

    return parse, one_of(chance, samples.MARKDOWN)


@target(40)
def logo(chance):
    return lambda text: check_inert(kbrand.read_logo(text).content), one_of(chance, samples.SVG)


@target(40)
def icon(chance):
    def parse(text):
        check_inert(icons.tinted(icons.cleaned({"a": text})[0]["a"], "red", 24, 24))

    return parse, one_of(chance, samples.SVG)


@target(40)
def path(chance):
    return path_data.reach_of, one_of(chance, samples.PATHS)


@target(20)
def image(chance):
    return images.read_image, damaged(chance, png())


@target(20)
def excalidraw(chance):
    def parse(text):
        imported = excalidraw_import.convert(text)
        json.loads(excalidraw_export.export(imported.scene(), "page1", imported.files()))

    return parse, json.dumps(mutated_value(chance, samples.EXCALIDRAW))


@target(40)
def brand_kit(chance):
    def parse(content):
        msgspec.json.decode(msgspec.json.encode(kbrand.read_kit(content)[0]), type=kbrand.Kit)

    return parse, json.dumps(mutated_value(chance, samples.KBRAND)).encode()


@target(15)
def component(chance):
    def parse(text):
        read = kcomponent.read(text)[0]
        assert kcomponent.read(kcomponent.write(read))[0] == read

    text = chance.choice(COMPONENTS)
    cut = chance.choice([text.index("\nhtml"), len(text)])
    return parse, mutated(chance, text[:cut]) + text[cut:]


@target(15)
def html_contract(chance):
    def parse(fields):
        KINDS["html"].schema.check(fields)
        filled = KINDS["html"].schema.filled(fields)
        page, _, controls = prepared(filled)
        actions_of(filled["js"])
        said = problems_of(filled, controls), hints_for(filled, controls, {"width": 900, "height": 900})
        msgspec.json.encode((page, said, [control.public() for control in controls if not control.problem]))
        with_controls(filled["css"], filled["js"], {c.name: c.value for c in controls if not c.problem})

    read = kcomponent.read(chance.choice(COMPONENTS))[0]
    fields, part = {"html": read.html, "css": read.css, "js": read.js}, chance.choice(["css", "js"])
    # The annotations are at the top.
    return parse, fields | {part: mutated(chance, fields[part][:400], [read.js[:400]]) + fields[part][400:]}


@target(40)
def rows(chance):
    variables = {"name": {"kind": "text", "label": "Full name"}, "day": {"kind": "date"}}
    content = one_of(chance, samples.CSV).encode(chance.choice(["utf-8", "utf-16", "cp1252"]), "replace")
    return lambda content: read_rows(content, variables), content


@target(40)
def messages(chance):
    def receive(data):
        message, payload = protocol.parse(data)
        if message is protocol.Message.PRESENCE:
            audience, peer = Audience(), Peer(Actor("user", "Person", "human"), can_write=True, wants_notices=False)
            audience.join(peer)
            audience.receive_presence(peer, payload)
            audience.send_presence(peer)
            audience.leave(peer)
        elif message is protocol.Message.STATE_VECTOR:
            Room().document.diff(payload)

    state = mutated(chance, '{"name": "Zoë", "cursor": [1.5, 2], "selected": ["a"]}').encode()
    sent = [b"\1" + block(b"\2\5\1" + block(state) + b"\x86\1\2" + block(b"null")), b"\0\0" + block(b"\2\0\5\x87\1\3")]
    return receive, chance.choice([sent[0], *(damaged(chance, data) for data in sent)])


def spoiled(chance, content, change):
    """Anyone can seal a file, so most of these have a right seal."""
    with ZipFile(io.BytesIO(content)) as archive:
        manifest = json.loads(archive.read("impasto.json"))
        part = chance.choice([name for name in archive.namelist() if name != "impasto.json"]).partition(".")[0]
    if (roll := chance.random()) < 0.1:
        return damaged(chance, content)
    if roll < 0.3:
        key = chance.choice(list(manifest))
        return resealed(content, manifest={key: mutated_value(chance, manifest[key])})
    return resealed(content, **{part: change, "events": change})


@target(10)
def bundle(chance):
    def change(content):
        if not content.startswith(b"{"):
            return damaged(chance, content)
        lines = content.splitlines()
        at = chance.randrange(len(lines))
        lines[at] = json.dumps(mutated_value(chance, json.loads(lines[at]))).encode()
        return b"\n".join(lines)

    def parse(content):
        with NamedTemporaryFile() as file:
            file.write(content)
            file.flush()
            bundle_check.check(file.name)

    return parse, spoiled(chance, (FIXTURES / "canvas.impasto").read_bytes(), change)


@target(10)
def backup(chance):
    class Discarding:
        async def create(self, stream, messages):
            list(messages)

    def parse(content):
        finish(Backup(io.BytesIO(content), lambda *_: None).fill(Discarding(), lambda *_: None))

    content = (FIXTURES / "server.backup").read_bytes()
    return parse, spoiled(chance, content, lambda part: damaged(chance, part[:99] or b"\0\0") + part[99:])


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_refused_or_usable(name):
    make, tries = TARGETS[name]
    faults, costs, accepted = {}, [], []

    @examples(tries)
    @given(chances)
    def attempt(chance):
        parse, given_input = make(chance)
        started = time.process_time()
        try:
            with suppress(Refusal):
                parse(given_input)
                accepted.append(name)
        except BaseException as error:  # A panic in Rust is not an Exception.
            ours = [
                frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename
            ]
            place = f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}"
            faults.setdefault(place, []).append((len(given_input), f"{error!s:.200}", repr(given_input)))
        costs.append((time.process_time() - started, repr(given_input)))

    async def in_a_loop():
        attempt()

    run_async(in_a_loop())
    if report := os.environ.get("FUZZ_REPORT"):
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        with Path(report).open("a") as file:
            print(json.dumps([name, len(costs), len(accepted), *max(costs[1:]), peak]), file=file)
    assert not faults, "\n".join(f"{place}: {min(found)[1:]}" for place, found in faults.items())
    assert accepted or not TIMES, "The samples themselves must be valid."
