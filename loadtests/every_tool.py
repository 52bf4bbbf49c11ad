"""Every tool, through each transport, on seeded canvases of mixed elements. The worst come first.

A cell has the median milliseconds through each transport in turn, with gRPC's by CallTool. Each call follows a write,
and is then undone. Growth is from each size to the next, by the first transport. A case's first call at each size is
kept apart, since it may start a worker or an index: the longest is shown. Throughout it another caller reads another
canvas, and the stall is the longest that this one waited. Then every canvas gets a long history of one-element calls,
and the last column has the time with it over the time without, at the size where that is worst. A call that takes over
a second is made once, by the first transport, with the short history.

TOOLS, SIZES and TRANSPORTS narrow it, as in `TOOLS=read_canvas,add_block SIZES=10,1000 TRANSPORTS=gRPC`. HISTORY is the
number of calls in a long history, or 0 for none.
"""

import json
import os
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path

import grpc
from google.protobuf.json_format import MessageToDict

from impasto.client import Canvas, Client, Refused
from impasto.tools.registry import TOOLS
from loadtests.harness import ROUNDS, Ratio, Row, figure, impasto, milliseconds, watching
from loadtests.seeded import lengthen, seeded
from loadtests.tool_cases import CASES, Arguments, Case, Stage
from tests.support.grpc import Grpc
from tests.support.mcp import over_http
from tests.support.operations import update
from tests.support.outside import Outside
from tests.support.server import User
from tests.support.stores import eventually_projected

SIZES = [int(size) for size in os.environ.get("SIZES", "10,1000,10000,100000").split(",")]
TRANSPORTS = os.environ.get("TRANSPORTS", "HTTP,gRPC,MCP,SDK").split(",")
HISTORY = int(os.environ.get("HISTORY", "10000"))

_SLOW, _BRIEF = 1000, 50
"""In milliseconds. A call that is not brief is made once through each transport, and not once a round."""

Send = Callable[[str, Arguments], Arguments]


@dataclass
class Times:
    case: Case
    first: float = 0
    stall: float = 0
    short: dict[int, dict[str, float]] = field(default_factory=dict)
    long: dict[int, dict[str, float]] = field(default_factory=dict)

    def by_size(self) -> list[float]:
        return [self.short[size][TRANSPORTS[0]] for size in SIZES]


