// One run: its figures, what failed, and its tools.

import { link, pick } from "../core/address.js";
import { ApiError } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, percent, utc } from "../core/format.js";
import { commonestCause, latency, passRate, personaColumn, tool } from "../parts/columns.js";
import { callout, card, facts, figures, heading } from "../parts/layout.js";
import { resultTable } from "../parts/results.js";
import { runMarks } from "../parts/run_marks.js";
import { table } from "../parts/table.js";

/** The run that gave the gate most baselines, for the first model that has one. */
async function baseOf(view, { run_id, repo }) {
  try {
    const { parts } = await view.get("gate", { run: run_id, repo });
    const part = parts.find((each) => each.base);
    return part && { base: part.base, base_model: part.model, head_model: part.model };
  } catch (error) {
    if (error.status !== 503) throw error; // While the views are behind, the gate names none.
    return undefined;
  }
}

function whichRepo(run_id, runs) {
  const entries = runs.map(({ repo }) => h("li", null, link("run", { run_id, repo }, repo)));
  return [
    heading(["Run ", run_id]),
    card("Several repos have a run of this name", null, h("ul.entries", null, entries)),
  ];
}

export async function render(view) {
  const { run_id } = view.params;
  const runs = run_id ? await view.all("runs", pick(view.params, "run_id", "repo")) : [];
  if (!runs.length) throw new ApiError(404, `There is no run named “${run_id ?? ""}”.`);
  if (runs.length > 1) return whichRepo(run_id, runs);
  const [run] = runs;
  const { repo } = run;
  // A browser reads these two names as folders, however they are encoded.
  const hasPath = ![".", ".."].includes(run_id);
  const [whole, base, failures] = await Promise.all([
    hasPath && view.get(`runs/${encodeURIComponent(run_id)}`, { repo }),
    baseOf(view, run),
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
      link(
        "compare",
        { repo, ...base, head: run_id },
        base ? "Compare with the run before" : "Compare with another run",
      ),
    ),
    run.retracted &&
      callout("warn", "This run was retracted.", "It stays in the log, and counts in no rollup."),
    figures([
      ["Pass rate", percent(run.pass_rate)],
      ["Results", count(run.total), run.planned !== null && `of ${count(run.planned)} planned`],
      ["Passed", count(run.passed)],
      ["Failed", count(run.failed)],
    ]),
    failures,
    whole &&
      table({
        id: "run-tools",
        title: "Tools",
        rows: whole.tools_summary,
        sort: "pass_rate",
        columns: [...tool(), personaColumn, ...passRate, commonestCause, latency("p50", "Median")],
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
