import re

import pytest

from tests.suites.bench.scripts import hidden_number
from tests.support.scripted_model import OVERFLOW, Raw, Says

ONE = ("--only", "vault-code")


def long_prompts(ran):
    return [asked for asked in ran.asked if "north vault" in asked.prompt]


@pytest.mark.parametrize("characters_a_token", [2, 4, 6])
def test_the_fact_lies_where_it_should_in_enough_tokens_by_the_runtimes_count(
    bench, characters_a_token
):
    def script(asked):
        tokens = 30 + len(asked.prompt) // characters_a_token
        return Says(hidden_number(asked), prompt_tokens=tokens)

    ran = bench(script, *ONE, "--repetitions", 1, dialect="ollama")
    asked = long_prompts(ran)
    start, middle, end = (
        each.prompt.index(hidden_number(each)) / len(each.prompt) for each in asked
    )
    assert (start < 0.1, 0.45 < middle < 0.55, end > 0.9) == (True, True, True)
    for sample, each in zip(ran.samples("vault-code"), asked, strict=True):
        assert 10_000 <= sample["prompt_tokens"] < 10_600
        assert each.context_size > sample["prompt_tokens"] + each.max_tokens
        assert len(re.findall(r"\d+", each.prompt)) == 1
    assert ran.report["dimensions"]["long_context"]["score"] == 1


def test_the_fact_is_fresh_for_each_seed_and_place_but_repeats_with_the_seed(bench):
    def numbers(seed):
        ran = bench("?", *ONE, "--seed", seed, "--repetitions", 1)
        return [hidden_number(asked) for asked in long_prompts(ran)]

    assert numbers(1) == numbers(1)
    assert len({*numbers(1), *numbers(2)}) == 6


def test_a_model_that_loses_the_middle_scores_two_thirds(bench):
    def script(asked):
        quarter = len(asked.prompt) // 4
        return asked.prompt[:quarter] + asked.prompt[-quarter:]

    dimension = bench(script, *ONE).report["dimensions"]["long_context"]
    assert dimension["score"] == pytest.approx(2 / 3)
    assert {p["name"]: p["passed"] for p in dimension["parts"]} == {
        "start": 3,
        "middle": 0,
        "end": 3,
    }


def reading_at_most(tokens):
    return lambda asked: Says(
        hidden_number(asked), prompt_tokens=min(tokens, len(asked.prompt.split()))
    )


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (reading_at_most(4_096), "prompt-cut"),
        (reading_at_most(9_999), "prompt-cut"),
        (reading_at_most(400), "prompt-cut"),
        (lambda asked: OVERFLOW if len(asked.prompt) > 20_000 else "?", "prompt-overflow"),
        (OVERFLOW, "prompt-overflow"),
        (Says("?", prompt_tokens=50_000), "prompt-uncounted"),
        (Raw(200, {"choices": [{"message": {"content": "?"}}]}), "prompt-uncounted"),
    ],
)
def test_a_prompt_that_the_model_may_not_have_seen_is_unscored_until_it_has(bench, script, reason):
    ran = bench(script, *ONE)
    dimension = ran.report["dimensions"]["long_context"]
    assert (dimension["score"], dimension["scored"], dimension["unscored"]) == (None, 0, 1)
    assert {sample["unscored"] for sample in ran.samples("vault-code")} == {reason}
    assert (ran.status, ran.report["verdict"]) == (3, "PARTLY_SCORED")

    again = bench(hidden_number, *ONE, "--resume")
    assert again.report["dimensions"]["long_context"]["score"] == 1
    assert all(10_000 <= s["prompt_tokens"] < 10_600 for s in again.samples("vault-code"))


def test_the_quick_profile_says_that_it_used_less(bench):
    report = bench(hidden_number, "--only", "long_context", "--profile", "quick").report
    assert report["dimensions"]["long_context"]["scored"] == 1
    assert any("about 1,000 tokens" in note for note in report["notes"])
