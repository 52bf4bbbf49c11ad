"""Elements over time. The web client does the same sums, and a test holds the two together."""
