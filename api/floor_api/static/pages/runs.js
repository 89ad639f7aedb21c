// Runs, latest to arrive first.

import { link, pick } from "../core/address.js";
import { endless } from "../core/listing.js";
import { time, unseen } from "../parts/columns.js";
import { filters, menu } from "../parts/filters.js";
import { VERDICTS } from "../parts/gate.js";
import { heading, sub, tabs } from "../parts/layout.js";
import { chip, rate } from "../parts/marks.js";
import { runMarks, runNotes } from "../parts/run_marks.js";
import { RUN_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "model", "mode", "since", "until"];

async function listingOf(view, scope) {
  const { verdict } = view.params;
  try {
    return await endless(view, "gate/runs", { ...scope, verdict }, { id: "runs" });
  } catch (error) {
    // The gate says nothing while the views are behind, and the runs can be listed all the same.
    if (error.status !== 503 || verdict) throw error;
    return endless(view, "runs", scope, { id: "runs" });
  }
}

export async function render(view) {
  const scope = pick(view.params, ...FILTERS);
  const verdicts = Object.entries(VERDICTS).map(([name, [, words]]) => [name, words]);
  const [listing, controls] = await Promise.all([
    listingOf(view, scope),
    filters(view, FILTERS, {}, menu("verdict", "Gate", verdicts)),
  ]);
  const named = (row) => [
    link("run", pick(row, "run_id", "repo"), row.run_id),
    " ",
    runMarks(row),
    sub(row.repo),
  ];
  return [
    heading("Runs", "One row for each run and repo, latest to arrive first."),
    tabs(RUN_TABS, "runs", pick(scope, "repo")),
    controls,
    table({
      listing,
      title: "Runs",
      note: "With the gate's verdict under no options. A page ends early once the gate has judged 200 runs, or 20,000 results.",
      empty: "No run matches these filters.",
      columns: [
        { key: "run_id", label: "Run", kind: "name", cell: named },
        ...unseen("repo", "commit", "passed", "total", "pass_rate_raw", "pass_rate_post_repair"),
        { key: "notes", value: runNotes },
        {
          key: "verdict",
          label: "Gate",
          cell: (row) => row.verdict && chip(...VERDICTS[row.verdict]),
        },
        { key: "pass_rate", label: "Pass rate", cell: rate },
        {
          key: "models",
          label: "Model",
          kind: "name",
          minor: true,
          value: (row) => row.models.join(", "),
        },
        { key: "branch", label: "Branch", kind: "name", minor: true },
        time("ended_at", "Ended", { minor: true }),
      ],
    }),
  ];
}
