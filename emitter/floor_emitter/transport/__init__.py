"""How bytes reach a server: over HTTP or NATS, under one policy for trying again."""
