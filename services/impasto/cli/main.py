"""The command line's entry point."""

import gc
import pkgutil
import sys
from importlib import import_module

from impasto.canvas.refusal import Refusal

_COLLECTED_AFTER = 100_000
"""New objects. With Python's 700, a tenth of a short command's time goes on walking the modules that it imports."""


def main() -> None:
    gc.set_threshold(_COLLECTED_AFTER)
    from impasto.cli import commands
    from impasto.cli.app import app

    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        import_module(module.name)
    # A newcomer needs `serve` and its kin first.
    app.registered_commands.sort(key=lambda command: command.callback.__module__ != f"{commands.__name__}.server")
    for command in app.registered_commands:  # Or the list of commands would cut each summary to one line.
        command.short_help = (command.callback.__doc__ or "").partition("\n")[0]
    try:
        app(prog_name="impasto")
    except (Refusal, OSError) as error:
        sys.exit(f"impasto: {error}")
    finally:
        gc.freeze()  # Or Python would walk every object once more as it exits.
