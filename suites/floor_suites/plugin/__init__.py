"""A plugin's config, cases, overlay and MCP tools: what `test`, `lint`, `cases` and `tune` read."""
