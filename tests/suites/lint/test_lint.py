"""Each rule finds its fault, and is silent on the nearest thing that is fine."""

import json
from collections import Counter
from pathlib import Path

import pytest

from tests.support.reference_servers import NAMES, TOOLS, needs_tools, write_config


def patterns(*texts):
    return [{"type": "string", "pattern": text} for text in texts]


# What llama.cpp makes no grammar of, and the nearest that it does. `make test-model` asks b9222.
BREAKING = [
    *patterns("^[a$", "^a{2001}$"),
    {"type": "string", "minLength": 2_001},
    {"type": "string", "maxLength": 4_000.0},
    {"type": "array", "items": {"type": "string"}, "maxItems": 2_000},
    {"type": "array", "items": True},
    {"type": "file"},
    {"$ref": "#"},
    {"$ref": "#/$defs/lost"},
    False,
]
BREAKING_OLDER = [
    *patterns("[a-z]+", r"^\d+$", r"^[a\.b]$", r"^\p{L}+$", "^a{1,5000}$", r"^\d{2001}$"),
    {"type": "string", "maxLength": 2_000},
    {"type": "array", "items": {"type": "string"}, "maxItems": 5_000},
]
HARMLESS = [
    *patterns("^[0-9]+$", r"^a\.b$", "^(?:a|b)$", r"^[a\]]$"),
    {"type": "string", "maxLength": 1_999},
    {"type": "integer", "pattern": "a", "maxLength": 4_000.0},
    {"type": "array"},
    {"type": "object", "additionalProperties": False},
    {},
]


def tool(name="find_part", description="Look up stock by code.", **arguments):
    schema = {"type": "object", "properties": arguments}
    return {"name": name, "description": description, "inputSchema": schema}


@pytest.fixture
def lint(command):
    def run(*tools, flags=(), config=None):
        if tools:
            Path("tools.json").write_text(json.dumps({"tools": tools}))
            flags = ("--tools", "tools.json", *flags)
        ended = command("lint", "--json", *flags, config=config)
        findings = ended.json["findings"]
        assert ended.status == any(each["severity"] == "error" for each in findings)
        return [(each["rule"], each["tool"], each["path"]) for each in findings]

    return run


@pytest.mark.parametrize("schema", BREAKING + BREAKING_OLDER + HARMLESS, ids=json.dumps)
def test_only_what_breaks_a_current_llama_cpp_is_an_error(command, schema):
    Path("tools.json").write_text(json.dumps([tool(code=schema)]))
    ended = command("lint", "--tools", "tools.json", "--runtime", "llama.cpp", "--json")
    rules = [each["rule"] for each in ended.json["findings"]]
    assert rules == ["breaks-runtime"] * (schema not in HARMLESS)
    assert ended.status == (schema in BREAKING)


def test_a_definition_counts_only_where_a_reference_leads_to_it(lint):
    loop = {"properties": {"next": {"$ref": "#/$defs/loop"}, "any": True}}
    listed = tool(code={"$ref": "#/$defs/loop"})
    listed["inputSchema"]["$defs"] = {"loop": loop, "unused": True}
    found = lint(listed, flags=["--runtime", "llama.cpp"])
    assert found == [("breaks-runtime", "find_part", "$defs.loop.any")]


@pytest.mark.parametrize("end", ["", "\r\n\r\n"])
def test_a_saved_event_stream_is_read(lint, end):
    reply = json.dumps({"id": 1, "result": {"tools": [tool(description="")]}}, indent=1)
    before = 'id: 0\ndata:\n\n: ping\n\ndata: {"method": "notifications/message"}\n\n'
    data = "\n".join(f"data: {line}" for line in reply.splitlines())
    Path("saved.json").write_text(f"{before}event: message\n{data}{end}")
    assert lint(flags=["--tools", "saved.json"]) == [("no-description", "find_part", None)]


@pytest.mark.parametrize("data", ['{"result": {"to', '{"error": {"code": -32601}}'])
def test_an_event_stream_with_no_list_is_refused(command, data):
    Path("saved.json").write_text(f"data: {data}\n\n")
    ended = command("lint", "--tools", "saved.json")
    assert (ended.status, "event stream" in ended.err) == (2, True)


@pytest.mark.parametrize(
    ("schema", "path"),
    [
        ({"type": "integer", "maximum": 100}, "n"),
        ({"type": "integer", "maximum": 100, "description": "Up to 1000."}, "n"),
        ({"type": "integer", "maximum": 1000, "description": "Up to 1,000."}, None),
        ({"type": "integer", "minimum": 1, "maximum": 2**53 - 1}, None),
        ({"type": "string", "default": "main"}, "n"),
        ({"type": "string", "default": "main", "description": "Defaults to the trunk."}, None),
        ({"type": "string", "format": "date"}, "n"),
        ({"type": "string", "pattern": "[0-9]+", "description": "Such as 42."}, None),
        ({"oneOf": [{"type": "string"}, {"type": "integer"}]}, "n"),
        ({"anyOf": [{"type": "integer", "maximum": 5}]}, "n"),
        ({"type": "object", "properties": {"m": {"const": "x"}}}, "n.m"),
        ({"type": "array", "items": {"type": "integer", "maximum": 5}}, None),
    ],
    ids=json.dumps,
)
def test_what_ollama_strips_is_found_unless_the_description_says_it(lint, schema, path):
    found = lint(tool(n=schema), flags=["--runtime", "ollama"])
    assert found == [("dropped-keyword", "find_part", path)] * bool(path)


