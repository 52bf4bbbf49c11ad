"""The faults. Each breaks something, says what must work meanwhile, and repairs it."""

import signal
import time
from collections.abc import Callable
from contextlib import ExitStack

from loadtests.faults import disks
from loadtests.faults.agents import PATIENCE_SECONDS
from loadtests.faults.cluster import SERVERS
from loadtests.faults.network import ForwardingLoss, Link, Loss
from loadtests.faults.stage import Stage
from tests.support.server import Server, eventually

KINDS: dict[str, Callable[[Stage], None]] = {}
TIMES_A_ROUND = {"pause_writer": 2, "cut_off_writer": 2, "lose_acknowledgement": 4, "lose_forwarded_answer": 3}
"""The rest come once. These are quick, and what they show depends most on the moment at which they strike."""

_STREAMS = ("IMPASTO", "IMPASTO", "KV_impasto-leases")
"""Each stream has a leader of its own."""


def fault(inject: Callable[[Stage], None]) -> Callable[[Stage], None]:
    KINDS[inject.__name__] = inject
    return inject


@fault
def kill_writer(stage: Stage) -> None:
    node = stage.writer()
    node.kill()
    stage.expect_service(stage.without(node))
    node.start()


@fault
def stop_writer(stage: Stage) -> None:
    node = stage.writer()
    name, others = stage.status(node).get("node"), stage.without(node)
    node.process.terminate()
    service = stage.pool.submit(_expect_service_until, stage, others, lambda: node.process.poll() is not None)
    eventually(lambda: node.process.poll() is not None, PATIENCE_SECONDS)
    holders = [stage.status(others[0], canvas).get("holder", "unknown") for canvas in stage.canvases]
    stage.ledger.expect("a stopped node holds no canvas", name not in holders, f"{name} is among {holders}")
    service.result()
    stage.ledger.expect("a node stops cleanly", (code := node.stop()) == 0, f"{node.path.name} exited with {code}")
    node.start()


@fault
def pause_writer(stage: Stage) -> None:
    """It wakes after its lease has gone, with appends that it has yet to send and memory that is out of date."""
    node = stage.writer()
    node.process.send_signal(signal.SIGSTOP)
    stage.expect_service(stage.without(node))
    _probe_across(stage, node, lambda: node.process.send_signal(signal.SIGCONT))


@fault
def cut_off_writer(stage: Stage) -> None:
    """Clients still reach it, but it hears nothing from NATS."""
    node = stage.writer()
    links, is_lost = stage.cluster.links_of(node), stage.random.random() < 0.5
    for link in links:
        link.cut()
    stage.expect_service(stage.without(node))

    def mend() -> None:
        for link in links:
            if is_lost:
                link.hang_up()
            link.mend()

    _probe_across(stage, node, mend)


def _probe_across(stage: Stage, node: Server, repair: Callable[[], None]) -> None:
    """Ask a node that has missed things while it cannot yet know that, and then let it find out."""
    stage.probes.replace_token(stage.without(node))
    asked = [stage.pool.submit(probe, node) for probe in stage.probes.each()]
    time.sleep(0.2)
    repair()
    for answer in asked:
        answer.result()


@fault
def lose_acknowledgement(stage: Stage) -> None:
    """NATS stores an append, and the writer never hears so. Half the time its connection ends too."""
    links, hangs_up = stage.cluster.links_of(stage.writer()), stage.random.random() < 0.5
    _lose(stage, Loss(), links)
    for link in links if hangs_up else ():
        link.hang_up()
    stage.expect_service(stage.nodes)


@fault
def lose_forwarded_answer(stage: Stage) -> None:
    _lose(stage, ForwardingLoss(), [link for node in stage.nodes for link in stage.cluster.links_of(node)])
    stage.expect_service(stage.nodes)


def _lose(stage: Stage, loss: Loss, links: list[Link]) -> None:
    for link in links:
        link.loss = loss
    eventually(lambda: loss.happened.wait(1) or stage.expect_service(stage.nodes), PATIENCE_SECONDS)
    for link in links:
        link.loss = None


@fault
def kill_nats_leader(stage: Stage) -> None:
    nats, stream = stage.cluster.nats, stage.random.choice(_STREAMS)
    nats.kill(leader := nats.leader(stream))
    _expect_service_through_election(stage, stream, leader)
    nats.start(leader)


@fault
def cut_off_nats_leader(stage: Stage) -> None:
    """Nodes still reach it, but it hears nothing from its peers until they have elected another."""
    cluster, stream = stage.cluster, stage.random.choice(_STREAMS)
    routes = cluster.routes_of(leader := cluster.nats.leader(stream))
    for route in routes:
        route.cut()
    _expect_service_through_election(stage, stream, leader)
    for route in routes:
        route.mend()


def _expect_service_through_election(stage: Stage, stream: str, deposed: int) -> None:
    election = stage.pool.submit(eventually, lambda: stage.cluster.nats.leader(stream) != deposed, PATIENCE_SECONDS)
    _expect_service_until(stage, stage.nodes, election.done)
    election.result()


def _expect_service_until(stage: Stage, nodes: list[Server], is_over: Callable[[], bool]) -> None:
    """For a fault that may not stop writes at once."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_over():
        assert time.monotonic() < deadline, "It does not end."
        stage.expect_service(nodes)
        time.sleep(0.3)
    stage.expect_service(nodes)


@fault
def kill_log(stage: Stage) -> None:
    """Two of the NATS servers, or all three."""
    nats, killed = stage.cluster.nats, stage.random.sample(SERVERS, stage.random.choice([2, 3]))
    for server in killed:
        nats.kill(server)
    stage.expect_refusals()
    for server in killed:
        nats.start(server)


@fault
def stop_postgres(stage: Stage) -> None:
    stage.cluster.postgres.stop()
    _expect_service_for_a_while(stage)
    stage.cluster.postgres.start()


@fault
def kill_projector(stage: Stage) -> None:
    stage.cluster.kill_projector()
    _expect_service_for_a_while(stage)
    stage.cluster.start_projector()


def _expect_service_for_a_while(stage: Stage) -> None:
    for _ in range(2):
        time.sleep(0.5)
        stage.expect_service(stage.nodes)


@fault
def fill_postgres_disk(stage: Stage) -> None:
    cluster = stage.cluster
    with disks.full(cluster.postgres_disk, cluster.postgres_pids()):
        _expect_service_for_a_while(stage)
    cluster.postgres.start()  # It stops by itself if its own log has no room.


@fault
def fill_nats_leader_disk(stage: Stage) -> None:
    _fill_log_disks(stage, [stage.cluster.nats.leader()], lambda: stage.expect_service(stage.nodes))


@fault
def fill_all_nats_disks(stage: Stage) -> None:
    _fill_log_disks(stage, list(SERVERS), stage.expect_refusals)


def _fill_log_disks(stage: Stage, servers: list[int], meanwhile: Callable[[], None]) -> None:
    """A NATS server that has run out of room takes no more until it is restarted."""
    nats = stage.cluster.nats
    with ExitStack() as stack:
        for server in servers:
            stack.enter_context(disks.full(nats.store_of(server), [nats.processes[server].pid]))
        time.sleep(1)  # The last pages of its files still have some room.
        meanwhile()
    for server in servers:
        nats.kill(server)
        nats.start(server)
