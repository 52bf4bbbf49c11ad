"""Each parser, given a damaged input, refuses it or gives a result that the next step can use."""

import io
import json
import resource
import time
import traceback
from contextlib import suppress
from functools import cache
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
from tests.fuzz.mutating import TIMES, chances, damaged, examples, mutated, mutated_value, report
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

    state = mutated(chance, '{"name": "Mahé", "cursor": [1.5, 2], "selected": ["a"]}').encode()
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
        key = chance.choice([*manifest, *(name for name, value in manifest.items() if isinstance(value, list))])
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


@cache
def small_backup():
    """Without the blobs, which are nearly all of its size and are copied unread."""
    content = (FIXTURES / "server.backup").read_bytes()
    with ZipFile(io.BytesIO(content)) as archive:
        *streams, blobs = json.loads(archive.read("impasto.json"))["streams"]
    emptied = {f"streams/{blobs['name']}": lambda _: b""}
    return resealed(content, manifest={"streams": [*streams, blobs | {"messages": 0}]}, **emptied)


@target(30)
def backup(chance):
    class Checking:
        """What reaches NATS stays in its own stream, and within the lines of the protocol."""

        async def create(self, stream, messages):
            assert stream.config["name"] == stream.name
            for subject, headers in ((message.subject, message.headers or {}) for message in messages):
                assert subject.startswith(("impasto.", "$KV.impasto-", "$O.impasto-"))
                assert not {" ", "\r", "\n"} & set(subject)
                assert "\r\n" not in " ".join([*headers, *headers.values()])

    def change(part):
        if not part or chance.random() < 0.3:
            return damaged(chance, part[:99] or b"\0\0") + part[99:]
        end = 4 + int.from_bytes(part[:4])
        batch = msgspec.msgpack.decode(part[4:end])
        at = chance.randrange(len(batch))
        batch[at] = mutated_value(chance, batch[at])
        with suppress(OverflowError):  # MessagePack has no number past 64 bits.
            packed = msgspec.msgpack.encode(batch)
            return len(packed).to_bytes(4) + packed + part[end:]
        return part[end:]

    def parse(content):
        opened = Backup(io.BytesIO(content), lambda *_: None)
        opened.check(lambda *_: None)
        try:
            finish(opened.fill(Checking(), lambda *_: None))
        except Refusal as refusal:
            raise AssertionError("It was refused after the old streams would have been deleted.") from refusal

    return parse, spoiled(chance, small_backup(), change)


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
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    report("parser", name, len(costs), len(accepted), *max(costs[1:]), peak)
    assert not faults, "\n".join(f"{place}: {min(found)[1:]}" for place, found in faults.items())
    assert accepted or not TIMES, "The samples themselves must be valid."
