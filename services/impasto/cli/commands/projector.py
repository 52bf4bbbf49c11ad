"""The projector as a service of its own."""

import os
import sys
from typing import Annotated

from typer import Option

from impasto.cli.app import app


@app.command()
def projector(
    nats: Annotated[str, Option(envvar="IMPASTO_NATS", help="The NATS that holds the log. Commas separate URLs.")],
    postgres: Annotated[str, Option(envvar="IMPASTO_POSTGRES", help="The PostgreSQL for the read models.")],
) -> None:
    """Keep PostgreSQL up with the log, for servers that run with --no-projector.

    Of several on one PostgreSQL, one works and the others stand by.
    """
    # As a server runs it: without the command line's memory, and with no password among its arguments.
    stores = {"IMPASTO_NATS": nats, "IMPASTO_POSTGRES": postgres}
    os.execve(sys.executable, [sys.executable, "-P", "-m", "impasto.engine.projector"], os.environ | stores)
