"""For each operation of the HTTP API, a canvas with the things that it names, and bodies that it accepts."""

from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from loadtests.seeded import mixed
from loadtests.tool_cases import CASES, Stage
from tests.fuzz import samples
from tests.support.operations import data_url, png, remove
from tests.support.providers import KEY, Chat, Say, remove_providers, save_provider
from tests.support.server import User, eventually

DIALLING = {"/api/assistant/providers", "/api/assistant/models", "/api/assistant/test"}
"""Posting to these has the server call whatever address the body names."""

_ELEMENTS = ("id", "ids", "from", "to", "near", "parent", "element", "elementId", "blockId", "targetId", "handle")
_BUNDLE = Path(__file__).parents[1] / "fixtures" / "format-1" / "canvas.impasto"
_SLOT = {"id": "all", "name": "All", "x": 0, "y": 0, "width": 1, "height": 1}
_TEMPLATE = {"name": "Whole", "orientation": "square", "slots": [_SLOT]}
_BODIES = {
    "tokens": [{"name": "Guest", "kind": "agent", "role": "editor", "confidence": 0.5}],
    "{token}": [{"maturity": "INTERN"}],
    "kit.kbrand": [samples.KBRAND],
    "chats": [{"text": "Draw", "view": {"selection": ["a0"], "zoom": 2}}],
    "drawings": [{"subjects": [{"kind": "shape", "shape": "hexagon", "text": "A", "width": 90, "height": 40}]}],
    "figures": [{"kind": "math", "text": samples.LATEX[0]}, {"kind": "diagram", "text": samples.MERMAID_PICTURES[1]}],
    "import": [samples.EXCALIDRAW],
    "excalidraw": [samples.EXCALIDRAW],
    "files": [png(), samples.SVG[0].encode()],
    "steps": [{"direction": "undo"}, {"direction": "redo"}],
    "cards": [{"kind": "markdown", "text": samples.MARKDOWN[0], "width": 300, "height": 200}],
    "{proposal}": [{"accept": True}],
    "{file}": [{"values": {}, "maxSize": 200}],
    "templates": [_TEMPLATE],
    "bundles": [_BUNDLE.read_bytes()],
}
"""By the last part of a route's path."""
_ADDED = {
    "diagram": {"text": samples.MERMAID_PICTURES[1]},
    "image": {"src": data_url(png())},
    "table": {"rows": [["a", "b"], [1, None]]},
}
"""For the kinds that need a field which chance does not hit on."""


@dataclass
class Scenery:
    canvas: User
    mocks: list
    real: dict = field(default_factory=dict)
    """By the name of a field or parameter, the values that name something."""
    bodies: list = field(default_factory=list)
    """Each gives a valid one, after making what that needs."""
    needs_revision: bool = False

    def arguments(self, case):
        stage = Stage(self.canvas)
        given = stage.complete(case.tool, case.arguments(stage) if callable(case.arguments) else case.arguments)
        self.needs_revision = "expectedRevision" in given
        return given

    def run(self, name):
        case = next(case for case in CASES if case.name == name)
        return self.canvas.call(case.tool, **self.arguments(case))

    def at_a_mock(self, form, chance):
        """With no address a provider has its preset's, so every form gets one. Only its path is left to chance."""
        form = form if isinstance(form, dict) else {}
        fitting = [mock for mock in self.mocks if mock.kind == form.get("kind")] or self.mocks[:1]
        mock = chance.choice(fitting if chance.random() < 0.8 else self.mocks)
        path = str(form.get("baseUrl", "")).removeprefix(mock.url) if chance.random() < 0.3 else ""
        if chance.random() < 0.7:  # Few of the keys that Schemathesis makes up would be let through.
            form = form | {"key": KEY}
        return form | {"baseUrl": f"{mock.url}/{path}"}


