"""structlog's set-up: JSON lines, or readable ones on a terminal."""

import logging
import os
import sys
import time
from contextlib import suppress

import msgspec
import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

_encode = msgspec.json.Encoder(enc_hook=repr).encode


def _json_line(logger: WrappedLogger, level: str, fields: EventDict) -> bytes:
    """Every call has a line, and a chain of processors would be a twentieth of a write's cost."""
    structlog.contextvars.merge_contextvars(logger, level, fields)
    fields["level"], fields["timestamp"] = level, time.time()
    return _encode(structlog.processors.format_exc_info(logger, level, fields) if "exc_info" in fields else fields)


class _Lines(structlog.BytesLogger):
    """A line that cannot be written is dropped. On a full disk, raising would stop whatever was being reported."""

    def msg(self, message: bytes) -> None:
        with suppress(OSError):
            super().msg(message)

    debug = info = warning = error = critical = exception = msg


def configure_logs() -> None:
    level = logging.getLevelNamesMapping().get(os.environ.get("IMPASTO_LOG_LEVEL", "").upper(), logging.INFO)
    readable = sys.stderr.isatty()
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("%H:%M:%S", utc=False) if readable else structlog.processors.TimeStamper(),
        structlog.processors.format_exc_info,  # Plain tracebacks: the rich ones print local variables, tokens too.
    ]
    console = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
    structlog.configure(
        processors=[*shared, console] if readable else [_json_line],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr) if readable else lambda *_: _Lines(sys.stderr.buffer),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    renderer = console if readable else structlog.processors.JSONRenderer()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=shared))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
