"""Searches for better definitions of tools, and tests whether the gain is real."""
