"""Finds what needs a person now, and tells the receivers of `--notify`."""
