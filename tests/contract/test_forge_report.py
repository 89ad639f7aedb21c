"""A forge report has only the verdict that its figures earn."""

from random import Random

import msgspec
import pytest

from floor_cli.demo.reports import reports
from floor_contract.errors import Refused
from floor_contract.records.reports.forge import ForgeReport, verdict_of
from floor_contract.records.reports.parsing import check_report, decode_report
from floor_contract.records.reports.tune import HeldOut, Passes, held_out_of, passes_of
from floor_contract.times import now

[BETTER] = [msgspec.to_builtins(r) for _, r in reports(now()) if isinstance(r, ForgeReport)]


@pytest.mark.parametrize("group", ["calls", "no_calls", "check"])
@pytest.mark.parametrize(("after", "verdict"), [(21, "BETTER"), (20, "HARMED")])
def test_a_fall_of_over_ten_points_is_harm_whatever_the_gain(group, after, verdict):
    groups = {"calls": Passes(0, 0, 0), "no_calls": Passes(0, 0, 0), "check": None}
    gain = HeldOut(90, 30, 70, 45, 5, 0.0)
    assert verdict_of(gain, **groups | {group: Passes(30, 24, after)}) == verdict


def test_a_model_that_never_calls_is_no_gain_even_if_its_base_hardly_did():
    gain = HeldOut(23, 1, 8, 8, 1, 0.039)
    assert verdict_of(gain, Passes(15, 1, 0), Passes(8, 0, 8), None) == "NO_GAIN"


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"check": {"total": 20, "before": 15, "after": 12}}, "verdict must be HARMED"),
        ({"check": {"total": 20, "before": 15, "after": 21}}, "more passes than cases"),
        ({"no_calls": {"total": 0, "before": 0, "after": 0}}, "must be the sum"),
        ({"held_out": BETTER["held_out"] | {"broken": 0}}, "do not fit"),
        ({"verdict": "UNPROVEN"}, "verdict must be BETTER"),
    ],
)
def test_a_verdict_that_the_figures_do_not_earn_is_refused(change, why):
    with pytest.raises(Refused, match=why):
        check_report(decode_report(BETTER | change))


def test_the_figures_of_any_two_runs_are_accepted():
    random = Random(1)
    for _ in range(200):
        cases = range(random.randrange(30))
        before, after = ({case: random.random() < 0.6 for case in cases} for _ in range(2))
        calls, no_calls = (passes_of({c: before[c] for c in cases[n::2]}, after) for n in (0, 1))
        figures = {"held_out": held_out_of(before, after), "calls": calls, "no_calls": no_calls}
        said = msgspec.to_builtins(figures) | {"verdict": verdict_of(**figures, check=None)}
        report = decode_report(BETTER | said | {"check": None})
        check_report(report)
        assert report.held_out.broken == sum(before[c] and not after[c] for c in cases)
