"""The eval gate, for training pipelines. It needs no server and no model."""

from floor_suites.eval_gate.suite import evaluate_candidate
from floor_suites.eval_gate.verdict import (
    MAX_METRIC_REGRESSION,
    MINIMUM_COMPOSITE,
    SACRED_CATEGORIES,
)

__all__ = ["MAX_METRIC_REGRESSION", "MINIMUM_COMPOSITE", "SACRED_CATEGORIES", "evaluate_candidate"]
