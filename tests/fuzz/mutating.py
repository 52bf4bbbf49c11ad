"""How long to fuzz, and damaging real inputs."""

import os

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

TIMES = int(os.environ.get("FUZZ_TIMES", "0"))
"""Set by loadtests/fuzz.py. Without it every run tries the same few inputs."""


def examples(count):
    return settings(
        max_examples=count * (TIMES or 1),
        derandomize=not TIMES,
        database=None,
        deadline=None,
        phases=[Phase.explicit, Phase.generate],
        suppress_health_check=list(HealthCheck),
        print_blob=True,
    )


chances = st.randoms(use_true_random=True)
"""A failure prints the seed. Drawing each choice from Hypothesis would cost more than the code under test."""
