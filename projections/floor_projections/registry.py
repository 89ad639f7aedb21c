"""Every projection. A new one is a module in `folds/` and a name here."""

from typing import Any

from floor_projections.folds.arrivals import ARRIVALS
from floor_projections.folds.cases import CASES
from floor_projections.folds.catalogs import CATALOGS
from floor_projections.folds.main_runs import MAIN_RUNS
from floor_projections.folds.reports import REPORTS
from floor_projections.folds.retractions import RETRACTIONS
from floor_projections.folds.rollups import ALL_TIME, DAYS, WHOLE_DAYS
from floor_projections.folds.runs import RUNS
from floor_projections.items import Record, Result
from floor_projections.projection import Projection

VERSION = 2
"""Raise it with any change to a table or a fold. The next start then rebuilds."""

# These heed the rules, and have a `repo` and a `tool` by which to fold them again.
BY_TOOL: list[Projection[Any, Result]] = [ALL_TIME, DAYS, CASES]
OF_RESULTS: list[Projection[Any, Result]] = [ARRIVALS, RUNS, MAIN_RUNS, WHOLE_DAYS, *BY_TOOL]

# The rules are read from these.
OF_RULES: list[Projection[Any, Record]] = [CATALOGS, RETRACTIONS]
OF_RECORDS: list[Projection[Any, Record]] = [*OF_RULES, REPORTS]

EVERY: list[Projection[Any, Any]] = [*OF_RESULTS, *OF_RECORDS]
