"""Turns OpenTelemetry spans into `wild` events. No prompt, reply or argument gets past here.

`otlp`, `conventions`, `checking` and `judging` run in the `workers`; `events` runs in the server.
"""
