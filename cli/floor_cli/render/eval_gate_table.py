"""What `eval-gate` prints: each score beside the baseline's, and the verdict."""

from floor_cli.render.output import Page, print_lines
from floor_contract.records.reports.eval_gate import EvalGateReport


def show_deltas(report: EvalGateReport) -> None:
    page = Page()
    page.table(
        ("score", "of", "baseline", "candidate", "delta", "effect"),
        [
            (
                delta.name + (" (sacred)" if delta.name in report.sacred_check else ""),
                delta.scope,
                *(None if x is None else _exact(x) for x in (delta.baseline, delta.candidate)),
                None if delta.delta is None else _exact(delta.delta, "+"),
                "" if delta.effect == "none" else delta.effect,
            )
            for delta in report.deltas
        ],
    )
    page.bullets(f"warning: {warning}" for warning in report.warnings)
    page.text(report.verdict)
    if not report.passed and report.rollback_model:
        page.text(f"Stay on {report.rollback_model}.")
    print_lines(page.lines)


def _exact(score: float, sign: str = "") -> str:
    """Rounded, a score could seem to lie on the other side of a threshold."""
    return f"{score:{sign}.4f}" if round(score, 4) == score else f"{score:{sign}.10g}"
