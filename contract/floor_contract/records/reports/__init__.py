"""Suite reports, the rulings that people make on them, and what a report is after its rulings."""

from floor_contract.records.reports.base import REPORT_KIND, RULING_KIND, Judgement, Report, Ruling
from floor_contract.records.reports.rulings import apply_ruling, apply_rulings

__all__ = [
    "REPORT_KIND",
    "RULING_KIND",
    "Judgement",
    "Report",
    "Ruling",
    "apply_ruling",
    "apply_rulings",
]
