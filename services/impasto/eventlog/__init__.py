"""The log and what is stored beside it. This is the only package that knows JetStream."""
