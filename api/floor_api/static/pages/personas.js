// Tools that work for one persona and not for the other.

import { pick } from "../core/address.js";
import { pValue, signed } from "../core/format.js";
import { served } from "../core/listing.js";
import { modelColumn, number, rateColumn, tool } from "../parts/columns.js";
import { filters, menu } from "../parts/filters.js";
import { heading, sub, tabs } from "../parts/layout.js";
import { TOOL_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "model"];

const evidence = ({ clear, p_value: p }) => [
  clear ? "Unlikely to be chance" : "Could be chance",
  sub(pValue(p)),
];

export async function render(view) {
  const scope = pick(view.params, ...FILTERS);
  const { clear } = view.params;
  const [listing, controls] = await Promise.all([
    served(view, "persona-gaps", { ...scope, clear }, { id: "personas", key: "gaps" }),
    filters(view, FILTERS, {}, menu("clear", "Evidence", [["true", "more than chance"]])),
  ]);
  return [
    heading("Tools", "Does the model do as well for a user as for an admin?"),
    tabs(TOOL_TABS, "personas", scope),
    controls,
    table({
      listing,
      title: "Persona gaps",
      note: "Each case counts once, by its latest run on the main line. The gap is admin's rate less user's, in points.",
      empty: "No tool has been tested on the main line as both user and admin.",
      columns: [
        ...tool(),
        { ...modelColumn, minor: Boolean(scope.model) },
        number("gap", "Gap", { cell: (row) => signed(row.gap * 100) }),
        rateColumn("user", "User"),
        rateColumn("admin", "Admin"),
        { key: "p_value", label: "Evidence", minor: true, cell: evidence },
      ],
    }),
  ];
}
