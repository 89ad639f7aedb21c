"""Faulty scripted models, whose figures are worked out beside each test."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm

from floor_contract.records.reports.bench import mean_with_interval
from floor_suites.bench import json_schema, perturbation
from floor_suites.bench.tasks import PerturbationTask
from tests.suites.bench.scripts import factual, judged

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


def by_seed(table):
    """A model that looks its answer up by a cue in the prompt, and by repetition."""
    return lambda asked: next(v for cue, v in table.items() if cue in asked.prompt)[asked.seed - 42]


def parts(dimension, *fields):
    return [tuple(part[field] for field in fields) for part in dimension["parts"]]


def test_a_category_is_the_mean_of_its_tasks_medians(bench):
    model = by_seed({"of a": "155", "of b": "215", "of c": "334"})

    def script(asked):
        return judged(asked) if asked.model == "j" else model(asked)

    ran = bench(script, "--judge", "j", tasks=factual("a", "b", "c"))
    assert [task["score"] for task in ran.report["tasks"]] == [5, 2, 3]
    assert ran.report["categories"]["factual"]["score"] == pytest.approx(10 / 3)
    assert ran.report["categories"]["code"]["score"] is None
    assert {(each.model, each.temperature) for each in ran.asked} == {("m", 0.7), ("j", 0)}


def test_each_prompt_is_asked_once_at_each_seed(bench):
    ran = bench("Hm.", "--seed", 7, "--repetitions", 4, tasks=factual("a"), dialect="ollama")
    assert (
        [asked.seed for asked in ran.asked] == ran.report["environment"]["seeds"] == [7, 8, 9, 10]
    )


def test_pass_at_1_is_the_share_of_samples_not_a_majority_vote(bench, bubblewrap):
    tests = [{"args": [1], "returns": 1}, {"args": [2], "returns": 2}]
    tasks = [{"id": name, "prompt": f"<{name}>", "function": "f", "tests": tests} for name in "abc"]
    right, half, stop = "def f(n): return n", "def f(n): return 1", "raise SystemExit(0)"
    table = {"<a>": [right, right, half], "<b>": [right, right, stop], "<c>": [half, right, half]}
    dimension = bench(by_seed(table), tasks={"pass_at_1": tasks}).report["dimensions"]["pass_at_1"]
    # The repetitions pass 2, 3 and 0 of the three tasks.
    assert dimension["score"] == pytest.approx(5 / 9)
    assert dimension["median_of_repetitions"] == pytest.approx(2 / 3)
    assert parts(dimension, "passed", "total", "faults") == [
        (5, 9, {"wrong-value": 3, "early-exit": 1})
    ]


def test_perturbation_is_the_mean_gap_and_shows_both_wordings(bench):
    tasks = [{"id": n, "wordings": [f"<{n}1>", f"<{n}2>"], "answer": 1} for n in "abc"]
    table = {"<a1>": "111", "<a2>": "100", "<b1>": "000", "<b2>": "010", "<c": "000"}
    report = bench(by_seed(table), tasks={"perturbation": tasks}).report
    dimension = report["dimensions"]["perturbation"]
    # The gaps are 2/3, 1/3 the other way, and 0 between two failures.
    assert (dimension["score"], dimension["lower_is_better"]) == (pytest.approx(1 / 3), True)
    assert parts(dimension, "passed", "total") == [(3, 9), (2, 9)]


def test_json_is_counted_strictly_and_leniently_at_each_temperature(bench):
    good, fenced = '{"n": 1}', '```json\n{"n": 1}\n```'
    replies = {0: [good, good, fenced], 0.5: ["{n: 1}", "{}", good], 1: ['{"n": "1"}', fenced, ""]}
    tasks = {"json_schema": [{"id": "a", "text": "One.", "schema": SCHEMA}]}
    report = bench(lambda asked: replies[asked.temperature][asked.seed - 42], tasks=tasks).report
    dimension = report["dimensions"]["json_schema"]
    assert (dimension["score"], dimension["median_of_repetitions"]) == (2 / 3, 1)
    assert parts(dimension, "name", "rate", "lenient_rate", "faults") == [
        ("temperature 0", 2 / 3, 1, {"fenced": 1}),
        ("temperature 0.5", 1 / 3, 1 / 3, {"syntax": 1, "missing-key": 1}),
        ("temperature 1", 0, 1 / 3, {"wrong-type": 1, "fenced": 1, "syntax": 1}),
    ]


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (' {"n": 1.0}\n', None),
        ('{"n": true}', "wrong-type"),
        ('{"n": NaN}', "syntax"),
        ('Here: {"n": 1}', "syntax"),
        ('```json {"n": 1}```', "fenced"),
        ("```\n{}\n```", "missing-key"),
        pytest.param("[" * 100_000, "syntax", id="deep"),
    ],
)
def test_a_json_reply_has_one_fault(reply, fault):
    assert json_schema.grade(SCHEMA, reply).fault == fault


@pytest.mark.parametrize(
    ("item", "right", "wrong"),
    [
        ({"pattern": r"^\p{L}+$"}, "küche", "hall\n"),
        ({"format": "date"}, "2026-05-04", "tomorrow"),
        ({"pattern": "^(a+)+$"}, "aa", "a" * 60 + "!"),
    ],
)
def test_a_reply_of_any_type_is_held_to_a_schema_as_a_call_is(item, right, wrong):
    schema = {"type": "array", "items": item}
    faults = [json_schema.grade(schema, json.dumps([each])).fault for each in (right, wrong)]
    assert faults == [None, "other"]


@pytest.mark.parametrize(
    ("answer", "reply", "right"),
    [
        ("56", "7 x 8 = 56.", True),
        ("56", "**Answer:** 56 pens (8 boxes of 7)", True),
        ("56", "Answer:\n\\[\n7 \\times 8 = \\boxed{56}\n\\]", True),
        ("56", "The answer is 56.\nAsk me 2 more!", True),
        ("56", "Answer: 56\nAnswer:", True),
        ("56", "I first thought 56.\nAnswer: 54", False),
        ("56", "Answer: 156", False),
        ("56", "Answer: -56", False),
        ("56", "Answer: 56.5", False),
        ("56", "", False),
        ("5", "Answer: 5 (since 3*5 + 4 = 19)", True),
        ("5", "Answer: 5, because 3*5 + 4 = 19", True),
        ("5", "Answer: (19 - 4) / 3 = 5", True),
        ("5", "Answer: 5 or 15", False),
        ("6", "Answer: six", True),
        ("6", "Answer: twenty-six", False),
        ("1200", "Answer: 1,200.00", True),
        ("Mars", "answer: _mars_", True),
        ("Mars", "Answer: Marseille", False),
        ("Mars", "Answer: Mars or Venus", False),
    ],
)
def test_only_the_final_answer_counts(answer, reply, right):
    task = PerturbationTask(id="t", wordings=["a", "b"], answer=answer, rivals=["Venus"])
    assert perturbation.grade(task, reply).score == right


@given(st.lists(st.booleans(), min_size=1, max_size=50))
def test_the_interval_of_passes_and_fails_is_wilsons(passes):
    wanted = binomtest(sum(passes), len(passes)).proportion_ci(method="wilson")
    assert mean_with_interval(passes)[1:] == pytest.approx(tuple(wanted), abs=1e-9)


@given(st.lists(st.integers(1, 5), min_size=1, max_size=50))
def test_a_rubrics_interval_ends_where_the_score_test_rejects(scores):
    mean, low, high = mean_with_interval(scores, 1, 5)
    assert 1 <= low <= mean <= high <= 5
    for end in ((low - 1) / 4, (high - 1) / 4):
        margin = norm.ppf(0.975) ** 2 * end * (1 - end) / len(scores)
        assert ((mean - 1) / 4 - end) ** 2 == pytest.approx(margin, abs=1e-9)


def test_repeats_do_not_narrow_an_interval(bench):
    tasks = {"json_schema": [{"id": n, "text": f"<{n}>", "schema": SCHEMA} for n in "abcd"]}
    ran = bench(lambda asked: "no" if "<a>" in asked.prompt else '{"n": 1}', tasks=tasks)
    dimension = ran.report["dimensions"]["json_schema"]
    wanted = binomtest(3, 4).proportion_ci(method="wilson")
    assert (dimension["low"], dimension["high"]) == pytest.approx(tuple(wanted))


def test_models_stand_side_by_side_with_intervals(bench):
    def script(asked):
        return '{"n": 1}' if asked.model == "good" else "no"

    flags = ("--model", "good", "--model", "bad")
    tasks = {"json_schema": [{"id": "a", "text": "One.", "schema": SCHEMA}]}
    reports = bench(script, *flags, tasks=tasks).reports
    assert [(r["model"], r["dimensions"]["json_schema"]["score"]) for r in reports] == [
        ("good", 1),
        ("bad", 0),
    ]
    table = bench(script, *flags, tasks=tasks, as_json=False).out
    assert re.search(r"json_schema +100.0% \(21% to 100%\) +0.0% \(0% to 79%\)", table)
