// One tool: why it fails now, its trend, who it works for, and its cases.

import { href, link, pick } from "../core/address.js";
import { ApiError } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, duration, percent, utc } from "../core/format.js";
import { countBars, trendChart } from "../parts/charts.js";
import { number, personaColumn, rateColumn, rulesOf } from "../parts/columns.js";
import { diagnosisCard } from "../parts/diagnosis.js";
import { filters } from "../parts/filters.js";
import { card, figures, heading, nothing } from "../parts/layout.js";
import {
  byCase,
  causesOf,
  icon,
  outcomeChip,
  proofOf,
  stateChip,
  tag,
  toolFilter,
  toolParams,
} from "../parts/marks.js";
import { table } from "../parts/table.js";

const PERSONAS = ["user", "admin", "any"];
const MODES = ["ci", "wild"];

/** The tool's rollup for one slice, or undefined. A host's tool is summed over its repos. */
async function slice(view, scope) {
  if (scope.target_host) return (await view.get("host-tools", scope)).host_tools[0];
  return (await view.get("tools", scope)).tools_summary[0];
}

async function ruleTable(view, scope) {
  const rowsOf = async (mode) =>
    (await view.all("models", { ...scope, mode })).flatMap((stats) =>
      rulesOf(stats).map(([rule, fired]) => ({ rule, mode, fired, total: stats.total })),
    );
  const rows = (await Promise.all(MODES.map(rowsOf))).flat();
  return (
    rows.length > 0 &&
    table({
      id: "rules",
      title: "Repair rules",
      note: "A rule that fires often points to a description that should say more.",
      rows,
      columns: [
        { key: "rule", label: "Rule", kind: "name" },
        { key: "mode", label: "Mode" },
        number("fired", "Fired in"),
        number("total", "Of results"),
      ],
    })
  );
}

async function personaGrid(view, scope) {
  const cellsOf = (name) =>
    Promise.all(MODES.map((mode) => slice(view, { ...scope, persona: name, mode })));
  const grid = await Promise.all(PERSONAS.map(cellsOf));
  const rows = PERSONAS.map((name, index) => ({
    persona: name,
    ci: grid[index][0],
    wild: grid[index][1],
  })).filter((row) => row.persona !== "any" || row.ci || row.wild);
  return table({
    id: "personas",
    title: "By persona and mode",
    note:
      "Scripted tests on any branch, beside calls seen in real use. A pass from a trace means " +
      "that the call was well formed, not that the user got what they wanted.",
    rows,
    columns: [personaColumn, rateColumn("ci", "ci"), rateColumn("wild", "wild")],
  });
}

function headline(stats) {
  const { p50, p95, max } = stats.latency_ms ?? {};
  const slowest =
    typeof p95 === "number"
      ? `95% within ${duration(p95)}; at most ${duration(max)}`
      : "not measured";
  return figures([
    [
      "Pass rate, all results",
      percent(stats.pass_rate),
      `${count(stats.passed)} of ${count(stats.total)}; interval ${byCase(stats)}`,
    ],
    ["Raw", percent(stats.pass_rate_raw), "as the model wrote it"],
    ["Repaired", percent(stats.pass_rate_post_repair), "after repair rules"],
    ["Median latency", duration(p50), slowest],
  ]);
}

function caseTable(cases) {
  const latest = (row) => row.results.at(-1);
  const mark = ({ position, outcome, timestamp }) => {
    const tone = outcome === "pass" ? "good" : "bad";
    const words = `${outcome}, ${utc(timestamp)}`;
    return h(
      `a.${tone}`,
      { href: href("event", { position }), title: words, "aria-label": words },
      icon(tone),
    );
  };
  const outcome = (row) => (row.gone ? "gone" : latest(row).outcome);
  return table({
    id: "cases",
    title: "Cases",
    note: "Each case's last CI results on the main line, oldest first. Open one to see what the model answered.",
    empty: "No CI case has run.",
    rows: cases,
    sort: "latest",
    pageSize: 10,
    columns: [
      {
        key: "case_id",
        label: "Case",
        kind: "name",
        cell: (row) => link("event", pick(latest(row), "position"), row.case_id),
      },
      personaColumn,
      {
        key: "latest",
        label: "Latest",
        minor: true,
        value: outcome,
        cell: (row) => outcomeChip(outcome(row)),
      },
      {
        key: "results",
        label: "Last results",
        value: (row) => row.results.map((result) => result.outcome).join(" "),
        cell: (row) => h("span.strip", null, row.results.map(mark)),
      },
    ],
  });
}

export async function render(view) {
  const { tool, repo, target_host, since, until } = view.params;
  if (!tool || !(repo || target_host))
    throw new ApiError(400, "A tool's page needs a tool, and its repo or host.");
  const named = toolFilter(view.params);
  const [milestone, models, hosted, controls] = await Promise.all([
    view.get("milestone", { repo: named.repo, tool, model: view.params.model }),
    view.all("models", { ...named, since, until }),
    target_host ? [] : view.all("host-tools", { repo, tool }, "host_tools"),
    filters(view, ["model", "since", "until"], { model: "The floor model" }),
  ]);
  // A tool that the floor model never called still shows what another model did with it.
  const stats =
    models.find((row) => row.model === milestone.model) ??
    (view.params.model ? undefined : models[0]);
  const model = stats?.model ?? milestone.model;
  const standing =
    model === milestone.model &&
    milestone.tools.find((row) => row.target_host === (target_host ?? null));
  const top = [
    heading(
      [
        h("bdi", null, tool),
        standing && [" ", stateChip(standing.state), " ", tag(proofOf(standing))],
      ],
      [
        target_host
          ? `A tool of the host ${target_host}`
          : ["In ", link("tools", { repo, model }, repo)],
        model && [", called by ", h("code", null, model)],
        hosted.map((row) => [
          ". The host ",
          link("tool", toolParams({ ...row, model }), row.target_host),
          " has another tool of this name",
        ]),
      ],
    ),
    controls,
  ];
  if (!stats)
    return [
      top,
      card("No results", null, nothing("This model has no result for this tool in this period.")),
    ];

  const scope = { ...named, model, since, until };
  const [diagnoses, trend, grid, rules, cases] = await Promise.all([
    view.all("diagnoses", { ...named, model }),
    view.all("trend", scope, "points"),
    personaGrid(view, scope),
    ruleTable(view, scope),
    view.all("cases", { ...named, model }),
  ]);
  const causes = causesOf(stats);
  return [
    top,
    diagnoses.map((each) => diagnosisCard(each, standing?.state === "stale")),
    headline(stats),
    h(
      "div.columns.lopsided",
      null,
      card("Trend", "Pass rate by day, in its 95% interval.", trendChart(trend)),
      card(
        "Past failures",
        "On any branch and in real use, with those that have since been fixed.",
        causes.length ? countBars(causes) : nothing("It has not failed."),
        causes.length > 0 && link("events", { ...named, model, outcome: "fail" }, "Every failure"),
      ),
    ),
    grid,
    rules,
    caseTable(cases),
  ];
}
