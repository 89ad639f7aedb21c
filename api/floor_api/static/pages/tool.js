// One tool: why it fails now, its trend, who it works for, and its cases.

import { link, pick } from "../core/address.js";
import { ApiError } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, duration, percent } from "../core/format.js";
import { served } from "../core/listing.js";
import { caseTable } from "../parts/cases.js";
import { countBars, trendChart } from "../parts/charts.js";
import { number, personaColumn, rateColumn, rulesOf } from "../parts/columns.js";
import { diagnosisCard } from "../parts/diagnosis.js";
import { filters } from "../parts/filters.js";
import { card, figures, heading, nothing } from "../parts/layout.js";
import {
  byCase,
  causesOf,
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
    (await view.get("models", { ...scope, mode })).models.flatMap((stats) =>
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

/** The model that was asked for, or else one that has results here: the floor's, if it does. */
async function standingOf(view, named) {
  const read = async (model) => {
    const milestone = await view.get("milestone/tools", { ...named, model });
    return { model: milestone.model, standing: milestone.tools[0] };
  };
  if (view.params.model) return read(view.params.model);
  const among = { ...named, ...pick(view.params, "mode", "persona") };
  const [usual, { models }] = await Promise.all([
    read(),
    view.get("models", { ...among, sort: "-total" }),
  ]);
  const isRight = models.some((row) => row.model === usual.model);
  return isRight || !models.length ? usual : read(models[0].model);
}

async function history(view, scope) {
  const [{ models }, { points }, grid, rules] = await Promise.all([
    view.get("models", scope),
    view.get("trend", { ...scope, sort: "-day", limit: 366 }),
    personaGrid(view, scope),
    ruleTable(view, scope),
  ]);
  const [stats] = models;
  const period = scope.since || scope.until ? " in this period" : "";
  if (!stats)
    return card("No results", null, nothing(`This model has no result for this tool${period}.`));
  const causes = causesOf(stats);
  return [
    headline(stats),
    h(
      "div.columns.lopsided",
      null,
      card("Trend", "Pass rate by day, in its 95% interval.", trendChart(points.reverse())),
      card(
        "Past failures",
        "On any branch and in real use, with those that have since been fixed.",
        causes.length ? countBars(causes) : nothing(`No result${period} is a failure.`),
        causes.length > 0 && link("events", { ...scope, outcome: "fail" }, "Every failure"),
      ),
    ),
    grid,
    rules,
  ];
}

export async function render(view) {
  const { tool, repo, target_host, since, until } = view.params;
  if (!tool || !(repo || target_host))
    throw new ApiError(400, "A tool's page needs a tool, and its repo or host.");
  const named = toolFilter(view.params);
  const { model, standing } = await standingOf(view, named);
  const scope = { ...named, model };
  const [{ diagnoses }, cases, past, hosted, controls] = await Promise.all([
    view.get("diagnoses", scope),
    served(view, "cases", scope, { id: "cases", sort: "state" }),
    history(view, { ...scope, since, until }),
    target_host ? { host_tools: [] } : view.get("host-tools", { repo, tool }),
    filters(view, ["model", "since", "until"], { model: "The default" }),
  ]);
  return [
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
        hosted.host_tools.map((row) => [
          ". The host ",
          link("tool", toolParams({ ...row, model }), row.target_host),
          " has another tool of this name",
        ]),
      ],
    ),
    controls,
    diagnoses.map(diagnosisCard),
    past,
    caseTable(cases),
  ];
}
