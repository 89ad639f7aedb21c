"""Mends calls that are not well formed. `test` and `guard` both use this code, and no other."""
