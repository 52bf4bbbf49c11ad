"""Schemathesis against a server: no request gets a 500, or a reply that /openapi.json does not describe."""

import json
import random
from collections import Counter

import pytest
import schemathesis
from hypothesis import given
from hypothesis import strategies as st
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from impasto.tools.schemas import record_schemas
from tests.fuzz.mutating import TIMES, chances, examples
from tests.support.operations import box, connect
from tests.support.server import Server
from tests.support.stores import check_l7

DIALLING = {"/api/assistant/providers", "/api/assistant/models", "/api/assistant/test"}
"""Posting to these has the server call whatever address the body names, so they are left to tests with mocks."""
CHECKS = [checks.status_code_conformance, checks.content_type_conformance, checks.response_schema_conformance]
IN_CI = 16
"""Of the operations. A long run takes them all."""

ELEMENTS = ("id", "ids", "from", "to", "near", "parent", "element", "elementId", "blockId", "targetId", "componentId")
LEFT_OUT = ("turnId", "expectedRevision", "cursor", "session_id", "user_id", "board", "boardId", "near", "parent")


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    """Its own server, since these requests leave rubbish in its brand kit and libraries."""
    schemathesis.serializer.alias(["application/zip", "image/*"], "application/octet-stream")
    server = Server(tmp_path_factory.mktemp("fuzzed") / "data").start()
    yield server
    assert (server.stop(), server.errors()) == (0, [])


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
        if name in ("waitSeconds", "wait_seconds"):
            fields[name] = 0
        elif name in real and chance.random() < 0.9:
            fields[name] = [chance.choice(real[name])] if isinstance(item, list) else chance.choice(real[name])
        elif name not in LEFT_OUT or chance.random() < 0.1:
            fields[name] = aimed(item, real, chance)
    return fields


def with_each_kind(spec):
    """`add` takes any field of a kind, which the document leaves open. The query keeps the paths apart."""
    edit = spec["paths"]["/api/tools/edit_canvas"]["post"]
    for kind, fields in record_schemas().items():
        add = {"properties": fields | {"op": {"const": "add"}, "kind": {"const": kind}}, "required": ["op", "kind"]}
        operations = {"type": "array", "minItems": 1, "maxItems": 1, "items": closed(add)}
        body = closed({"properties": {"operations": operations}, "required": ["operations"]})
        content = {"application/json": {"schema": body}}
        post = edit | {"operationId": f"add_{kind}", "requestBody": {"required": True, "content": content}}
        spec["paths"][f"/api/tools/edit_canvas?adding={kind}"] = {"post": post}
    return spec


def closed(schema):
    return schema | {"type": "object", "additionalProperties": False}


def test_no_request_gets_a_500_or_an_undescribed_reply(target):
    # The look-ahead only keeps Python's `$` from matching before a last line break, and makes generating slow.
    text = target.http.get(f"{target.url}/openapi.json").text.replace(r"$(?!\\n)", "$")
    schema = schemathesis.openapi.from_dict(with_each_kind(json.loads(text)))
    operations = [found.ok() for found in schema.get_all_operations()]
    operations = [each for each in operations if each.method != "post" or each.path not in DIALLING]
    faults, statuses = Faults(), Counter()
    for operation in operations if TIMES else random.Random(1).sample(operations, IN_CI):
        canvas = target.owner.create()
        turn = canvas.edit(box("a", text="One"), box("b", 300), connect("c", "a", "b"))["turnId"]
        real = dict.fromkeys(ELEMENTS, "abc") | dict.fromkeys(("canvas", "canvasId"), (canvas.id,))
        real |= {"page": ["page1"], "turn": [turn], "file": ["export.png", "export.svg", "export.pdf", "export.json"]}
        real |= {"revision": [1, 2], "at": [1, 2]}
        send(operation, canvas, real, faults, statuses)
        if TIMES and canvas.revision() > 2:
            for name in real["file"]:
                drawn = canvas.request("GET", f"/api/canvases/{canvas.id}/{name}", params={"maxSize": 256})
                if drawn.status_code == 500 or b'"WORKER_FAILED"' in drawn.content[:200]:
                    faults[operation.label, name] = drawn.text
            check_l7(canvas)
    print(sorted(statuses.items()))
    assert not list(faults)
    assert statuses[200]


def send(operation, canvas, real, faults, statuses):
    @examples(4)
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]), chances)
    def attempt(case, chance):
        case.path_parameters, case.body = (aimed(part, real, chance) for part in (case.path_parameters, case.body))
        case.query = aimed(case.query or {}, real, chance)
        if operation.path.startswith("/api/tools/") and operation.method == "post":
            case.query["canvas"] = canvas.id
        case.headers = {"authorization": f"Bearer {canvas.token}"}
        response = case.call(base_url=canvas.server.url, timeout=120, proxies={"http": ""})
        statuses[response.status_code] += 1
        sent = f"{case.path_parameters} {case.query} {case.body!r:.1500}"
        if response.status_code == 500 or b'"WORKER_FAILED"' in response.content[:200]:
            faults[operation.label, "crash"] = sent
        try:
            case.validate_response(response, checks=CHECKS)
        except FailureGroup as group:
            faults[operation.label, response.status_code] = f"{group.exceptions[0]!s:.300} {sent}"

    attempt()
