"""Running the server."""

import os
import time
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from impasto.cli import local
from impasto.cli.app import DEFAULT_DATA, Data, app
from impasto.client.api import Api
from impasto.embedded.folder import ConnectionInfo, DataFolder


def _file(name: str, about: str) -> Any:
    return Option(envvar=f"IMPASTO_NATS_{name}", help=about, readable=False)


@app.command()
def serve(
    data: Data = DEFAULT_DATA,
    port: Annotated[
        int, Option(min=0, max=65535, envvar="IMPASTO_PORT", help="For HTTP. gRPC takes the next. 0 picks free ports.")
    ] = local.DEFAULT_PORT,
    host: Annotated[str, Option(envvar="IMPASTO_HOST", help="The address to listen on.")] = "127.0.0.1",
    public_url: Annotated[
        str | None, Option(envvar="IMPASTO_PUBLIC_URL", help="The address that people use, if it is another.")
    ] = None,
    nats: Annotated[
        str | None,
        Option(envvar="IMPASTO_NATS", help="Your own NATS, in place of the private one. Commas separate URLs."),
    ] = None,
    nats_creds: Annotated[Path | None, _file("CREDS", "A credentials file for NATS, or an nkey's seed.")] = None,
    nats_ca: Annotated[Path | None, _file("CA", "The authority that signed NATS's certificate, as PEM.")] = None,
    nats_cert: Annotated[Path | None, _file("CERT", "A client certificate for NATS, as PEM.")] = None,
    nats_key: Annotated[Path | None, _file("KEY", "That certificate's private key.")] = None,
    postgres: Annotated[str | None, Option(envvar="IMPASTO_POSTGRES", help="Your own PostgreSQL, likewise.")] = None,
    workers: Annotated[
        int, Option(min=1, max=64, envvar="IMPASTO_WORKERS", help="Processes that share the ports and the canvases.")
    ] = 1,
    projector: Annotated[bool, Option(help="Turn it off where `impasto projector` runs apart.")] = True,
    idle_seconds: Annotated[float, Option(min=0.1, help="How long an unused canvas stays in memory.")] = 120,
    link: Annotated[bool, Option(help="Print the owner's link, which holds their token.")] = True,
) -> None:
    """Run the server, with a private NATS and PostgreSQL in the data folder."""
    from impasto.cli import serve as serving

    if public_url is not None and not public_url.startswith(("http://", "https://")):
        raise typer.BadParameter("It must start with http:// or https://.", param_hint="--public-url")

    for name, path in {"CREDS": nats_creds, "CA": nats_ca, "CERT": nats_cert, "KEY": nats_key}.items():
        if path is not None:
            if nats is None:
                raise typer.BadParameter("It is only for use with --nats.", param_hint=f"--nats-{name.lower()}")
            os.environ[f"IMPASTO_NATS_{name}"] = str(path.absolute())  # For the processes that this one starts too.

    def announce(info: ConnectionInfo, url: str) -> None:
        print(f"Impasto is ready: {url}/#token={info.token}" if link else f"Impasto is ready at {url}", flush=True)

    folder = DataFolder(data)
    serving.serve(
        folder, host, port, public_url, nats, postgres, idle_seconds, announce, workers=workers, has_projector=projector
    )


@app.command()
def stop(data: Data = DEFAULT_DATA) -> None:
    """Stop the server of a data folder."""
    print("Stopped." if local.stop_server(DataFolder(data)) else "No server is running.")


@app.command("link")
def print_link(data: Data = DEFAULT_DATA) -> None:
    """Print the link that signs a browser in as the owner."""
    info = local.ensure_server(DataFolder(data))
    url = local.checked(Api(info.url, info.token).request("GET", "/api/session"))["url"]
    print(f"{url}/#token={info.token}")


@app.command()
def rebuild(data: Data = DEFAULT_DATA) -> None:
    """Empty the PostgreSQL read models, and fill them again from the log."""
    from impasto.cli import progress

    with local.served(DataFolder(data)) as api, progress.shown() as report:
        total = local.checked(api.request("POST", "/api/rebuild"))["logged"]
        while (done := local.checked(api.request("GET", "/api/status"))["projected"] or 0) < total:
            report("Rebuilding", done, total)
            time.sleep(0.1)
    print(f"Rebuilt the read models from {total} log messages.")
