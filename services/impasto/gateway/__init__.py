"""HTTP, gRPC, MCP and WebSocket routes, and authentication. There is no canvas logic here."""
