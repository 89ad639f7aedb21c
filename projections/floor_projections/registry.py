"""Every projection. A new one is a module in `folds/` and a name here."""

from floor_projections.folds.arrivals import ARRIVALS
from floor_projections.folds.catalogs import CATALOGS
from floor_projections.folds.main_runs import MAIN_RUNS
from floor_projections.folds.reports import REPORTS
from floor_projections.folds.retractions import RETRACTIONS
from floor_projections.folds.rollups import ALL_TIME, DAYS, WHOLE_DAYS
from floor_projections.folds.runs import RUNS
from floor_projections.projection import AnyProjection

VERSION = 4
"""Raise it with any change to a table or a fold. The next start then rebuilds."""

# These count even an event that breaks another fold.
COUNTERS: list[AnyProjection] = [ARRIVALS]
# Retractions and branches change what these hold. A sum comes after the projection that it sums.
HEEDING_RULES: list[AnyProjection] = [MAIN_RUNS, DAYS, ALL_TIME, WHOLE_DAYS]

OF_RESULTS: list[AnyProjection] = [*COUNTERS, RUNS, *HEEDING_RULES]
OF_RECORDS: list[AnyProjection] = [CATALOGS, RETRACTIONS, REPORTS]
EVERY = [*OF_RESULTS, *OF_RECORDS]
