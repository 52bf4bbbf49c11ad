"""Calling tools, and connecting agents."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from impasto.cli import local
from impasto.cli.app import DEFAULT_DATA, Canvas, Data, Token, app, print_json
from impasto.client.api import Api
from impasto.embedded.folder import DataFolder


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
    print_json(answer)
    raise typer.Exit(0 if answer["ok"] else 1)


@app.command()
def mcp(
    data: Data = DEFAULT_DATA,
    toolsets: Annotated[
        str | None, Option(help="The toolsets to list, with commas between. By default core, and scene with --project.")
    ] = None,
    canvas: Canvas = None,
    token: Token = None,
    project: Annotated[
        Path | None, Option(exists=True, file_okay=False, help="The one folder that the scene tools read and write.")
    ] = None,
) -> None:
    """Serve MCP over stdio. Starts the server in the background if it is not running."""
    import uvloop

    from impasto.cli.bridge import Bridge

    listed = toolsets or ("core" if project is None else "core,scene")
    uvloop.run(Bridge(DataFolder(data), token, canvas, listed, project).run())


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
    print_json(
        {"mcpServers": {"impasto": {"command": sys.executable, "args": arguments, "env": {"IMPASTO_TOKEN": token}}}}
    )
