"""Finds what is wrong with the definitions and cases of tools, without asking a model."""
