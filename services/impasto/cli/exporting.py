"""`impasto export`."""

from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote, unquote

import msgspec

from impasto.cli import local
from impasto.cli.app import print_notes
from impasto.cli.canvases import canvas_id, path_of
from impasto.embedded.folder import DataFolder


def save(folder: DataFolder, canvas: str, file: Path, query: dict[str, str]) -> None:
    """The file is written only once the whole export has arrived."""
    local.check_has_data(folder)
    api = local.owner_api(folder)
    path = f"{path_of(canvas_id(api, canvas))}/export{quote(file.suffix, safe='')}"
    response, content = api.exchange("GET", path, None, **query)
    if response.status != HTTPStatus.OK:
        local.checked(msgspec.json.decode(content))
    file.write_bytes(content)
    print_notes(unquote(response.getheader("impasto-warnings", "")).splitlines())
