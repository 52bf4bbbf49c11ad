"""The command line's entry point."""

import pkgutil
import sys
from importlib import import_module

from impasto.canvas.refusal import Refusal
from impasto.cli import commands
from impasto.cli.app import app


def main() -> None:
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        import_module(module.name)
    try:
        app(prog_name="impasto")
    except (Refusal, OSError) as error:
        sys.exit(f"impasto: {error}")
