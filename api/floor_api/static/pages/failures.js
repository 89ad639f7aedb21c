// Cases with a fail on the latest main-line commit that ran them.

import { pick } from "../core/address.js";
import {
  failureColumns,
  jobColumn,
  modelColumn,
  number,
  personaColumn,
  time,
  tool,
} from "../parts/columns.js";
import { filterRow, menu, standardFilter } from "../parts/filters.js";
import { heading, tabs } from "../parts/layout.js";
import { FAILURE_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "model", "persona"];

export async function render(view) {
  const scope = pick(view.params, ...FILTERS);
  const { tag } = view.params;
  const [rows, ...controls] = await Promise.all([
    view.all("failures", { ...scope, tag }),
    ...FILTERS.map((name) => standardFilter(view, name)),
  ]);
  const tags = [...new Set(rows.flatMap((row) => row.tags))].sort().map((name) => [name, name]);
  const hasTags = tags.length > 0 || Boolean(tag);
  const tagColumn = {
    key: "tags",
    label: "Tags",
    kind: "name",
    minor: true,
    value: (row) => row.tags.join(", ") || null,
  };
  return [
    heading("Failures", "Cases with a fail on the latest main-line commit that ran them."),
    tabs(FAILURE_TABS, "failures", scope),
    filterRow(controls, hasTags && menu("tag", "Tag", tags)),
    table({
      id: "failures",
      title: "Failing now",
      note: "Open a case to see its prompt and what the model answered.",
      empty: "No case is failing.",
      rows,
      sort: "-streak",
      columns: [
        ...failureColumns,
        ...tool(),
        { ...personaColumn, minor: true },
        ...(hasTags ? [tagColumn] : []),
        modelColumn,
        ...jobColumn(rows),
        number("streak", "In a row", { minor: true }),
        time("failing_since", "Since", { minor: true }),
      ],
    }),
  ];
}
