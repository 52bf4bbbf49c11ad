"""For every tool, at least one way to call it on a seeded canvas."""

import hashlib
import itertools
import json
from collections.abc import Callable
from typing import Any, NamedTuple

from impasto.tools.registry import TOOLS
from tests.support.blocks import BLOCKS
from tests.support.operations import box, connect, remove, update
from tests.support.pages import placed
from tests.support.presenting import FORM, REPORT, ROWS, SAMPLES
from tests.support.scenes import add_node, bakery
from tests.support.server import User
from tests.support.templates import BLOCK

Arguments = dict[str, Any]

_numbers = itertools.count(1)


class Stage:
    """Makes what one call needs, and takes that and the call back, so that each call finds the same canvas."""

    def __init__(self, canvas: User) -> None:
        self.canvas, self.number = canvas, next(_numbers)
        self._answers: list[Arguments] = []
        self._is_locked = False

    def call(self, tool: str, /, **arguments: Any) -> Arguments:
        return self.note(self.canvas.call(tool, **self.complete(tool, arguments)))

    def edit(self, *operations: Arguments) -> Arguments:
        return self.call("edit_canvas", operations=operations)

    def complete(self, tool: str, arguments: Arguments) -> Arguments:
        """The editor toolset's writes need the lock, and most of them the revision."""
        if TOOLS[tool].toolsets != ("editor",) or not TOOLS[tool].writes:
            return arguments
        self._is_locked = True
        revision = self.canvas.call("set_ui_lock", locked=True)["revision"]
        return arguments if tool in ("set_ui_lock", "zoom_canvas") else arguments | {"expectedRevision": revision}

    def note(self, answer: Arguments) -> Arguments:
        self._answers.append(answer)
        return answer

    def clear(self) -> None:
        if self._is_locked:
            self.canvas.call("set_ui_lock", locked=False)
        for answer in self._answers:
            if "proposalId" in answer:
                self.canvas.server.owner.on(self.canvas).decide(answer, accept=False)
        own = [answer for answer in self._answers if answer.get("canvasId", self.canvas.id) == self.canvas.id]
        for turn in dict.fromkeys(answer["turnId"] for answer in reversed(own) if answer.get("turnId")):
            answer = self.canvas.attempt("undo_turn", turnId=turn)
            assert answer["ok"] or answer["code"] in ("NOTHING_CHANGED", "ALREADY_UNDONE", "UNKNOWN_TURN"), answer


class Case(NamedTuple):
    name: str
    """The tool and, after a comma, what sets this case apart."""
    arguments: Arguments | Callable[[Stage], Arguments]
    writes_one: bool
    """Whether it writes one element, so that the canvas's size should not matter."""

    @property
    def tool(self) -> str:
        return self.name.partition(",")[0]


_AWAY = {"x": -900, "y": 100}
_PLACED = placed(**_AWAY)
_REGION = {"x": 0, "y": 0, "width": 1600, "height": 1000}
_TRIO = ["a0", "b0", "t0"]
_FLOW = "flowchart TD\n" + "\n".join(f"n{n // 2}[Step {n // 2}] --> n{n}[Step {n}]" for n in range(1, 15))
_LOGO = '<svg viewBox="0 0 40 20"><rect width="40" height="20"/></svg>'
_FILE = bakery()
_SCENE = {"inputPath": "bakery.excalidraw", "content": _FILE}


def _after(prepare: Callable[[Stage], object], /, **arguments: Any) -> Callable[[Stage], Arguments]:
    def prepared(stage: Stage) -> Arguments:
        prepare(stage)
        return arguments

    return prepared


def _moved(stage: Stage) -> Arguments:
    return stage.edit(update("a0", y=-40))


def _selected(stage: Stage) -> None:
    stage.call("select_blocks", ids=["t0"])


def _board(stage: Stage) -> str:
    """It becomes the active one, and holds the first cluster."""
    return stage.call("add_board", x=-20, y=-20, width=600, height=480)["board"]["id"]


