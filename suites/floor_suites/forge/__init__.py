"""Teaches a model a plugin's tools, and judges it on cases that it never saw."""
