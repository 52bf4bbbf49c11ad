"""Schemathesis against a server: no request gets a 500, or a reply that /openapi.json does not describe."""

import json
import os
import random
import re
from collections import Counter
from contextlib import ExitStack
from operator import attrgetter

import pytest
import requests
import schemathesis
from hypothesis import given
from hypothesis import strategies as st
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from impasto.canvas.kinds import KINDS
from impasto.tools.schemas import record_schemas
from tests.fuzz.mutating import TIMES, chances, damaged, examples, mutated_value, report
from tests.fuzz.scenery import DIALLING, scenery_for
from tests.support.outside import Outside
from tests.support.providers import MockProvider
from tests.support.server import Server
from tests.support.stores import check_l7

CHECKS = [checks.status_code_conformance, checks.content_type_conformance, checks.response_schema_conformance]
IN_CI = 12
"""Of the operations. A long run takes them all."""
SLOW_TO_START = re.compile("assistant|chats|film|export|frame|adding|html|component|scene|preview")
"""These start Chromium or a model's library, or take Schemathesis seconds to prepare, so CI leaves them out."""

LEFT_OUT = ("turnId", "expectedRevision", "cursor", "session_id", "user_id", "board", "boardId", "near", "parent")


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    """Its own server, since these requests leave rubbish in its brand kit and libraries. It reaches only mocks."""
    schemathesis.serializer.alias(["application/zip", "image/*"], "application/octet-stream")
    folder = tmp_path_factory.mktemp("fuzzed")
    with Outside(folder) as outside:
        server = Server(folder / "data", environment=outside.environment).start()
        yield server
        assert (server.stop(), server.errors()) == (0, [])


@pytest.fixture
def mocks():
    with ExitStack() as stack:
        made = [stack.enter_context(MockProvider(kind, key=None)) for kind in ("openai", "anthropic", "gemini")]
        yield made
        for mock in made:
            mock.problems.clear()  # Some were asked in another provider's format, on purpose.


class Faults(dict):
    def __setitem__(self, key, fault):
        if key not in self:
            print(key, fault, flush=True)  # A long run may be stopped before its end.
        super().__setitem__(key, fault)


