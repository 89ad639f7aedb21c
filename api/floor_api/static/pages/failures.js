// Cases with a fail on the latest main-line commit that ran them.

import { pick } from "../core/address.js";
import { served } from "../core/listing.js";
import {
  failureColumns,
  jobColumn,
  modelColumn,
  number,
  personaColumn,
  time,
  tool,
  unseen,
} from "../parts/columns.js";
import { filterRow, menu, standardFilter } from "../parts/filters.js";
import { heading, tabs } from "../parts/layout.js";
import { FAILURE_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "model", "persona"];

export async function render(view) {
  const scope = pick(view.params, ...FILTERS);
  const [listing, ...controls] = await Promise.all([
    served(view, "failures", { ...scope, ...pick(view.params, "tag", "new") }, { id: "failures" }),
    ...FILTERS.map((name) => standardFilter(view, name)),
  ]);
  const tags =
    view.background("failures/tags", scope).value?.tags.map(({ tag }) => [tag, tag]) ?? [];
  const tagColumn = {
    key: "tags",
    label: "Tags",
    kind: "name",
    minor: true,
    optional: true,
    value: (row) => row.tags.join(", ") || null,
  };
  return [
    heading("Failures", "Cases with a fail on the latest main-line commit that ran them."),
    tabs(FAILURE_TABS, "failures", scope),
    filterRow(
      controls,
      menu("new", "Since", [
        ["true", "their latest run"],
        ["false", "earlier"],
      ]),
      (tags.length > 0 || view.params.tag !== undefined) && menu("tag", "Tag", tags),
    ),
    table({
      listing,
      title: "Failing now",
      note: "Open a case to see its prompt and what the model answered.",
      empty: "No failing case matches these filters.",
      columns: [
        ...failureColumns,
        ...tool(),
        { ...personaColumn, minor: true },
        tagColumn,
        modelColumn,
        jobColumn,
        ...unseen("new", "flaky"),
        number("streak", "In a row"),
        time("failing_since", "Since", { minor: true }),
      ],
    }),
  ];
}
