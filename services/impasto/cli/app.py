"""What every command shares."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer
from platformdirs import user_data_path
from typer import Argument, Option

app = typer.Typer(
    help="A self-hosted canvas that AI agents and people edit together.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Loading Rich would double the time that --help takes.
)

DEFAULT_DATA = user_data_path("impasto")
Data = Annotated[Path, Option(envvar="IMPASTO_DATA", help="The data folder.")]
Token = Annotated[str | None, Option(envvar="IMPASTO_TOKEN", help="By default, the folder's supervised agent token.")]
Canvas = Annotated[str | None, Option(help="The canvas for calls that name none.")]
NamedCanvas = Annotated[str, Argument(help="The canvas's id, link or name.")]
Nats = Annotated[str | None, Option(envvar="IMPASTO_NATS", help="Your own NATS, if the server is stopped.")]
Postgres = Annotated[str | None, Option(envvar="IMPASTO_POSTGRES", help="Your own PostgreSQL, likewise.")]


def print_json(value: Any) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{plural * (count != 1)}"


def printable(text: str) -> str:
    """Others wrote it, so it must not be able to steer the terminal or pass for another line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