def aimed(value, real, chance):
    """Mostly name things that exist, or few requests would get past the first look-up."""
    if isinstance(value, list):
        return [aimed(item, real, chance) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {}
    for name, item in value.items():
        if name in real and chance.random() < 0.9:
            fields[name] = [chance.choice(real[name])] if isinstance(item, list) else chance.choice(real[name])
        elif name not in LEFT_OUT or chance.random() < 0.1:
            fields[name] = aimed(item, real, chance)
    return fields


def with_each_kind(spec):
    """`add` takes any field of a kind, which the document leaves open. The query keeps the paths apart."""
    edit = spec["paths"]["/api/tools/edit_canvas"]["post"]
    for kind, fields in ((kind, fields) for kind, fields in record_schemas().items() if kind in KINDS):
        add = {"properties": fields | {"op": {"const": "add"}, "kind": {"const": kind}}, "required": ["op", "kind"]}
        operations = {"type": "array", "minItems": 1, "maxItems": 1, "items": closed(add)}
        body = closed({"properties": {"operations": operations}, "required": ["operations"]})
        content = {"application/json": {"schema": body}}
        post = edit | {"operationId": f"add_{kind}", "requestBody": {"required": True, "content": content}}
        spec["paths"][f"/api/tools/edit_canvas?adding={kind}"] = {"post": post}
    return spec


def closed(schema):
    return schema | {"type": "object", "additionalProperties": False}


def operations_of(server):
    text = json.dumps(with_each_kind(server.http.get(f"{server.url}/openapi.json").json()))
    # These two make generating ten times as slow. Without them it also tries a NUL, and a last line break.
    text = text.replace(r"$(?!\\n)", "$").replace(r', "pattern": "^[^\\x00]*$"', "")
    operations = [found.ok() for found in schemathesis.openapi.from_dict(json.loads(text)).get_all_operations()]
    if TIMES:
        pattern, part, parts = json.loads(os.environ.get("FUZZ_OPERATIONS", '["", 0, 1]'))
        return [each for each in sorted(operations, key=attrgetter("label")) if re.search(pattern, each.label)][
            part::parts
        ]
    return random.Random(1).sample([each for each in operations if not SLOW_TO_START.search(each.path)], IN_CI)


def test_no_request_gets_a_500_or_an_undescribed_reply(target, mocks):
    faults, accepted = Faults(), 0
    with requests.Session() as session:
        session.trust_env = False
        for operation in operations_of(target):
            try:
                trial = Trial(operation, scenery_for(operation, target, mocks), session, faults)
                trial.run()
            except Exception as error:
                faults[operation.label, "stopped"] = f"{error!r:.1500} {getattr(error, '__notes__', '')!s:.1500}"
            else:
                accepted += trial.statuses[200]
                report("operation", operation.label, trial.statuses.total(), trial.statuses[200])
    assert not list(faults)
    assert accepted or TIMES  # A long run names the operations that accepted nothing.


class Trial:
    """The requests to one operation."""

    def __init__(self, operation, scenery, session, faults):
        self.operation, self.scenery, self.session, self.faults = operation, scenery, session, faults
        self.canvas, self.statuses = scenery.canvas, Counter()

    def run(self):
        chance = random.Random(None if TIMES else 1)
        bodies = []
        for make in self.scenery.bodies[: None if TIMES else 1]:
            bodies.append(make())
            if turn := self.send_valid(bodies[-1], chance).get("turnId"):  # The next ones need what it removed.
                self.canvas.attempt("undo_turn", turnId=turn)
        for _ in range(TIMES if bodies else 0):
            body = chance.choice(bodies)
            self.send_valid((damaged if isinstance(body, bytes) else mutated_value)(chance, body), chance)
        for body in bodies:
            if isinstance(body, dict):
                self.scenery.real |= {name: [value] for name, value in body.items() if re.search("^id$|Id$|_id$", name)}
        self.scenery.real.pop("requestId", None)
        self.send_generated()
        if TIMES and self.canvas.attempt("read_canvas", ids=[]).get("revision", 0) > 2:
            self.check_canvas()

    def send_valid(self, body, chance):
        """Or nearly valid. Schemathesis alone seldom gets a tool past the checks between its arguments."""
        names = re.findall(r"{(\w+)}", self.operation.path)
        in_path = {name: chance.choice(self.scenery.real[name]) for name in names}
        media_type = next(iter(self.operation.definition.raw["requestBody"]["content"]))
        response = self.send(self.operation.Case(path_parameters=in_path, body=body, media_type=media_type), chance)
        return response.json() if response.content.startswith(b"{") else {}

    def send_generated(self):
        modes = schemathesis.GenerationMode

        @examples(2.5 if TIMES else 4)
        @given(st.one_of([self.operation.as_strategy(generation_mode=mode) for mode in modes]), chances)
        def attempt(case, chance):
            parts = case.path_parameters, case.query or {}, case.body
            case.path_parameters, case.query, case.body = (aimed(part, self.scenery.real, chance) for part in parts)
            self.send(case, chance)

        attempt()

    def send(self, case, chance):
        operation, canvas = self.operation, self.canvas
        if operation.method == "post" and operation.path in DIALLING:
            case.body = self.scenery.at_a_mock(case.body, chance)
        if operation.method == "post" and operation.path.startswith("/api/tools/"):
            case.query = (case.query or {}) | {"canvas": canvas.id}
            if isinstance(case.body, dict):
                case.body = case.body | self.timely(chance)
        case.headers = {"authorization": f"Bearer {canvas.token}"}
        sent = f"{case.path_parameters} {case.query} {case.body!r:.1500}"
        response = case.call(base_url=canvas.server.url, session=self.session, timeout=120)
        self.session.cookies.clear()
        self.statuses[response.status_code] += 1
        if has_crashed(response):
            self.faults[operation.label, "crash"] = sent
        try:
            case.validate_response(response, checks=CHECKS)
        except FailureGroup as group:
            self.faults[operation.label, response.status_code] = f"{group.exceptions[0]!s:.300} {sent}"
        return response

    def timely(self, chance):
        """Arguments that keep a tool from waiting, and from refusing every call for its revision."""
        schema = self.operation.definition.raw["requestBody"]["content"]["application/json"]["schema"]
        arguments = dict.fromkeys({"waitSeconds", "wait_seconds"} & schema.get("properties", {}).keys(), 0)
        if self.scenery.needs_revision and chance.random() < 0.9:
            arguments["expectedRevision"] = self.canvas.revision()
        return arguments

    def check_canvas(self):
        """Whatever was accepted can be drawn, and is the same in every store."""
        for name in ("export.png", "export.svg", "export.pdf", "export.json", "export.excalidraw"):
            drawn = self.canvas.request("GET", f"/api/canvases/{self.canvas.id}/{name}", params={"maxSize": 256})
            if has_crashed(drawn):
                self.faults[self.operation.label, name] = drawn.text
        check_l7(self.canvas)


def has_crashed(response):
    return response.status_code == 500 or b'"WORKER_FAILED"' in response.content[:200]
