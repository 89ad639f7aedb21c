// Cases that keep changing their outcome.

import { link, pick } from "../core/address.js";
import { percent } from "../core/format.js";
import { served } from "../core/listing.js";
import { jobColumn, modelColumn, number, personaColumn, tool } from "../parts/columns.js";
import { filters, menu } from "../parts/filters.js";
import { heading, sub, tabs } from "../parts/layout.js";
import { toolFilter } from "../parts/marks.js";
import { FAILURE_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "model", "persona"];

const named = (row) => [
  link("event", pick(row, "position"), row.case_id),
  sub(
    link(
      "events",
      { ...toolFilter(row), ...pick(row, "repo", "case_id", "persona", "model") },
      "Every result",
    ),
  ),
];

export async function render(view) {
  const scope = pick(view.params, ...FILTERS);
  const [listing, controls] = await Promise.all([
    served(view, "flaky", { ...scope, ...pick(view.params, "confirmed") }, { id: "flaky" }),
    filters(
      view,
      FILTERS,
      {},
      menu("confirmed", "Confirmed", [
        ["true", "yes"],
        ["false", "no"],
      ]),
    ),
  ]);
  return [
    heading("Failures", "Cases whose CI outcome changed twice or more in their last 20 results."),
    tabs(FAILURE_TABS, "flaky", scope),
    controls,
    table({
      listing,
      title: "Flaky cases",
      note: "A case is confirmed by both outcomes on one commit, or by four changes. The others may have broken once and been fixed. Open a case to see its latest failure.",
      empty: "No case is flaky.",
      columns: [
        { key: "case_id", label: "Case", kind: "name", cell: named },
        ...tool(),
        { ...personaColumn, minor: true },
        modelColumn,
        jobColumn,
        { key: "confirmed", label: "Confirmed", value: (row) => (row.confirmed ? "yes" : "no") },
        number("flips", "Changes"),
        number("total", "Results", { minor: true }),
        number("pass_rate", "Passed", { minor: true, cell: (row) => percent(row.pass_rate) }),
      ],
    }),
  ];
}
