"""How many results promptfoo was to give, since it does not mark a run that was cancelled."""

from collections.abc import Iterator
from math import prod
from typing import Any

from floor_suites.importers.promptfoo_output import Config, Options, Output, Test
from floor_suites.importers.results import as_text


def results_not_run(output: Output) -> int:
    """At least this many. A test that is kept to some providers or prompts is not counted."""
    config, options = output.config or Config(), output.runtime_options or Options()
    rows = [(row.test_idx, row.test_case or Test()) for row in output.results.results]
    # A list of texts makes a test for each, unless that is turned off.
    whole = {k for _, test in rows for k, v in (test.vars or {}).items() if isinstance(v, list)}
    place = planned = 0
    first_places: dict[str, int] = {}
    for test in _tests(config):
        first_places.setdefault(as_text(test.get("description") or test["vars"]), place)
        repeat = test["options"].get("repeat", options.repeat)
        lists = (v for k, v in test["vars"].items() if k not in whole and isinstance(v, list))
        count = prod(len(values) for values in lists if values and isinstance(values[0], str))
        count *= repeat if isinstance(repeat, int) and repeat > 0 else 1
        place += count
        planned += count * (test.get("providers") is None and test.get("prompts") is None)
    # The config is not narrowed by a filter, but tests then come before their places.
    if options.filter_range or any(
        index is not None and index < first_places.get(as_text(test.description or test.vars), 0)
        for index, test in rows
    ):
        planned = 0
    ran = [index for index, test in rows if test.providers is None and test.prompts is None]
    columns = output.results.prompts or {row.prompt_idx for row in output.results.results}
    return max(planned, len(set(ran) - {None})) * len(columns) - len(ran)


def _tests(config: Config) -> Iterator[dict[str, Any]]:
    """In the order in which they run, each with what it inherits."""
    for test in _mappings(config.tests):
        yield _inherited(config.default_test, test)
    for scenario in _mappings(config.scenarios):
        for shared in _mappings(scenario.get("config")):
            for test in _mappings(scenario.get("tests") or [{}]):
                yield _inherited(config.default_test, shared, test)


def _inherited(*layers: object) -> dict[str, Any]:
    def overlaid(parts: object) -> dict[str, Any]:
        return {key: value for part in _mappings(parts) for key, value in part.items()}

    tests = _mappings(list(layers))
    nested = {key: overlaid([test.get(key) for test in tests]) for key in ("vars", "options")}
    return overlaid(tests) | nested


def _mappings(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