def measure() -> Iterator[Row]:
    assert not (untimed := TOOLS.keys() - {case.tool for case in CASES}), f"tool_cases.py has no case for {untimed}"
    wanted = set(os.environ["TOOLS"].split(",")) if "TOOLS" in os.environ else TOOLS.keys()
    assert wanted <= TOOLS.keys(), f"There is no tool {wanted - TOOLS.keys()}"
    timed = [Times(case) for case in CASES if case.tool in wanted]
    with ExitStack() as stack:
        outside = stack.enter_context(Outside(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        server = stack.enter_context(impasto("--idle-seconds", "3600", environment=outside.environment))
        agent = server.agent(maturity="AUTONOMOUS")
        canvases, transports = {size: seeded(agent, size) for size in SIZES}, _transports(agent, stack)
        bystander = stack.enter_context(Client(server.url, agent.token)).canvas(agent.create().id)
        for times in timed:
            _with_short_history(times, canvases, transports, bystander)
        if HISTORY:
            for size, canvas in canvases.items():
                lengthen(canvas, size, HISTORY)
            for times in timed:
                quick = {size: canvas for size, canvas in canvases.items() if times.short[size][TRANSPORTS[0]] < _SLOW}
                times.long = _medians(times, quick, dict([next(iter(transports.items()))]))
    yield from map(_row, sorted(timed, key=lambda times: -max(times.by_size())))
    yield from _worst_write([times for times in timed if times.case.writes_one])


def _with_short_history(
    times: Times, canvases: dict[int, User], transports: dict[str, Send], bystander: Canvas
) -> None:
    eventually_projected(next(iter(canvases.values())).server)
    for size, canvas in canvases.items():
        waits: list[float] = []
        taken = _once(times.case, canvas, transports[TRANSPORTS[0]], partial(watching, bystander, waits))
        times.first, times.stall = max(times.first, taken), max([times.stall, *waits])
        if _SLOW < taken < 2 * _SLOW:  # It may have been slow only because it was the first.
            taken = _once(times.case, canvas, transports[TRANSPORTS[0]])
        times.short[size] = {TRANSPORTS[0]: taken}
    quick = {size: canvas for size, canvas in canvases.items() if times.short[size][TRANSPORTS[0]] < _SLOW}
    times.short |= _medians(times, quick, transports)


def _medians(times: Times, canvases: dict[int, User], transports: dict[str, Send]) -> dict[int, dict[str, float]]:
    """The sizes take turns, so that a busy moment of the machine falls on them all."""
    taken: dict[int, dict[str, list[float]]] = {size: defaultdict(list) for size in canvases}
    for repeat in range(ROUNDS + 2 * times.case.writes_one):
        for name, send in transports.items():
            for size, canvas in canvases.items():
                if not repeat or min(taken[size][name]) < _BRIEF:
                    taken[size][name].append(_once(times.case, canvas, send))
    return {size: {name: statistics.median(values) for name, values in own.items()} for size, own in taken.items()}


def _once(case: Case, canvas: User, send: Send, during: Callable[[], object] = ExitStack) -> float:
    stage = Stage(canvas)
    canvas.edit(update("s0", name=f"Stroke {stage.number}"))
    arguments = stage.complete(case.tool, case.arguments(stage) if callable(case.arguments) else case.arguments)
    answers: list[Arguments] = []
    with during():
        taken = milliseconds(lambda: answers.append(send(case.tool, arguments | {"canvasId": canvas.id})))
    [answer] = answers
    assert answer["ok"] or answer["code"] == "APPROVAL_REQUIRED", (case.name, answer)
    assert answer.get("status") != "running", (case.name, answer)
    stage.note(answer)
    stage.clear()
    if taken > _BRIEF:
        eventually_projected(canvas.server)
    return taken


def _transports(agent: User, stack: ExitStack) -> dict[str, Send]:
    mcp = stack.enter_context(over_http(agent, f"?toolsets={','.join({t.toolsets[0] for t in TOOLS.values()})}"))
    sdk, channel = stack.enter_context(Client(agent.server.url, agent.token)), Grpc(agent)

    def by_grpc(tool: str, arguments: Arguments) -> Arguments:
        asked = arguments if tool == "call_tool" else {"name": tool, "arguments": arguments}
        try:
            reply = channel.invoke("CallTool", **asked | {"canvasId": arguments["canvasId"]})
        except grpc.RpcError as error:
            return json.loads(dict(error.trailing_metadata())["impasto-envelope-bin"])
        return MessageToDict(reply)["result"]

    def by_sdk(tool: str, arguments: Arguments) -> Arguments:
        try:
            return sdk.call(tool, **arguments)
        except Refused as refusal:
            return refusal.answer

    every: dict[str, Send] = {
        "HTTP": lambda tool, arguments: agent.attempt(tool, **arguments),
        "gRPC": by_grpc,
        "MCP": lambda tool, arguments: mcp.call(tool, **arguments),
        "SDK": by_sdk,
    }
    return {name: every[name] for name in TRANSPORTS}


def _row(times: Times) -> Row:
    row: Row = {f"call ({' / '.join(TRANSPORTS)})": times.case.name}
    row |= {f"{size:,}": " / ".join(map(figure, times.short[size].values())) for size in SIZES}
    row["growth"] = ", ".join(f"{larger / smaller:.1f}" for smaller, larger in pairwise(times.by_size()))
    row |= {"first call": figure(times.first), "stall": figure(times.stall)}
    slowed = [own[TRANSPORTS[0]] / times.short[size][TRANSPORTS[0]] for size, own in times.long.items()]
    return row | ({"with a long history": f"{max(slowed):.1f}" if slowed else ""} if HISTORY else {})


def _worst_write(writes: list[Times]) -> Iterator[Row]:
    def kept(times: Times) -> list[float]:
        return [times.short[SIZES[0]][name] / taken for name, taken in times.short[SIZES[-1]].items()]

    if writes and len(SIZES) > 1:
        worst = min(writes, key=lambda times: statistics.median(kept(times)))
        work = f"The worst one-element write at {SIZES[-1]:,} elements"
        yield {
            "one-element writes": len(writes),
            "the one that slows most": worst.case.name,
            "share of its speed that it keeps": Ratio(work, f"the same write at {SIZES[0]:,}", kept(worst), 0.5),
        }