def scenery_for(operation, server, mocks):
    remove_providers(server)  # Or the tools that can use a model would be refused for an earlier form's key.
    canvas, path = server.owner.create(), operation.path
    turn = canvas.edit(*islice(mixed(10), 10))["turnId"]
    scenery, last = Scenery(canvas, mocks), path.rpartition("/")[2]
    scenery.real |= dict.fromkeys(_ELEMENTS, ("a0", "b0", "t0", "ab0")) | {"page": ["page1"], "turn": [turn]}
    scenery.real |= dict.fromkeys(("canvas", "canvasId", "confirm"), (canvas.id,))
    scenery.real |= dict.fromkeys(("revision", "at"), (1, 2))
    if path.startswith("/api/tools/") and operation.method == "post":
        scenery.bodies = [partial(scenery.arguments, case) for case in CASES if case.tool == last]
        if (kind := last.partition("?adding=")[2]) in _ADDED:
            scenery.bodies = [lambda: {"operations": [{"op": "add", "kind": kind, **_ADDED[kind]}]}]
        return scenery
    bodies = _BODIES.get(last, []) if "requestBody" in operation.definition.raw else []
    for part, make in _MAKERS.items():
        if part in path:
            scenery.real |= make(scenery)
    if path in DIALLING and operation.method == "post":
        bodies = [mock.form for mock in mocks]
    scenery.bodies = [lambda body=body: body for body in bodies]
    return scenery


def _provider(scenery):
    for mock in scenery.mocks:
        mock.will(*[Say("Done.")] * 10_000)
    return dict.fromkeys(
        ("id", "provider", "providerId"), (save_provider(scenery.canvas.server, scenery.mocks[0].form),)
    )


def _chat(scenery):
    real, chat = _provider(scenery), Chat(scenery.canvas)
    chat.ask()
    return real | dict.fromkeys(("chat", "chatId"), (chat.id,))


def _film(scenery):
    canvas, key = scenery.canvas, scenery.run("export_animation")["exportId"]
    eventually(lambda: canvas.get(f"/api/canvases/{canvas.id}/films/{key}")["status"] == "done", 120)
    return {"export_id": [key]}


def _animated(scenery):
    scenery.canvas.edit({"op": "configure", "width": 160, "height": 120})
    scenery.canvas.call("studio_add_animation", handle="a0", method="from", properties={"x": 80}, duration=0.2)
    return {"time": [0, 0.1]}


def _image(scenery):
    src = scenery.canvas.request("POST", f"/api/canvases/{scenery.canvas.id}/files", content=png()).json()["src"]
    return {"src": [src], "name": [src.removeprefix("blob:")]}


def _logo(scenery):
    scenery.run("save_brand_logo")
    return {"logo": [logo["id"] for logo in scenery.canvas.call("get_brand_kit")["logos"]]}


def _component(scenery):
    scenery.run("import_component")
    return {"key": [found["id"] for found in scenery.canvas.call("list_components")["components"]]}


def _found(scenery):
    scenery.run("search_internet_images")
    return {"image": ["id-red", "id-green"]}


def _proposal(scenery):
    agent = scenery.canvas.server.agent().on(scenery.canvas)
    return {"proposal": [agent.try_edit(remove(key))["proposalId"] for key in ("a0", "t0")]}


_MAKERS = {
    "/assistant/": _provider,
    "/chats": _chat,
    "{export_id}": _film,
    "/export.": _animated,
    "/frame.": _animated,
    "{src}": _image,
    "/blobs/": _image,
    "{logo}": _logo,
    "/components/": _component,
    "/found-images": _found,
    "/proposals": _proposal,
    "{token}": lambda scenery: {"token": [scenery.canvas.server.agent().token_id]},
    "{template}": lambda scenery: {"template": [scenery.canvas.post("/api/templates", _TEMPLATE)["templateId"]]},
    "{file}": lambda _: {"file": [f"export.{name}" for name in ("png", "jpeg", "svg", "pdf", "json", "excalidraw")]},
    "/diff": lambda _: {"from": [1, 2], "to": [2]},
    "{family}": lambda _: {"family": ["Inter", "Lobster"]},
    "/tools/{name}": lambda _: {"name": ["edit_canvas", "add_block"]},
}
"""By a part of a route's path."""
