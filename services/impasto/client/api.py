"""A small client for the HTTP interface."""

import http.client
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import msgspec

Envelope = dict[str, Any]


class Api:
    """Each request has its own connection, so one instance can serve several threads."""

    def __init__(self, url: str, token: str) -> None:
        self._address, self._token = urlsplit(url).netloc, token

    def request(self, method: str, path: str, body: bytes | None = None, **query: str | None) -> Envelope:
        """Gives the envelope, a refusal too. Raises OSError if the server does not answer."""
        return msgspec.json.decode(self.fetch(method, path, body, **query)[1], type=Envelope)

    def fetch(self, method: str, path: str, body: bytes | None = None, **query: str | None) -> tuple[int, bytes]:
        """Gives the status and the body."""
        response, content = self.exchange(method, path, body, **query)
        return response.status, content

    def exchange(
        self, method: str, path: str, body: bytes | None = None, **query: str | None
    ) -> tuple[http.client.HTTPResponse, bytes]:
        headers = {"authorization": f"Bearer {self._token}", "content-type": "application/json"}
        connection = http.client.HTTPConnection(self._address, timeout=600)
        try:
            connection.request(method, _target(path, **query), body, headers)
            response = connection.getresponse()
            return response, response.read()
        except http.client.HTTPException as error:
            raise ConnectionResetError(str(error)) from error
        finally:
            connection.close()

    def call(self, tool: str, arguments: bytes, canvas: str | None, instance: str) -> Envelope:
        return self.request("POST", call_target(tool, canvas, instance), arguments)


def call_target(tool: str, canvas: str | None, instance: str) -> str:
    return _target(f"/api/tools/{quote(tool, safe='')}", canvas=canvas, instance=instance)


def _target(path: str, **query: str | None) -> str:
    parameters = urlencode({name: value for name, value in query.items() if value is not None})
    return f"{path}?{parameters}" if parameters else path
