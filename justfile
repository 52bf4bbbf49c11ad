# `scripts/setup` installs just itself, as .venv/bin/just.

# Run the server
run *options:
    scripts/impasto serve {{ options }}

# Run the topology of infra/compose.yaml as local processes
cluster *options: setup
    exec .venv/bin/python -m infra.cluster {{ options }}

# Run the tests, or those that pytest's arguments choose
test *arguments:
    scripts/test {{ arguments }}

# Check style, types and the direction of imports
lint:
    scripts/lint

# Run the benchmarks beside the peers, or only the named ones
bench *names: setup
    .venv/bin/python -m loadtests {{ names }}

# Break a cluster while clients write to it, and check that nothing is lost
faults *options: setup
    .venv/bin/python -m loadtests.faults {{ options }}

# Fuzz the parsers, the Yjs update check and the HTTP routes for some minutes
fuzz *options: setup
    .venv/bin/python -m loadtests.fuzz {{ options }}

# Write the generated types, reference pages and gRPC descriptors again
generate: setup
    .venv/bin/python scripts/generate.py

# Pin the dependencies of pyproject.toml, with hashes, in requirements.txt
lock: setup
    .venv/bin/uv export --quiet --all-groups --no-emit-project --no-header --no-annotate -o requirements.txt
    rm uv.lock

[private]
setup:
    @scripts/setup
