"""A model with no server: fetching its weights, converting them to GGUF, and serving that."""
