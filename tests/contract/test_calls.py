"""Patterns are ECMA-262's, and no schema raises anything but its own error."""

import json
import random
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.calls.patterns import is_readable, matches
from floor_contract.calls.schema import Schema

ATOMS = [
    *r"\w \W \d \D \s \S . a ü \. \/ \\ \n \u{1F600} \p{L} \P{Lu} (a|\d) (a)\1".split(),  # noqa: SIM905
    *r"[\w.-] [^\W_] [a\-z] [!-\/] [$^] [^] [\b] (?:\b) (?:$) (?:(?<=a)) (?:(?!\w))".split(),  # noqa: SIM905
]


def test_a_pattern_matches_what_it_matches_in_node():
    draw = random.Random(1)
    trials = [
        (
            "".join(draw.choice(ATOMS) + draw.choice(["", "+", "?"]) for _ in range(2)),
            "".join(draw.choices("aA1_ ü٣\n\r\xa0-./\\😀\ud83d", k=draw.randint(0, 3))),
            draw.choice(["", "i", "m", "s"]),
        )
        for _ in range(2_000)
    ]
    script = (
        "const trials = JSON.parse(require('fs').readFileSync(0));"
        "console.log(JSON.stringify(trials.map(([p, t, f]) => new RegExp(p, f + 'u').test(t))))"
    )
    node = subprocess.check_output(["node", "-e", script], input=json.dumps(trials).encode())
    # Node lets an empty match start between the halves of an emoji, which the standard does not.
    pairs = [pair for pair in zip(trials, json.loads(node), strict=True) if "😀" not in pair[0][1]]
    assert [(trial, matches(*trial)) for trial, _ in pairs] == pairs
    assert {wanted for _, wanted in pairs} == {True, False}


@pytest.mark.parametrize(
    ("pattern", "right", "wrong"),
    [
        (r"^.$", "😀", "\r"),
        (r"^[\w-.]+$", "a-b.c", "a b"),
        (r"^[\p{L}\_\ ]+$", "ü_ a", "p{L}"),
        (r"(?i)^tyre", "Tyre", "a tyre"),
        (r"\A(?P<x>.)(?P=x)\Z", "aa", "aa\n"),
        (r"^\\A$", "\\A", "A"),
    ],
)
def test_older_and_foreign_spellings_mean_what_their_authors_meant(pattern, right, wrong):
    assert (matches(pattern, right), matches(pattern, wrong)) == (True, False)


@pytest.mark.parametrize("pattern", ["(", r"\p{Nothing}", "(" * 50_000 + ")" * 50_000], ids=len)
def test_a_pattern_that_means_nothing_is_unreadable(pattern):
    assert not is_readable(pattern)


@pytest.mark.parametrize("closed", ["additionalProperties", "unevaluatedProperties"])
def test_patterns_for_keys_and_in_an_embedded_draft_are_ecma_262s_too(closed):
    word = {"$schema": "http://json-schema.org/draft-07/schema#", "pattern": r"^\w+$"}
    schema = Schema({"patternProperties": {r"^\p{Lu}\w$": word, "^x": {}}, closed: False})
    calls = [{"Üa": "a", "x": "ü"}, {"Üa": "ü"}, {"Üü": "a"}, {"Üa\n": "a"}, {"": "a"}]
    assert [not schema.violations(call) for call in calls] == [True, False, False, False, False]


DRAFTS = [f"http://json-schema.org/draft-0{number}/schema#" for number in (3, 4, 6, 7)]
KEYS = st.sampled_from(
    "a type properties items required allOf anyOf not if then enum pattern format multipleOf "  # noqa: SIM905
    "$ref $id id $anchor $defs $schema $dynamicRef dependencies patternProperties "
    "additionalProperties unevaluatedProperties".split()
)
WORDS = st.sampled_from(["a", "#", "#a", "#/a", "#/a/a", "object", "uri", "(", "\ud83d", *DRAFTS])
values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, values, max_size=3), values)
def test_a_schema_is_refused_at_once_or_gives_a_verdict_that_negation_turns(part, value):
    try:
        plain = Schema({"properties": {"a": part}})
        negated = Schema({"properties": {"a": {"not": part}}})
    except ValueError:
        return
    assert bool(plain.violations({"a": value})) != bool(negated.violations({"a": value}))
