import pytest

from scripts.generate import generated


@pytest.mark.parametrize(("path", "content"), generated().items(), ids=lambda value: getattr(value, "name", ""))
def test_a_generated_file_is_up_to_date(path, content):
    assert path.read_bytes() == content, "Run `just generate`."
