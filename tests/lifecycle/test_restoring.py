"""Restoring into a NATS of one's own, where the new streams cannot be built beside the old."""

from pathlib import Path

from tests.support.archives import fails, resealed, succeeds
from tests.support.cluster import NatsCluster

BACKUP = Path(__file__).parents[1] / "fixtures" / "format-1" / "server.backup"


def test_a_sealed_backup_that_cannot_be_read_replaces_nothing(tmp_path):
    (bad := tmp_path / "bad").write_bytes(resealed(BACKUP.read_bytes(), **{"streams/IMPASTO": lambda part: part[:-1]}))
    with NatsCluster(tmp_path / "nats", 1) as nats:
        succeeds(tmp_path / "data", "restore", BACKUP, "--nats", nats.url)
        before = nats.streams(0)
        assert "cannot be read" in fails(tmp_path / "data", "restore", bad, "--nats", nats.url, "--replace")
        assert nats.streams(0)["IMPASTO"]["state"] == before["IMPASTO"]["state"]
