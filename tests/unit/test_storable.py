"""PostgreSQL's jsonb cannot hold a NUL, so one in any field would stop its canvas's read models."""

import re

import pytest

from impasto.canvas.kinds import KINDS
from impasto.tools.schemas import record_schemas

CHECKED_APART = {"kind", "rows"}
"""A kind is looked up by its name, and rows become cells, which have their own check."""


def takes_nul(schema):
    if isinstance(schema, list):
        return any(map(takes_nul, schema))
    if not isinstance(schema, dict):
        return False
    types = schema.get("type")
    is_text = types == "string" or (isinstance(types, list) and "string" in types)
    is_free = is_text and not schema.keys() & {"enum", "const", "format"}
    return (is_free and bool(re.search(schema.get("pattern", ""), "a\0a"))) or takes_nul(list(schema.values()))


@pytest.mark.parametrize("kind", KINDS)
def test_no_field_takes_a_nul(kind):
    assert {name for name, schema in record_schemas()[kind].items() if takes_nul(schema)} <= CHECKED_APART
