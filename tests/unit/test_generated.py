import pytest

from impasto.tools.registry import TOOLS
from loadtests.tool_cases import CASES
from scripts.generate import generated


@pytest.mark.parametrize(("path", "content"), generated().items(), ids=lambda value: getattr(value, "name", ""))
def test_a_generated_file_is_up_to_date(path, content):
    assert path.read_bytes() == content, "Run `just generate`."


def test_the_benchmark_has_a_case_for_every_tool():
    assert {case.tool for case in CASES} == set(TOOLS), "See loadtests/tool_cases.py."