def _slot(stage: Stage) -> str:
    stage.call("add_board", x=-3000)
    return stage.call("load_layout_template", templateId="builtin:feature-stack")["slots"][0]["elementId"]


def _comment(stage: Stage) -> str:
    return stage.call("add_comment", element="a0", text="Is this right?")["commentId"]


def _animation(stage: Stage) -> str:
    return stage.call("studio_add_animation", handle="t0", method="from", properties={"x": 80})["animationId"]


def _sized(stage: Stage) -> None:
    stage.edit({"op": "configure", "width": 1280, "height": 720})


def _film(stage: Stage) -> None:
    _sized(stage)
    _animation(stage)


def _chart(stage: Stage) -> str:
    return stage.call("present_chart", chart_type="line_chart", data=ROWS, **_AWAY)["canvas_id"]


def _form(stage: Stage) -> str:
    return stage.call("present_form", form_schema=FORM, **_AWAY)["canvas_id"]


def _html(stage: Stage) -> str:
    return stage.call("add_block", type="html", properties=BLOCK, **_AWAY)["id"]


def _component(stage: Stage) -> Arguments:
    file = stage.call("export_component", blockId=_html(stage), name="Badge")["yaml"]
    return {"yaml": f"{file}# {stage.number}", "replace": True}


def _imported(stage: Stage) -> Arguments:
    stage.call("import_component", **_component(stage))
    return {"id": "Badge"}


def _without_logos(stage: Stage) -> None:
    if logos := stage.call("get_brand_kit").get("logos"):
        stage.call("update_brand_kit", removeLogos=[logo["id"] for logo in logos])


def _logo(stage: Stage) -> None:
    _without_logos(stage)
    stage.call("save_brand_logo", name="Mark", svg=_LOGO)


def _scene_edit(stage: Stage) -> Arguments:
    asked = {"requestId": f"edit-{stage.number}", "baseHash": hashlib.sha256(_FILE.encode()).hexdigest()}
    return _SCENE | asked | {"operations": [add_node("new", -900, 0, "A new node")]}


def _receipt(stage: Stage) -> Arguments:
    made = stage.call("edit_scene", **(asked := _scene_edit(stage)))
    receipt = {"canvasId": made["canvasId"], "inputHash": asked["baseHash"]}
    return {"requestId": asked["requestId"], "content": json.dumps(receipt)}


def _variable(stage: Stage) -> Arguments:
    stage.edit(update("t0", text="At {{where}}"))
    return {"variables": [{"name": "where", "value": "Gate 4"}]}


def _past(stage: Stage) -> int:
    return _moved(stage)["revision"] - 1


