"""Web servers on loopback, in place of Openverse, the hosts of its images, and Google Fonts."""

import json
import os
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import certifi
import trustme

from impasto.render.families import FONT_FOLDER
from tests.support.operations import png

COLORS = ("red", "green", "blue", "orange", "purple")


class Outside:
    """It speaks HTTPS. `answers` maps a path to its status, headers and body. `asked` lists what was requested."""

    def __init__(self, folder):
        authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("localhost").configure_cert(tls)
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.http.socket, self.http.outside = tls.wrap_socket(self.http.socket, server_side=True), self
        host = f"localhost:{self.http.server_port}"
        self.url, self.asked = f"https://{host}", []
        self.answers = {
            f"/{color}.png": (200, {"content-type": "image/png"}, png(color, (300, 200))) for color in COLORS
        }
        # With the usual authorities too, since a first start downloads PostgreSQL.
        usual = Path(os.environ.get("SSL_CERT_FILE") or certifi.where()).read_bytes()
        (bundle := folder / "authorities.pem").write_bytes(authority.cert_pem.bytes() + usual)
        self.environment = {
            "SSL_CERT_FILE": str(bundle),
            "IMPASTO_TRUSTED_HOSTS": host,
            "IMPASTO_OPENVERSE_URL": self.url,
        }

    def __enter__(self):
        threading.Thread(target=self.http.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.http.shutdown()
        self.http.server_close()

    def search(self, query):
        """In the form of Openverse's GET /v1/images/."""
        if query["q"] == ["too often"]:
            return 429, {}, b'{"detail": "Request was throttled."}'
        if int(query["page_size"][0]) > 20:
            return 401, {}, b'{"detail": "page_size may not exceed 20 for anonymous requests"}'
        results = [
            {
                "id": f"id-{color}",
                "title": f"A {color} <b>field</b>",
                "url": f"{self.url}/{color}.png",
                "thumbnail": f"{self.url}/{color}.png",
                "foreign_landing_url": f"{self.url}/about/{color}",
                "creator": None if color == "green" else "Test Archive",
                "license": "by-sa",
                "license_version": "4.0",
                "tags": [],
            }
            for color in COLORS
        ]
        results.append({"id": "plain", "url": "http://localhost/plain.png", "license": "cc0"})
        answer = {"result_count": len(results), "page_count": 1, "page_size": 20, "page": 1, "results": results}
        return 200, {"content-type": "application/json"}, json.dumps(answer).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        outside, url = self.server.outside, urlsplit(self.path)
        outside.asked.append(url.path)
        is_search = url.path == "/v1/images/"
        status, headers, body = (
            outside.search(parse_qs(url.query)) if is_search else outside.answers.get(url.path, (404, {}, b""))
        )
        self.send_response(status)
        for name, value in ({"content-length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def font_service():
    """The CSS2 API on loopback. Lobster is a bundled file under another name, and Anton's file is no font."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            family = parse_qs(urlsplit(self.path).query).get("family", [""])[0].partition(":")[0]
            source = f"http://{self.headers['host']}/s/{family}.ttf"
            rule = (
                f"font-family: '{family}'; font-style: normal; font-weight: 400; src: url({source}) format('truetype');"
            )
            body = {
                "/s/Lobster.ttf": (FONT_FOLDER / "LilitaOne-Regular.ttf").read_bytes(),
                "/s/Anton.ttf": b"<html>Sign in to the Wi-Fi</html>",
            }.get(self.path, f"@font-face {{ {rule} }}".encode() if family in ("Lobster", "Anton") else b"")
            self.send_response(200 if body else 400)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()
