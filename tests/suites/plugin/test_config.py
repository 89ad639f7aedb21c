"""A config is read as it was saved, and its errors come before any model is called."""

import json
import re

import pytest

from floor_cli.main import main
from floor_suites.plugin.config import load_config
from floor_suites.plugin.plan import make_plan
from floor_suites.plugin.toolbox import assemble
from tests.suites.plugin.configs import EXAMPLE, cable, entry, obeys
from tests.support.npm import npm_project  # noqa: F401
from tests.support.scripted_model import call

YAML = """\
tools:
  - tool: visits.book
    cases:
      - case_id: 1.10
        prompt: Größe
        expected_tool_args: {day: 2027-03-02, country: NO}
"""
TYPESCRIPT = """\
import { defineGraniteTestSuite, defineGraniteToolTest } from '@nexus-mindgarden/granite-test'
import type { Persona } from '@nexus-mindgarden/granite-test/types'
import { z } from 'ZOD'
import { Size } from './sizes.js'

const persona: Persona = 'user'
console.log('a config may print')
setInterval(() => {}, 1000)

export default defineGraniteTestSuite({
  tenantContext: { tenant_id: 'dev', user_id: undefined },
  toolCountPolicy: { maxToolsPerRun: Infinity, chunkLatencyBudgetMs: 60_000 },
  mcpFetchInit: { headers: new Headers({ Cookie: 'a=b' }), credentials: 'include' },
  tools: [
    defineGraniteToolTest({
      tool: 'image.generate',
      persona,
      target_kind: 'host-tool',
      target_host: 'theseus',
      parameters: z.object({
        prompt: z.string().regex(/^pixel/i).describe('What to draw'),
        width: z.number().int().max(512),
        style: z.enum(['flat', 'shaded']).default('flat'),
        corner: z.tuple([z.number(), z.number()]).optional(),
        extra: z.object({ seed: z.number() }).strict().nullable().optional(),
      }),
      cases: [
        { case_id: 'tile', prompt: 'Größe',
          expected_tool_args: { prompt: /forest/i, width: Size.Small } },
      ] as const,
    }),
  ],
})
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_reads_alike_however_it_was_saved(run_test, tmp_path, encoding):
    (tmp_path / "granite-test.config.yaml").write_text(YAML, encoding, newline="\r\n")
    ran = run_test(".", call("visits_book", day="2027-03-02", country="NO"))
    assert (ran.status, ran.event["case_id"], ran.asked[0].prompt) == (0, "1.10", "Größe")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            cable(expected_args={}),
            'cases[0]: unknown key "expected_args"; did you mean "expected_t',
        ),
        ({"tools": cable(), "mcpEndpont": "x"}, 'did you mean "mcpEndpoint"?'),
        ([entry("a", persona="root")], "[0].persona: must be 'user', 'admin' or 'any'"),
        ([], "there is no case"),
        ([entry("a", cases=[])], "there is no case"),
        ([entry("a"), entry("a")], 'tools[1].cases[0]: a has the case_id "c" twice'),
        ([entry("a", target_kind="host-tool")], "needs target_host"),
        ([entry("a", target_host="v8")], "add target_kind: host-tool"),
        ([entry("a" * 257)], "at most 256"),
        (cable(max_latency_ms=0), "max_latency_ms: must be greater than 0"),
        (cable(max_latency_ms=True), "must be a number"),
        (cable(expected_tool_args={"a": {"$regex": "("}}), "no regular expression"),
        (cable(expected_tool_args={"a": float("nan")}), "only what JSON can"),
        (cable({"type": "objekt"}), "not a valid JSON Schema, at type"),
        (cable({"$schema": 7}), "not a valid JSON Schema, at $schema"),
        (cable({"type": "string"}), "its type must be object"),
        (cable({"properties": {"a": {"$ref": "other.json"}}}), "leads nowhere"),
        (cable({"amps": {"type": "integer"}}), 'put the argument "amps" under properties'),
        (cable({"properties": {"a": {"$ref": "#/properties/a"}}}), "leads only to itself"),
        (cable({"$ref": "#"}), "leads only to itself"),
        (cable({"patternProperties": {"(": {}}}), "patternProperties: /(/ cannot be read"),
        (cable(expected_multiturn=["load.current"]), "never calls cable.size"),
        (cable(tool_results={"load.curent": 1}), "load.curent, which is not in expected_multi"),
        ({"tools": cable(), "mcpEndpoint": "x", "mcpCommand": ["y"]}, "keep one"),
        ({"tools": cable(), "mcpEndpoint": "localhost"}, "must be a URL"),
        ({"tools": cable(), "mcpEndpoint": "${NO_SUCH}"}, "the variable NO_SUCH is not set"),
        ({"tools": cable(), "mcpCommand": ["no-such server.js"]}, "cannot be started"),
    ],
)
def test_an_error_names_the_file_and_the_fix_before_any_call(run_test, config, message):
    ran = run_test(config, obeys)
    assert (ran.status, ran.model.asked, ran.out) == (2, [], "")
    assert ran.err.startswith("granite-test.config.json")
    assert message in ran.err


def test_a_missing_or_ambiguous_config_is_explained(run_test, tmp_path):
    assert "granite-floor init" in run_test(".").err
    (tmp_path / "granite-test.config.ts").touch()
    (tmp_path / "granite-test.config.yaml").touch()
    assert "several configs" in run_test(".").err


def test_the_model_is_the_flags_or_the_files(tmp_path, capsys):
    (tmp_path / "c.json").write_text(json.dumps(cable()))
    assert main(["test", str(tmp_path / "c.json")]) == 2
    assert "--model" in capsys.readouterr().err


@pytest.mark.parametrize("zod", ["zod", "zod4"])
def test_a_typescript_config_for_the_npm_package_runs_unchanged(run_test, npm_project, zod):  # noqa: F811
    (npm_project / "sizes.ts").write_text("export enum Size { Small = 256 }")
    (npm_project / "granite-test.config.ts").write_text(TYPESCRIPT.replace("ZOD", zod))
    right = {"prompt": "Pixel FOREST", "width": 256}
    changes = [
        {"corner": [1, 2], "extra": None, "unknown": "dropped by Zod"},
        {"prompt": "Pixel desert"},
        {"width": 1024},
        {"extra": {"seed": 1, "unknown": "refused by Zod"}},
        {"corner": [1, "2"]},
        {"prompt": "A forest"},
    ]
    script = [call("image_generate", **right | change) for change in changes]
    ran = run_test(".", script, "--repeat", len(script), "--temperature", "1")
    categories = [event["fail_category"] for event in ran.events]
    assert categories == [None, "hallucination", *["schema-issue"] * 4]
    assert ran.events[0]["tenantContext"] == {"tenant_id": "dev"}
    assert (ran.events[0]["target_kind"], ran.events[0]["target_host"]) == ("host-tool", "theseus")
    offered = ran.asked[0].tools["image_generate"]["parameters"]
    assert offered["required"] == ["prompt", "width"]
    assert offered["properties"]["prompt"]["description"] == "What to draw"
    assert '"flat"|"shaded"' in ran.asked[0].system


@pytest.mark.parametrize(
    ("name", "export", "encoding"),
    [
        ("c.mjs", "export default await ", "utf-8"),
        ("c.js", "module.exports = ", "utf-8-sig"),
        ("c.js", "export default ", "utf-16"),
        ("c #1.ts", "export default ", "utf-16"),
    ],
)
def test_each_kind_of_script_loads(run_test, tmp_path, name, export, encoding):
    text = export + json.dumps([entry("größe")], ensure_ascii=False)
    (tmp_path / name).write_text(text, encoding)
    assert "größe" in run_test(name, "", "--dry-run").out


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\n\nexport default [,, oops(", "c.ts:3: "),
        ("\nthrow new Error('no key')", "c.ts:2: no key"),
        ("import 'not-installed'", "'not-installed'; run npm install"),
        ("export const config = []", "no default export"),
        ("export default {tools: [{tool: () => 1}]}", "tools[0].tool: must be plain data"),
        ("export default {tols: []}", 'did you mean "tools"?'),
        ("process.exit(4)", "ended with status 4"),
    ],
)
def test_a_broken_script_is_explained(run_test, tmp_path, source, message):
    (tmp_path / "c.ts").write_text(source)
    ran = run_test("c.ts")
    assert ran.status == 2
    assert message in ran.err


@pytest.mark.parametrize("zod", ["zod", "zod4"])
def test_a_time_that_zod_takes_without_an_offset_is_no_schema_issue(run_test, npm_project, zod):  # noqa: F811
    times = {"local": "2027-01-31T09:00:00", "clock": "09:00:00", "utc": "2027-01-31T09:00:00Z"}
    (npm_project / "c.mjs").write_text(
        f"import {{ z }} from '{zod}'; const text = z.string();"
        "const parameters = z.object({local: text.datetime({local: true}), clock: text.time(),"
        "utc: text.datetime()}).passthrough();"
        f"const cases = [{{case_id: 'c', prompt: 'p', expected_tool_args: {times | {'more': 1}}}}];"
        "export default [{tool: 'a', parameters, cases}]"
    )
    assert run_test("c.mjs", call("a", **times, more=1)).status == 0
    wrong = [{"utc": times["local"]}, {"local": "at nine"}, {"clock": "25:00:00"}]
    ran = run_test("c.mjs", [call("a", **times | each, more=1) for each in wrong], "--repeat=3")
    assert [event["fail_category"] for event in ran.events] == ["schema-issue"] * 3


@pytest.mark.parametrize(
    ("name", "case", "chunk", "limit"),
    [
        ("c.mjs", None, None, 60_000),
        ("c.mjs", None, 90_000, 90_000),
        ("c.mjs", 70_000, 90_000, 70_000),
        ("c.json", None, None, None),
    ],
)
def test_only_a_script_has_the_npm_packages_defaults(tmp_path, name, case, chunk, limit):
    data = cable(max_latency_ms=case)
    if chunk:
        data = {"tools": data, "toolCountPolicy": {"chunkLatencyBudgetMs": chunk}}
    path = tmp_path / name
    path.write_text(("export default " if name == "c.mjs" else "") + json.dumps(data))
    config = load_config(path)
    [job] = make_plan(config, assemble(config, None)).jobs
    assert job.latency_limit_ms == limit
    assert ("cable_size {amps" in job.context.system) == (name == "c.mjs")


def test_the_example_plugin_has_a_case_for_each_of_its_tools(run_test):
    plan = json.loads(run_test(EXAMPLE, "", "--dry-run", "--json").out)
    assert (sum(chunk["chunk_size"] for chunk in plan["chunks"]), plan["planned"]) == (27, 68)


@pytest.mark.parametrize("page", ["plugin-ci.md", "tool-calls.md", "cases.md"])
def test_the_configs_in_the_docs_are_valid(page, tmp_path):
    text = (EXAMPLE.parents[1] / "docs" / page).read_text()
    block, *_ = re.findall(r"```yaml\n(.*?)```", text, re.S)
    (tmp_path / "c.yaml").write_text(block)
    assert load_config(tmp_path / "c.yaml").tools[0].cases[0].expected_tool_args
