"""Moves any projection along the log: following, redoing after a decision, rebuild and verify."""
