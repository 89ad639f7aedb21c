"""Turns OpenTelemetry spans into `wild` events. No prompt, reply or argument gets past here.

`events` runs in the server, and all that reads a span runs in the `workers`.
"""
