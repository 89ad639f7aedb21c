// Runs, latest to arrive first.

import { link, pick } from "../core/address.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { time, unseen } from "../parts/columns.js";
import { filters } from "../parts/filters.js";
import { heading, sub, tabs } from "../parts/layout.js";
import { rate } from "../parts/marks.js";
import { runMarks, runNotes } from "../parts/run_marks.js";
import { RUN_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "model", "mode", "since", "until"];
const BATCH = 1_000;

export async function render(view) {
  const { cursor } = view.params;
  const scope = pick(view.params, ...FILTERS);
  const [page, controls] = await Promise.all([
    view.get("runs", { ...scope, limit: BATCH, cursor }),
    filters(view, FILTERS),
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
      id: "runs",
      title: cursor ? "Earlier runs" : "Runs",
      empty: "No run matches these filters.",
      rows: page.runs,
      foot:
        page.next_cursor &&
        h(
          "span",
          null,
          `Search and CSV cover these ${count(BATCH)}. `,
          link("runs", { ...scope, cursor: page.next_cursor }, "Earlier runs"),
        ),
      columns: [
        { key: "run_id", label: "Run", kind: "name", cell: named },
        ...unseen("repo", "commit", "passed", "total", "pass_rate_raw", "pass_rate_post_repair"),
        { key: "notes", value: runNotes },
        { key: "pass_rate", label: "Pass rate", cell: rate },
        {
          key: "models",
          label: "Model",
          kind: "name",
          minor: true,
          value: (row) => row.models.join(", "),
        },
        { key: "branch", label: "Branch", kind: "name", minor: true },
        time("ended_at", "Ended"),
      ],
    }),
  ];
}
