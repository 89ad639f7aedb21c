"""Moves the tables along the log: following, refreshing, rebuild and verify."""
