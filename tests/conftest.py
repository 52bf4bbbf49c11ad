import gc
import os

import pytest

pytest.register_assert_rewrite("tests.support")

from impasto.memory import tune_collector  # noqa: E402
from tests.support.server import OFFLINE, Server, start_forwarding  # noqa: E402
from tests.support.stores import check_l7  # noqa: E402

os.environ |= OFFLINE  # Also for servers that a command starts by itself.
tune_collector()


def pytest_unconfigure():
    gc.unfreeze()  # Or what was frozen outlives the interpreter, and novasvg lists it as leaked under the results.


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for all the tests that need not restart it."""
    folder, is_forwarded = tmp_path_factory.mktemp("shared"), "IMPASTO_TEST_FORWARDED" in os.environ
    running = start_forwarding(folder) if is_forwarded else Server(folder / "data").start()
    yield running
    nodes = [node for node in (running.holder, running) if node]
    assert [(node.stop(), node.errors()) for node in nodes] == [(0, [])] * len(nodes)


@pytest.fixture
def own_server(tmp_path):
    """Makes servers that a test may stop or kill."""
    made = []

    def make(*options, name="data", **settings):
        made.append(Server(tmp_path / name, *options, **settings))
        return made[-1].start()

    yield make
    for running in reversed(made):
        if running.process.poll() is None:
            running.stop()
        assert running.errors() == []


@pytest.fixture
def canvas(server):
    """The owner on a new canvas. Rule L7 is checked on it after every test."""
    made = server.owner.create()
    yield made
    check_l7(made)


@pytest.fixture
def agent(server, canvas):
    return server.agent().on(canvas)


@pytest.fixture
def person(server, canvas):
    return server.user("Designer").on(canvas)
