import gc
import weakref

from impasto import memory


def test_a_cycle_that_has_grown_old_is_freed_once_a_collection_is_due(monkeypatch):
    class Socket:
        pass

    monkeypatch.setattr(memory, "_COLLECT_SECONDS", -1)
    socket = Socket()
    socket.itself, left = socket, weakref.ref(socket)
    gc.collect(1)
    del socket
    memory.OldGarbage().collect_if_due()
    assert left() is None
