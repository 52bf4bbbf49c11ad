"""Telling whether a browser's copy of a document comes from this log's own past (rule P3).

Each start of a node is an epoch, and is noted beside the log. A backup knows only the epochs before it was taken.
So a copy from a later one is recognised after a restore, however the restore was done.
"""

import re
import secrets

from impasto.eventlog.keyvalue import Bucket

COPIED = "copied"
"""A key of the settings that each restore changes: the log is then a copy, with sequences of its own."""


class Epochs:
    def __init__(self, settings: Bucket, line: str) -> None:
        self._settings, self._line = settings, line
        self.current = secrets.token_hex(8)

    @classmethod
    async def begin(cls, settings: Bucket, *, disown_earlier: bool) -> "Epochs":
        """`disown_earlier` is for a log that is known to have lost the end of an epoch."""
        if disown_earlier:
            await cls.disown_earlier(settings)
        epochs = cls(settings, (await settings.set_default("line", secrets.token_hex(8).encode())).decode())
        await settings.put(f"epoch.{epochs.current}", epochs._line.encode())
        return epochs

    @staticmethod
    async def have_begun(settings: Bucket) -> bool:
        return await settings.get("line") is not None

    @staticmethod
    async def disown_earlier(settings: Bucket) -> None:
        """A backup taken while serving knows the epoch that it was taken in, but not that epoch's later edits."""
        await settings.put("line", secrets.token_hex(8).encode())

    @staticmethod
    async def disown_copies_of(settings: Bucket, canvas: str) -> None:
        """Some ids are made again after an erasure. A copy of the erased canvas must not merge into the new one."""
        await settings.put(f"salt-{canvas}", secrets.token_hex(8).encode())

    async def meet(self, canvas: str, epoch: str) -> tuple[str, bool]:
        """This epoch as a canvas's browsers know it, and whether the one that a browser names is of this log's past."""
        salt = int(await self._settings.get(f"salt-{canvas}") or "0", 16)
        current = f"{int(self.current, 16) ^ salt:016x}"
        if epoch == current or not re.fullmatch("[0-9a-f]{16}", epoch):
            return current, epoch == current
        return current, await self._settings.get(f"epoch.{int(epoch, 16) ^ salt:016x}") == self._line.encode()
