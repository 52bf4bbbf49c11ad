"""Each limit that docs/ states is refused, by a server under a memory cap. loadtests/limits.py times them."""

import sys

import pytest

from tests.support.limits import CAP, LIMITS, MIB, cap_memory, peak_memory


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can cap another process.")
def test_input_past_each_limit_is_refused_with_the_limit_and_changes_nothing(own_server):
    server = own_server()
    cap_memory(server)
    canvas, wrong = server.owner.create(), {}
    for limit in LIMITS:
        just, far = (limit.send(canvas, size) for size in (limit.most + 1, limit.far_past(MIB)))
        if just["ok"] or far["ok"] or {just["kind"], far["kind"]} != {"invalid"} or not limit.is_named_in(just):
            wrong[limit.what] = f"{just!s:.300} {far!s:.300}"
    assert not wrong, "\n".join(map(str, wrong.items()))
    assert canvas.revision() == 1
    assert peak_memory(server) < CAP // 2
