"""A proxy before a model server. It repairs tool calls as `test` does, and reports them."""
