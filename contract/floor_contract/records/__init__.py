"""Everything in the log is a record. `kinds.py` lists the kinds, and each has a module."""
