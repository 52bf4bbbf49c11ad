"""Several nodes on one log: their leases, whose each canvas is, and how they talk to each other."""
