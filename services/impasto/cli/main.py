"""The commands."""

import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer
from platformdirs import user_data_path
from typer import Argument, Option

from impasto.canvas.limits import MAX_FILE_BYTES
from impasto.canvas.refusal import Refusal, invalid
from impasto.cli import exporting, local
from impasto.client.api import Api
from impasto.embedded.folder import ConnectionInfo, DataFolder

app = typer.Typer(
    help="A self-hosted canvas that AI agents and people edit together.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

DEFAULT_DATA = user_data_path("impasto")
Data = Annotated[Path, Option(envvar="IMPASTO_DATA", help="The data folder.")]
Token = Annotated[str | None, Option(envvar="IMPASTO_TOKEN", help="By default, the folder's supervised agent token.")]
Canvas = Annotated[str | None, Option(help="The canvas for calls that name none.")]


@app.command()
def serve(
    data: Data = DEFAULT_DATA,
    port: Annotated[
        int, Option(min=0, max=65535, help="For HTTP. gRPC takes the next. 0 picks free ports.")
    ] = local.DEFAULT_PORT,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    public_url: Annotated[str | None, Option(help="The address that people use, if it is another.")] = None,
    nats: Annotated[
        str | None, Option(envvar="IMPASTO_NATS", help="Your own NATS, in place of the private one.")
    ] = None,
    postgres: Annotated[str | None, Option(envvar="IMPASTO_POSTGRES", help="Your own PostgreSQL, likewise.")] = None,
    idle_seconds: Annotated[float, Option(min=0.1, help="How long an unused canvas stays in memory.")] = 120,
    link: Annotated[bool, Option(help="Print the owner's link, which holds their token.")] = True,
) -> None:
    """Run the server, with a private NATS and PostgreSQL in the data folder."""
    from impasto.cli import serve as serving

    if public_url is not None and not public_url.startswith(("http://", "https://")):
        raise typer.BadParameter("It must start with http:// or https://.", param_hint="--public-url")

    def announce(info: ConnectionInfo, url: str) -> None:
        print(f"Impasto is ready: {url}/#token={info.token}" if link else f"Impasto is ready at {url}", flush=True)

    serving.serve(DataFolder(data), host, port, public_url, nats, postgres, idle_seconds, announce)


@app.command()
def stop(data: Data = DEFAULT_DATA) -> None:
    """Stop the server of a data folder."""
    print("Stopped." if local.stop_server(DataFolder(data)) else "No server is running.")


@app.command("link")
def print_link(data: Data = DEFAULT_DATA) -> None:
    """Print the link that signs a browser in as the owner."""
    info = local.ensure_server(DataFolder(data))
    print(f"{info.url}/#token={info.token}")


@app.command("import")
def import_file(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="An .excalidraw file.")],
    data: Data = DEFAULT_DATA,
    as_json: Annotated[bool, Option("--json", help="Print the tool's answer, not a link.")] = False,
) -> None:
    """Make a canvas from a file, and print a link to it."""
    if file.stat().st_size > MAX_FILE_BYTES:
        raise invalid("TOO_LARGE", f"{file} is over the limit of 32 MiB.", "Split the drawing, or shrink its images.")
    info = local.ensure_server(DataFolder(data))
    name = "".join(character if character.isprintable() else " " for character in file.name)[-200:]
    answer = local.checked(
        Api(info.url, info.token).request("POST", "/api/import", file.read_bytes(), name=name, instance="cli")
    )
    if as_json:
        _print_json(answer)
        return
    for warning in answer["warnings"]:
        print(f"Note: {warning}", file=sys.stderr)
    print(f"Imported {answer['elements']} elements as canvas {answer['canvasId']}: {answer['url']}#token={info.token}")


