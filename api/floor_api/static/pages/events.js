// The log's events, as they arrive.

import { pick } from "../core/address.js";
import { filterRow, menu, standardFilter } from "../parts/filters.js";
import { heading, tabs } from "../parts/layout.js";
import { resultTable } from "../parts/results.js";
import { RUN_TABS } from "../parts/tab_sets.js";

const FILTERS = ["repo", "model", "persona", "mode", "since", "until"];
const NARROWED_BY = {
  tool: "Tool",
  target_host: "Host",
  target_kind: "Kind",
  run_id: "Run",
  case_id: "Case",
};

export async function render(view) {
  const scope = pick(view.params, ...FILTERS, "outcome", ...Object.keys(NARROWED_BY));
  const [results, ...controls] = await Promise.all([
    resultTable(view, scope, { title: "Events", empty: "No event matches these filters." }),
    ...FILTERS.map((name) => standardFilter(view, name)),
  ]);
  return [
    heading(
      "Runs",
      "Every result in the log, latest to arrive first. Retracted runs are here too.",
    ),
    tabs(RUN_TABS, "events", pick(scope, "repo")),
    filterRow(
      controls,
      menu("outcome", "Outcome", [
        ["pass", "pass"],
        ["fail", "fail"],
      ]),
      Object.entries(NARROWED_BY).map(([name, label]) => scope[name] && menu(name, label, [])),
    ),
    results,
  ];
}
