"""`impasto verify`."""

import uvloop

from impasto.archive.progress import Progress
from impasto.archive.verifying import Report, verify
from impasto.canvas.refusal import invalid, quoted
from impasto.cli import progress, stores
from impasto.embedded.folder import DataFolder
from impasto.embedded.waiting import once_up
from impasto.eventlog.log import CANVAS_ID
from impasto.memory import tune_collector
from impasto.projections import database
from impasto.projections.queries import ReadModels


def run(folder: DataFolder, canvas: str | None, nats: str | None, postgres: str | None) -> Report:
    tune_collector()
    with stores.urls(folder, nats, postgres, read_models=True) as urls, progress.shown() as report:
        return uvloop.run(_verify(*urls, canvas, report))


async def _verify(nats: str, postgres: str, canvas: str | None, report: Progress) -> Report:
    connection = await once_up("PostgreSQL", lambda: database.connect(postgres), database.UnreachableError)
    async with connection:
        await database.migrate(connection)
    async with stores.log_at(nats) as log:
        if canvas is not None and not (CANVAS_ID.fullmatch(canvas) and canvas in await log.canvases()):
            raise invalid("UNKNOWN_CANVAS", f"The log has no canvas {quoted(canvas)}.", "Give its id, or none for all.")
        models = ReadModels(postgres, log)
        await models.open()
        try:
            has_rows = await models.position() is not None
            return await verify(log, models if has_rows else None, canvas, report)
        finally:
            await models.close()
