// One run: its figures, the gate's verdict, what failed, and its tools.

import { link, pick } from "../core/address.js";
import { ApiError } from "../core/api.js";
import { h } from "../core/dom.js";
import { bothRates, count, percent, utc } from "../core/format.js";
import {
  commonestCause,
  latency,
  modelColumn,
  passRate,
  personaColumn,
  rulesColumn,
  tool,
} from "../parts/columns.js";
import { retractButton, retractionNote } from "../parts/decisions.js";
import { gateCards } from "../parts/gate.js";
import { card, facts, figures, heading } from "../parts/layout.js";
import { resultTable } from "../parts/results.js";
import { runMarks } from "../parts/run_marks.js";
import { table } from "../parts/table.js";

function whichRepo(run_id, runs) {
  const entries = runs.map(({ repo }) => h("li", null, link("run", { run_id, repo }, repo)));
  return [
    heading(["Run ", run_id]),
    card("Several repos have a run of this name", null, h("ul.entries", null, entries)),
  ];
}

export async function render(view) {
  const run_id = view.need("run_id");
  const { runs } = await view.get("runs", pick(view.params, "run_id", "repo"));
  if (!runs.length) throw new ApiError(404, `There is no run named “${run_id}”.`);
  if (runs.length > 1) return whichRepo(run_id, runs);
  const [run] = runs;
  const { repo } = run;
  // A browser reads these two names as folders, however they are encoded.
  const hasPath = ![".", ".."].includes(run_id);
  const [whole, gate, failures] = await Promise.all([
    hasPath && view.get(`runs/${encodeURIComponent(run_id)}`, { repo, apart: true }),
    run.modes.includes("ci") && gateCards(view, run),
    resultTable(
      view,
      { run_id, repo, outcome: "fail" },
      { title: "What failed", empty: "Nothing failed." },
    ),
  ]);
  return [
    heading(
      ["Run ", h("bdi", null, run_id), " ", runMarks(run)],
      ["In ", link("runs", { repo }, repo)],
      h(
        "p.actions",
        null,
        link("compare", { repo, head: run_id }, "Compare with another run"),
        hasPath && retractButton(run),
      ),
    ),
    run.retraction &&
      retractionNote("This run stays in the log, and counts in no rollup.", run.retraction),
    figures([
      [
        "Pass rate",
        percent(run.pass_rate),
        [bothRates(run), run.models.length > 1 && `over ${run.models.length} models`]
          .filter(Boolean)
          .join("; "),
      ],
      ["Results", count(run.total), run.due !== null && `of ${count(run.due)} planned`],
      ["Passed", count(run.passed)],
      ["Failed", count(run.failed)],
    ]),
    gate,
    failures,
    whole &&
      table({
        id: "run-tools",
        title: "Tools",
        rows: whole.tools_summary.map((row) => ({ ...row, model: row.models[0] })),
        sort: "pass_rate",
        columns: [
          ...tool(),
          personaColumn,
          run.models.length > 1 ? { ...modelColumn, minor: false } : { key: "model" },
          ...passRate,
          rulesColumn,
          commonestCause,
          latency("p50", "Median"),
        ],
      }),
    card(
      "Context",
      null,
      facts([
        ["Model", run.models.join(", ")],
        ["Branch", run.branch],
        ["Commit", run.commit],
        ["Started", utc(run.started_at)],
        ["Ended", utc(run.ended_at)],
        ["Results", link("events", { run_id, repo }, "Every event of this run")],
      ]),
    ),
  ];
}