_ONE_ELEMENT: dict[str, Arguments | Callable[[Stage], Arguments]] = {
    "edit_canvas, add": lambda stage: {"operations": [box(f"new{stage.number}", text="New", **_AWAY)]},
    "edit_canvas, add in free space": {"operations": [{"op": "add", "kind": "shape", "text": "New"}]},
    "edit_canvas, add in free space past a crowd": _after(
        lambda stage: stage.edit(box(f"new{stage.number}", 1100, 0)), operations=[{"op": "add", "kind": "shape"}]
    ),
    "edit_canvas, move": {"operations": [update("a0", x=-60, y=-20)]},
    "edit_canvas, remove": {"operations": [remove("t0")]},
    "edit_canvas, connect": lambda stage: {"operations": [connect(f"new{stage.number}", "a0", "c0")]},
    "edit_canvas, reorder": {"operations": [{"op": "reorder", "ids": ["a0"], "to": "forward"}]},
    "edit_canvas, ungroup": lambda stage: {
        "operations": [{"op": "ungroup", "id": stage.edit({"op": "group", "ids": _TRIO})["ids"][0]}]
    },
    "call_tool": {"name": "edit_canvas", "arguments": {"operations": [update("t0", text="Changed")]}},
    "undo_turn": lambda stage: {"turnId": _moved(stage)["turnId"]},
    "add_comment": {"element": "a0", "text": "Is this right?"},
    "reply_to_comment": lambda stage: {"id": _comment(stage), "text": "Yes."},
    "resolve_comment": lambda stage: {"id": _comment(stage)},
    "remove_comment": lambda stage: {"id": _comment(stage)},
    "add_element": {"elementType": "text", **_PLACED},
    "add_math": lambda stage: {"formula": f"x^{{{stage.number}}}", **_PLACED},
    "add_table": {"rows": 2, "cols": 2, "headers": ["A", "B"], "data": [["1", "2"]], **_PLACED},
    "generate_diagram": lambda stage: {"prompt": f"flowchart TD\n A --> B{stage.number}"},
    "generate_diagram, on a board": _after(_board, prompt="flowchart TD\n A --> B"),
    "generate_mind_map": lambda stage: {"topic": f"mindmap\n  root\n    Idea {stage.number}"},
    "remove_element": {"elementId": "t0"},
    "remove_element, by name": _after(lambda stage: stage.edit(update("t0", name="Note")), elementName="note"),
    "set_layout_slot_role": lambda stage: {"elementId": _slot(stage), "role": "text"},
    **{
        f"add_block, {name}": {"type": name, "properties": properties, **_AWAY}
        for name, properties in (BLOCKS | {"html": BLOCK}).items()
    },
    "add_brand_logo": _after(_logo, **_AWAY),
    "add_component": lambda stage: _imported(stage) | _AWAY,
    "update_block": {"id": "a0", "properties": {"shadowBlur": 12}},
    "update_html_block": lambda stage: {"id": _html(stage), "values": {"title": "Changed"}},
    "delete_blocks": {"ids": ["t0"]},
    "reorder_block": {"id": "a0", "position": "front"},
    "run_command, nudge": _after(_selected, id="edit.nudge-down"),
    "run_command, duplicate": _after(_selected, id="edit.duplicate"),
    "run_command, undo": _after(_moved, id="edit.undo"),
    "set_variables": _variable,
    **dict(SAMPLES),
    "update_canvas": lambda stage: {"canvas_id": _chart(stage), "updates": {"data": ROWS[1:]}},
    "update_canvas, making it taller": lambda stage: {
        "canvas_id": stage.call("present_markdown", content="Soon.", **_AWAY)["canvas_id"],
        "updates": {"content": REPORT},
    },
    "submit_form": lambda stage: {"canvas_id": _form(stage), "form_data": {"email": "a@example.com", "agreed": True}},
    "close_canvas": _after(_chart),
    "delete_canvas_component": lambda stage: {"canvas_id": _chart(stage)},
    "studio_set_text": {"handle": "t0", "text": "Changed"},
    "studio_set_style": {"handle": "t0", "styles": {"color": "#e03131"}},
    "studio_transform": {"handle": "t0", **_AWAY},
    "studio_add_animation": {"handle": "t0", "method": "from"},
    "studio_update_animation": lambda stage: {"animationId": _animation(stage), "duration": 2},
    "studio_add_keyframe": lambda stage: {"animationId": _animation(stage), "percent": 50, "properties": {"x": 9}},
    "studio_delete_animation": lambda stage: {"animationId": _animation(stage)},
}

