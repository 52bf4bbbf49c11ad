"""The data folder, and the private NATS and PostgreSQL that run in it."""
