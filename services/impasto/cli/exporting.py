"""`impasto export`."""

from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote, unquote

import msgspec

from impasto.cli import local
from impasto.cli.app import print_notes
from impasto.cli.canvases import canvas_id, path_of
from impasto.client.api import Api
from impasto.embedded.folder import DataFolder


def save(folder: DataFolder, canvas: str, file: Path, query: Mapping[str, object]) -> None:
    """The file is written only once the whole export has arrived."""
    local.check_has_data(folder)
    api = local.owner_api(folder)
    content, warnings = fetch(api, canvas_id(api, canvas), file.suffix, query)
    file.write_bytes(content)
    print_notes(warnings)


def fetch(api: Api, canvas: str, suffix: str, query: Mapping[str, object]) -> tuple[bytes, list[str]]:
    """An export in the format of that file ending, and its warnings."""
    given = {name: str(value) for name, value in query.items() if value is not None}
    response, content = api.exchange("GET", f"{path_of(canvas)}/export{quote(suffix, safe='')}", None, **given)
    if response.status != HTTPStatus.OK:
        local.checked(msgspec.json.decode(content))
    return content, unquote(response.getheader("impasto-warnings", "")).splitlines()
