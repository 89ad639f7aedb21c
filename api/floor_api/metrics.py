"""Prometheus metrics. No label holds anything that a caller wrote."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from floor_api.notices.board import Look
from floor_contract.errors import Code
from floor_projections.rules.notices import Kind


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._seconds = Histogram(
            "granite_floor_http_request_seconds",
            "How long requests took.",
            ["method", "route", "status"],
            buckets=(0.002, 0.01, 0.05, 0.25, 1, 5),
            registry=self._registry,
        )
        self._labelled: dict[tuple[str, str, int], Histogram] = {}

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        labels = (method, route, status)
        if labels not in self._labelled:
            self._labelled[labels] = self._seconds.labels(*labels)
        self._labelled[labels].observe(seconds)

    def render(self, look: Look) -> bytes:
        return generate_latest(_FromLook(look)) + generate_latest(self._registry)


class _FromLook:
    def __init__(self, look: Look) -> None:
        self._look = look

    def collect(self) -> Iterator[Metric]:
        health = self._look.health
        notices = GaugeMetricFamily("granite_floor_notices", "Open notices.", labels=["kind"])
        for kind in get_args(Kind):
            notices.add_metric([kind], sum(each.kind == kind for each in self._look.notices))
        yield notices
        for name, text, count in (
            ("events", "Events in the log.", health.events_total),
            ("duplicates", "Events that were sent again.", health.duplicates_total),
            ("conflicts", "Events that contradicted an earlier one.", health.conflicts_total),
            ("refused", "Writes that got 401 or 403.", health.refused_total),
        ):
            yield CounterMetricFamily(f"granite_floor_{name}", text, count)
        rejected = CounterMetricFamily("granite_floor_rejected", "Rejects.", labels=["code"])
        # A series that began at 1 would hide that first reject from an alert on its increase.
        for code, count in (dict.fromkeys(get_args(Code), 0) | health.rejected_by_code).items():
            rejected.add_metric([code], count)
        yield rejected
        for name, text, value in (
            ("degraded", "1 while health says degraded.", health.status != "ok"),
            ("database_connected", "1 while PostgreSQL answers.", health.database.connected),
            ("bus_connected", "1 while NATS answers.", health.bus.connected),
            ("bus_pending", "Messages not in the log yet.", health.bus.pending),
            ("set_aside", "Valid records that the log refused.", health.database.set_aside),
            ("projection_lag", "Records not in the views yet.", health.projections.lag),
            ("projection_errors", "Records that a fold skipped.", health.projections.errors),
        ):
            if value is not None:
                yield GaugeMetricFamily(f"granite_floor_{name}", text, value)