_OTHERS: dict[str, Arguments | Callable[[Stage], Arguments]] = {
    "list_tools": {},
    "describe_tools": {"names": ["edit_canvas"]},
    "list_canvases": {},
    "list_canvases, by a word": {"query": "nowhere"},
    "create_canvas": {"name": "New"},
    "import_file": {"name": "bakery.excalidraw", "content": _FILE},
    "add_diagram": {"source": _FLOW},
    "read_canvas": {},
    "read_canvas, one element": {"ids": ["a0"], "detail": "full"},
    "read_canvas, a region": {"region": _REGION},
    "read_canvas, by a word": {"query": "nowhere"},
    "read_canvas, a past revision": lambda stage: {"ids": ["a0"], "at": _past(stage)},
    "get_changes": lambda stage: {"since": _past(stage)},
    "get_canvas_snapshot, a region": {"region": _REGION},
    "get_canvas_snapshot, a board": lambda stage: {"board": _board(stage)},
    "check_layout, a board": lambda stage: {"board": _board(stage)},
    "export_canvas": {"format": "svg"},
    "list_comments": _after(_comment),
    "read_log": {},
    "read_log, of one element": {"element": "a0"},
    "who_changed": {"id": "a0"},
    "compare_revisions": lambda stage: {"from": _past(stage)},
    "restore_revision": lambda stage: {"revision": _past(stage)},
    "name_revision": lambda stage: {"name": f"Draft {stage.number}"},
    "list_named_revisions": {},
    "capture_canvas": {"limit": 10},
    "get_canvas_text": {"limit": 10},
    "list_boards": _after(_board),
    "inspect_board": lambda stage: {"boardId": _board(stage), "limit": 10},
    "list_layout_templates": {},
    "get_layout_template": {"templateId": "builtin:feature-stack"},
    "load_layout_template": _after(lambda stage: stage.call("add_board", x=-3000), templateId="builtin:sidebar-split"),
    "generate_layout": _after(_board, layoutDescription="A flyer", layoutStyle="grid"),
    "search_internet_images": {"query": "fields"},
    "set_ui_lock": {"locked": True},
    "zoom_canvas": {"direction": "reset"},
    "configure_canvas": {"gridRows": 20},
    "add_page": {},
    "add_board": {},
    "get_design_guide": {},
    "list_block_types": {},
    "list_commands": {},
    "search_icons": {"query": "rising chart"},
    "search_fonts": {"query": "sans", "weights": [400, 700]},
    "create_workspace": {"name": "New", "width": 1080, "height": 1080},
    "get_workspace": {},
    "select_blocks": {"ids": _TRIO},
    "align_blocks": {"ids": _TRIO, "alignment": "left"},
    "distribute_blocks": {"ids": _TRIO, "axis": "vertical"},
    "set_guides": {"vertical": [100]},
    "set_canvas_background": _after(_sized, dynamic={"style": "mesh"}),
    "set_canvas_size": {"width": 1080, "height": 1350},
    "export_image": _after(_sized, destination="return"),
    "get_brand_kit": {},
    "update_brand_kit": lambda stage: {"name": f"Brand {stage.number}", "fonts": {"body": "Inter"}},
    "save_brand_logo": _after(_without_logos, name="Mark", svg=_LOGO),
    "get_html_block": lambda stage: {"id": _html(stage)},
    "load_starter_pack": {},
    "list_components": {},
    "import_component": _component,
    "export_component": lambda stage: {"blockId": _html(stage)},
    "remove_component": _imported,
    "present_markdown, of 90,000 characters": lambda stage: {
        "content": "".join(f"{REPORT}\nPart {stage.number}.{n}\n\n" for n in range(400))[:90_000]
    },
    "get_canvas_state": _after(_chart),
    "wait_for_form": lambda stage: {"canvas_id": _form(stage), "wait_seconds": 0},
    "studio_look": {},
    "studio_inspect": _after(_animation, handle="t0"),
    "studio_select": {"handle": "t0"},
    "studio_seek": {"time": 1},
    "studio_frame": _after(_film, time=0.5),
    "export_animation": _after(_film, format="webp", fps=5, maxSize=640),
    "inspect_scene": _SCENE,
    "edit_scene": _scene_edit,
    "read_preview": _receipt,
    # The job of these is the whole canvas.
    "check_layout": {},
    "analyze_current_layout": {},
    "suggest_improvements": {"improvementType": "spacing"},
    "get_canvas_snapshot": {},
    "duplicate_canvas": {},
    "fork_canvas": lambda stage: {"at": _past(stage)},
}

CASES = [
    *(Case(name, arguments, True) for name, arguments in _ONE_ELEMENT.items()),
    *(Case(name, arguments, False) for name, arguments in _OTHERS.items()),
]
