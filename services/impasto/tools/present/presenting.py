"""The tools that put a new component on a user's canvas."""

from typing import Annotated

import msgspec
from msgspec import Meta

from impasto.canvas.kinds.present import chart, form, status, terminal, tracker, views, workflow
from impasto.canvas.kinds.present.component import CanvasType, Sentence
from impasto.canvas.schema import SETTINGS, SETTINGS_ID
from impasto.canvas.values import Color, Coordinate, Name, Record, Text
from impasto.engine.writer import Writer
from impasto.tools.call import Call
from impasto.tools.present.components import COMPONENTS, PLACE, fields_for, label, submit
from impasto.tools.present.room import measure_if_long
from impasto.tools.present.sessions import AddressedWrite, locate
from impasto.tools.registry import tool

_ID_LENGTH = 10
_Side = Annotated[float, Meta(ge=1, le=100_000)]


class Present(AddressedWrite, kw_only=True):
    title: Name | None = None
    canvas_type: CanvasType | None = None
    x: Annotated[Coordinate, Meta(description="Leave out x and y to have it placed in free space.")] | None = None
    y: Coordinate | None = None
    width: _Side | None = None


async def _present(call: Call, arguments: Present, kind_name: str, report: Record | None = None) -> Record:
    kind, plain = COMPONENTS[kind_name], msgspec.to_builtins(arguments)
    given = {key: value for key, value in plain.items() if key in kind.keys or key in PLACE}
    fields = fields_for(call, kind, given, is_new=True)
    # The writer checks them anyway. This is so that a call which will be refused makes no canvas.
    address = await locate(call, arguments, before_making=lambda: kind.stored_form(None, fields))
    key, component = call.engine.world.new_id(_ID_LENGTH), kind.component_of(fields)
    label(arguments, f"Presented {arguments.title or component.replace('_', ' ')}")
    report = {"canvas_id": key, "component": component, **(report or {})}
    operations: list[Record] = [{"op": "add", "id": key, "kind": kind.name, **fields}]
    await measure_if_long(call, kind.blank, fields)
    is_archived = await call.engine.read(address.canvas, call.caller, _is_archived)
    if is_archived and address.user:
        operations.append({"op": "configure", "archived": False})  # Or its user would not find it.
    return await submit(call, address, operations, report)


def _is_archived(writer: Writer) -> bool:
    return bool(writer.state.canvas.records[SETTINGS][SETTINGS_ID].get("archived"))


class PresentChart(Present, kw_only=True):
    chart_type: chart.ChartType
    data: chart.Rows
    color: Color | None = None
    legend: bool | None = None
    axes_labels: chart.AxesLabels | None = None
    height: _Side | None = None


@tool("present", complexity=1, category="canvas", tags=("chart", "line", "bar", "pie", "visualization"))
async def present_chart(call: Call, arguments: PresentChart) -> Record:
    """Show a user a line, bar or pie chart of rows {x, y, label?, series?}.

    user_id and session_id pick a canvas, which is made on first use. Give the user its url. The canvas_id returned
    names the chart: pass it to update_canvas, with the same session_id, when the data changes.
    """
    return await _present(call, arguments, "chart", {"chart_type": arguments.chart_type})


class PresentMarkdown(Present, kw_only=True):
    content: Text


@tool("present", complexity=1, category="canvas", tags=("markdown", "text", "report", "document"))
async def present_markdown(call: Call, arguments: PresentMarkdown) -> Record:
    """Show a user a Markdown document, with tables and task lists. HTML shows as text, and an image as a link."""
    return await _present(call, arguments, "markdown")


class PresentForm(Present, kw_only=True):
    form_schema: form.FormSchema
    submit_label: Name | None = None


@tool("present", complexity=2, category="canvas", tags=("form", "input", "question", "approval"))
async def present_form(call: Call, arguments: PresentForm) -> Record:
    """Ask a user for input. It returns at once: call wait_for_form with its canvas_id for the answers.

    In validation, pattern (RE2) must match the whole text, min and max bound a number or a text's length, and custom is
    the message. Answers are logged, so never ask for a secret.
    """
    answer = await _present(call, arguments, "form")
    return answer | {"agent_execution_id": answer["turnId"]} if answer["ok"] else answer


class PresentStatusPanel(Present, kw_only=True):
    items: status.Items


@tool("present", complexity=1, category="canvas", tags=("status", "metrics", "dashboard"))
async def present_status_panel(call: Call, arguments: PresentStatusPanel) -> Record:
    """Show a user figures at a glance: items of {label, value, trend?}, with a trend such as up, down or +12%."""
    return await _present(call, arguments, "status")


class PresentOperationTracker(Present, kw_only=True):
    operation_type: Name
    operation_id: Name | None = None
    status: tracker.OperationStatus | None = None
    current_step: Sentence | None = None
    current_step_index: tracker.Count | None = None
    total_steps: tracker.Count | None = None
    progress: tracker.Progress | None = None
    context: tracker.Context | None = None
    append_logs: tracker.Logs = []


@tool("present", complexity=1, category="canvas", tags=("status", "progress", "operation"))
async def present_operation_tracker(call: Call, arguments: PresentOperationTracker) -> Record:
    """Show a user how a long operation is going. Move it on with update_canvas, where append_logs adds log lines."""
    return await _present(call, arguments, "tracker")


class PresentViewOrchestrator(Present, kw_only=True):
    active_views: views.ActiveViews
    layout: views.Layout | None = None
    current_view: Name | None = None
    canvas_guidance: views.Guidance | None = None


@tool("present", complexity=2, category="canvas", tags=("views", "guidance", "layout"))
async def present_view_orchestrator(call: Call, arguments: PresentViewOrchestrator) -> Record:
    """Show a user which views you have open, with guidance and buttons. wait_for_form says which one they press."""
    return await _present(call, arguments, "views")


class PresentWorkflow(Present, kw_only=True):
    tasks: workflow.Tasks = []
    nodes: workflow.Nodes = []
    connections: workflow.Links = []


@tool("present", complexity=1, category="canvas", tags=("workflow", "tasks", "orchestration", "status"))
async def present_workflow(call: Call, arguments: PresentWorkflow) -> Record:
    """Show a user a workflow: a graph of nodes and connections, a list of tasks, or both, each with its status."""
    return await _present(call, arguments, "workflow")


class PresentTerminal(Present, kw_only=True):
    lines: terminal.Lines = []
    working_dir: Name | None = None
    cursor_pos: terminal.CursorPos | None = None
    height: _Side | None = None


@tool("present", complexity=1, category="canvas", tags=("terminal", "output", "log"))
async def present_terminal(call: Call, arguments: PresentTerminal) -> Record:
    """Show a user a terminal's output, with its ANSI colours. It runs nothing. update_canvas takes append_lines."""
    return await _present(call, arguments, "terminal")
