"""Is this call well formed? No schema, pattern or argument can make the answer take long."""