@app.command()
def export(
    canvas: Annotated[str, Argument(help="The canvas's id, link or name.")],
    file: Annotated[Path, Argument(dir_okay=False, help="Ends in .png, .jpeg, .svg, .pdf, .excalidraw or .json.")],
    data: Data = DEFAULT_DATA,
    page: Annotated[str | None, Option(help="A page's id. By default the first, or all for a PDF.")] = None,
    board: Annotated[str | None, Option(help="A board's id, to export it alone.")] = None,
    scale: Annotated[float | None, Option(help="Pixels to a canvas unit. By default 1.")] = None,
    transparent: Annotated[bool, Option("--transparent", help="Leave out the background.")] = False,
    max_size: Annotated[int | None, Option(help="The most pixels on the longer side.")] = None,
) -> None:
    """Save a canvas as a picture, a PDF or a file for another program."""
    options = {"page": page, "board": board, "scale": scale, "transparent": transparent or None, "maxSize": max_size}
    query = {name: str(value) for name, value in options.items() if value is not None}
    exporting.save(DataFolder(data), canvas, file, query)
    print(f"Saved {file}.")


@app.command()
def call(
    tool: Annotated[str, Argument(help="The tool's name. Try list_tools.")],
    arguments: Annotated[str, Argument(help="A JSON object, or - to read it from standard input.")] = "{}",
    data: Data = DEFAULT_DATA,
    canvas: Canvas = None,
    token: Token = None,
) -> None:
    """Run any tool, and print its answer as JSON. A refusal exits with 1."""
    folder = DataFolder(data)
    body = sys.stdin.buffer.read() if arguments == "-" else arguments.encode(errors="surrogateescape")
    info = local.ensure_server(folder)
    answer = Api(info.url, token or local.default_agent_token(folder, info)).call(tool, body, canvas, "cli")
    _print_json(answer)
    raise typer.Exit(0 if answer["ok"] else 1)


@app.command()
def mcp(
    data: Data = DEFAULT_DATA,
    toolsets: Annotated[str, Option(help="The toolsets to list, with commas between.")] = "core",
    canvas: Canvas = None,
    token: Token = None,
) -> None:
    """Serve MCP over stdio. Starts the server in the background if it is not running."""
    import asyncio

    from impasto.cli.bridge import Bridge

    asyncio.run(Bridge(DataFolder(data), token, canvas, toolsets).run())


class McpClient(StrEnum):
    CLAUDE_CODE = "claude-code"
    CLAUDE_DESKTOP = "claude-desktop"
    CURSOR = "cursor"


_CONFIG_FILES = {
    McpClient.CLAUDE_CODE: "~/.claude.json, or to .mcp.json in a project (keep that out of version control)",
    McpClient.CLAUDE_DESKTOP: "claude_desktop_config.json (Settings, Developer, Edit Config)",
    McpClient.CURSOR: "~/.cursor/mcp.json",
}


@app.command()
def connect(client: Annotated[McpClient, Argument(case_sensitive=False)], data: Data = DEFAULT_DATA) -> None:
    """Print an MCP client's configuration, with a new agent token of its own."""
    folder = DataFolder(data)
    token = local.new_agent_token(local.ensure_server(folder), client.replace("-", " ").title())
    arguments = ["-P", "-m", "impasto", "mcp", "--data", str(folder.path)]
    print(f"Add this to {_CONFIG_FILES[client]}, then restart the client:", file=sys.stderr)
    _print_json(
        {"mcpServers": {"impasto": {"command": sys.executable, "args": arguments, "env": {"IMPASTO_TOKEN": token}}}}
    )


@app.command()
def rebuild(data: Data = DEFAULT_DATA) -> None:
    """Empty the PostgreSQL read models, and fill them again from the log."""
    from rich.console import Console
    from rich.progress import Progress

    folder = DataFolder(data)
    if folder.connection() is None and not (folder.path / "nats").exists():
        raise invalid("NO_DATA_FOLDER", f"{folder.path} has no Impasto data.", "Name the folder with --data.")
    was_running = folder.running() is not None
    info = local.ensure_server(folder)
    try:
        api = Api(info.url, info.token)
        total = local.checked(api.request("POST", "/api/rebuild"))["logged"]
        with Progress(console=Console(stderr=True), transient=True) as progress:
            task = progress.add_task("Rebuilding", total=total)
            while (done := local.checked(api.request("GET", "/api/status"))["projected"] or 0) < total:
                progress.update(task, completed=done)
                time.sleep(0.1)
    finally:
        if not was_running:
            local.stop_server(folder)
    print(f"Rebuilt the read models from {total} log messages.")


def _print_json(value: Any) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def main() -> None:
    try:
        app(prog_name="impasto")
    except (Refusal, OSError) as error:
        sys.exit(f"impasto: {error}")