@pytest.mark.parametrize(
    ("other", "rule"),
    [
        (tool("get weather", "Tell tomorrow's forecast."), "bad-name"),
        (tool("w" * 65, "Tell tomorrow's forecast."), "bad-name"),
        (tool("find.part", "Tell tomorrow's forecast."), "bad-name"),
        (tool("get.weather-2", "Tell tomorrow's forecast."), None),
        (tool("old", "Reads it. DEPRECATED: use find_part."), "decoy"),
        (tool("old", "[Deprecated] Reads it."), "decoy"),
        (tool("old", "This tool is deprecated and will go."), "decoy"),
        (tool("audit", "List deprecated packages."), None),
        (tool("audit", "Scan. Deprecated packages come first. The flag x is deprecated."), None),
        (tool("getWeather", "Gets the weather."), "no-description"),
        (tool("getWeather", None), "no-description"),
        (tool("find_parts", "Looks up the stock by codes."), "look-alike"),
    ],
)
def test_a_name_or_description_that_misleads_is_found(lint, other, rule):
    assert [each[0] for each in lint(tool(), other)] == [rule] * bool(rule)


def test_tools_that_each_say_what_is_their_own_are_not_alike_for_their_boilerplate(lint):
    text = "Get all details of one {} scanning alert in a GitHub repository, given its number."
    assert not lint(*(tool(f"get_{kind}_alert", text.format(kind)) for kind in ("code", "secret")))
    twins = lint(*(tool(f"{verb}_alert", text.format("code")) for verb in ("fetch", "open")))
    assert twins == [("look-alike", "fetch_alert", None)]


def plugin(*cases, **more):
    schema = {"properties": {"code": {"type": "string"}, "unit": {"enum": ["kg"]}}}
    first = {"tool": "find", "description": 'Look up stock, as in "is there any oak left".'}
    cases = [{"case_id": f"c{n}", "prompt": f"Any AB{n}?"} | c for n, c in enumerate(cases)]
    other = {"tool": "sell", "description": "Write an invoice.", "cases": []}
    return {"tools": [first | {"parameters": schema, "cases": cases}, other]} | more


@pytest.mark.parametrize(
    ("case", "rule"),
    [
        ({"expected_tool_args": {"code": "ab0", "unit": "kg"}}, None),
        ({"expected_tool_args": {"code": "XY9"}}, "unanswerable"),
        ({"expected_tool_args": {"code": {"$oneOf": ["XY9", "AB0"]}}}, None),
        ({"expected_tool_args": {"code": {"$optional": "XY9"}}}, None),
        ({"expected_tool_args": {"code": {"$regex": "XY9"}}}, None),
        ({"expected_tool_args": {"code": "Asia/Tokyo"}}, None),
        (
            {"expected_tool_args": {"code": "XY9"}, "expected_multiturn": ["sell", "find"]}
            | {"tool_results": {"sell": {"code": "XY9"}}},
            None,
        ),
        ({"prompt": "Is there any oak left?"}, "leaked-case"),
    ],
)
def test_a_case_that_is_unfair_or_too_easy_is_found(lint, case, rule):
    found = lint(config=plugin(case, lint={"ignore": ["thin"]}))
    assert found == [(rule, "find", "granite-test.config.json: tools[0].cases[0]")] * bool(rule)


def test_a_tool_is_thin_until_it_has_ten_cases_that_prove(lint):
    nine = [{}] * 9
    thin = [("thin", "find", None), ("thin", "sell", None)]
    assert lint(config=plugin(*nine, {"source": "starter"}, {"expect": "no-call"})) == thin
    assert lint(config=plugin(*nine, {})) == thin[1:]
    for ignored in ("thin:sell", {"rule": "thin", "tool": "sell"}):
        assert lint(config=plugin(lint={"ignore": [ignored]})) == thin[:1]


def test_a_context_over_the_cap_is_crowded(lint):
    tools = [{"tool": f"t{n}", "description": f"Does w{n}.", "cases": []} for n in range(11)]
    config = {"tools": tools, "lint": {"ignore": ["thin"]}}
    assert lint(config=config) == [("crowded", None, None)]
    assert lint(config=config | {"toolCountPolicy": {"maxToolsPerRun": 11}}) == []
    assert lint(config=config | {"toolCountPolicy": {}}) == []


def test_a_rule_that_does_not_exist_cannot_be_ignored(command):
    ended = command("lint", config=plugin(lint={"ignore": ["thinn"]}))
    assert ended.status == 2
    assert "lint.ignore[0]" in ended.err


@needs_tools
def test_real_servers_get_few_findings(lint, tmp_path):
    found = Counter(f[0] for path in TOOLS.glob("*.json") for f in lint(flags=["--tools", path]))
    assert found == {
        "crowded": 4, "decoy": 1, "dropped-keyword": 14, "look-alike": 7, "no-description": 7,
        "no-format": 12,
    }  # fmt: skip
    of_cases = {f[0] for name in NAMES for f in lint(flags=[write_config(name, tmp_path)])}
    assert not of_cases & {"unanswerable", "leaked-case"}
