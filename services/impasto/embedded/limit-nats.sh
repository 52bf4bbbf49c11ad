# Run nats-server with a limit on its memory: sh limit-nats.sh STORE COMMAND...
# It is a script so that a container can use it too.
#
# NATS reads a message by loading the 8 MB block around it. It keeps the buffers for reuse, Go's collector takes them
# for memory in use, and so each collection allows twice as much. With no limit that grows to the size of the log.
# The limit is soft: near it, NATS collects more often and reads more slowly. So it grows with the index of subjects,
# which is 10 times as large in memory as on disk, and leaves twice that again for blocks.
index=$(cat "$1"/jetstream/*/streams/*/msgs/index.db 2>/dev/null | wc -c)
export GOMEMLIMIT="${GOMEMLIMIT:-$((96 * 1024 * 1024 + 32 * index))}"
shift
exec "$@"
