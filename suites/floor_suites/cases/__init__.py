"""Has a model write cases, and keeps those that pass our checks."""
