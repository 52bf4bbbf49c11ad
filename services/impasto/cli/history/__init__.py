"""What `impasto log`, `diff` and `replay` do."""
