// Cases that keep changing their outcome.

import { pick } from "../core/address.js";
import { percent } from "../core/format.js";
import { jobColumn, modelColumn, number, personaColumn, tool } from "../parts/columns.js";
import { filters } from "../parts/filters.js";
import { heading, tabs } from "../parts/layout.js";
import { FAILURE_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "model", "persona"];

export async function render(view) {
  const scope = pick(view.params, ...FILTERS);
  const [rows, controls] = await Promise.all([view.all("flaky", scope), filters(view, FILTERS)]);
  return [
    heading("Failures", "Cases whose CI outcome changed twice or more in their last 20 results."),
    tabs(FAILURE_TABS, "flaky", scope),
    controls,
    table({
      id: "flaky",
      title: "Flaky cases",
      note: "A case is confirmed by both outcomes on one commit, or by four changes. The others may have broken once and been fixed.",
      empty: "No case is flaky.",
      rows,
      sort: "-flips",
      columns: [
        { key: "case_id", label: "Case", kind: "name" },
        ...tool(),
        { ...personaColumn, minor: true },
        modelColumn,
        ...jobColumn(rows),
        { key: "confirmed", label: "Confirmed", value: (row) => (row.confirmed ? "yes" : "no") },
        number("flips", "Changes"),
        number("total", "Results", { minor: true }),
        number("pass_rate", "Passed", { cell: (row) => percent(row.pass_rate) }),
      ],
    }),
  ];
}
