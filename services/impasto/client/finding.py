"""Finding a server and a token when a program names none."""

import fcntl
import os
from pathlib import Path

import msgspec
from platformdirs import user_data_path

from impasto.client.answers import Refused, failure
from impasto.client.api import Api


def find_server(url: str | None, token: str | None, data: str | Path | None) -> tuple[str, str]:
    """A folder's token is only ever sent to that folder's server."""
    if data is None:
        url, token = url or os.environ.get("IMPASTO_URL"), token or os.environ.get("IMPASTO_TOKEN")
    if url is not None:
        if not token:
            raise ValueError("A url needs a token. Pass one, or set IMPASTO_TOKEN.")
        if not url.startswith(("http://", "https://")):
            raise ValueError("The url must start with http:// or https://.")
        return url.rstrip("/"), token.strip()
    folder = Path(data or os.environ.get("IMPASTO_DATA") or user_data_path("impasto")).expanduser()
    try:
        info = msgspec.json.decode((folder / "connection.json").read_bytes())
        return info["url"], (token or default_agent_token(folder, Api(info["url"], info["token"]))).strip()
    except OSError as error:
        reason = f"No server of the data folder {folder} answers ({error.strerror or error})."
        raise failure("UNREACHABLE", reason, "Run `impasto serve`, or pass a url and a token.") from None


def new_agent_token(owner: Api, name: str) -> str:
    answer = owner.request("POST", "/api/tokens", msgspec.json.encode({"name": name, "kind": "agent"}))
    if not answer["ok"]:
        raise Refused(answer)
    return str(answer["token"])


def default_agent_token(folder: Path, owner: Api) -> str:
    """A supervised agent's token, made once for the folder. Agents never get the owner's (rule A9)."""
    with os.fdopen(os.open(folder / "agent.json", os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            return msgspec.json.decode(file.read(), type=dict[str, str])["token"]
        except (msgspec.DecodeError, KeyError):
            token = new_agent_token(owner, "Agent")
            file.seek(0)
            file.truncate()
            file.write(msgspec.json.encode({"token": token}) + b"\n")
            return token
