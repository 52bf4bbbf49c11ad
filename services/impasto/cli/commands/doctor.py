"""Finding out what is wrong with an installation."""

from typing import Annotated

import typer
from typer import Option

from impasto.cli import local
from impasto.cli.app import DEFAULT_DATA, Data, Nats, Postgres, app, print_json
from impasto.embedded.folder import DataFolder


@app.command()
def doctor(
    data: Data = DEFAULT_DATA,
    nats: Nats = None,
    postgres: Postgres = None,
    nats_monitor: Annotated[
        list[str] | None,
        Option(
            envvar="IMPASTO_NATS_MONITOR", help="The `http` URL of each NATS server, which shows its fsync setting."
        ),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="That of a server that is stopped.")] = local.DEFAULT_PORT,
    public_url: Annotated[str | None, Option(help="By default, that of the running server.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """Check the data folder, the stores and the nodes, and say what to do about what is wrong.

    It changes nothing, and the server may be up or down. A fault makes it exit with 1.
    """
    from impasto.cli.doctor.examining import examine, show

    findings = list(examine(DataFolder(data), port, public_url, nats, postgres, nats_monitor or []))
    is_well = all(finding.status != "fault" for finding in findings)
    if as_json:
        print_json({"ok": is_well, "findings": findings})
    else:
        show(findings)
    raise typer.Exit(0 if is_well else 1)
