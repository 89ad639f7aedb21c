// Tools that work for one persona and not for the other.

import { pick } from "../core/address.js";
import { isSignificant, pValue, signed } from "../core/format.js";
import { modelColumn, rateColumn, tool } from "../parts/columns.js";
import { filters } from "../parts/filters.js";
import { heading, sub, tabs } from "../parts/layout.js";
import { TOOL_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "model"];

const evidence = ({ p_value: p }) => [
  isSignificant(p) ? "Unlikely to be chance" : "Could be chance",
  sub(pValue(p)),
];

export async function render(view) {
  const scope = pick(view.params, ...FILTERS);
  const [rows, controls] = await Promise.all([
    view.all("persona-gaps", scope, "gaps"),
    filters(view, FILTERS),
  ]);
  return [
    heading("Tools", "Does the model do as well for a user as for an admin?"),
    tabs(TOOL_TABS, "personas", scope),
    controls,
    table({
      id: "personas",
      title: "Persona gaps",
      note: "Each case counts once, by its latest run on the main line. The gap is admin's rate less user's, in points.",
      empty: "No tool has been tested on the main line as both user and admin.",
      rows,
      columns: [
        ...tool(),
        { ...modelColumn, minor: false },
        rateColumn("user", "User"),
        rateColumn("admin", "Admin"),
        {
          key: "gap",
          label: "Gap",
          kind: "number",
          minor: true,
          cell: (row) => signed(row.gap * 100),
        },
        { key: "p_value", label: "Evidence", minor: true, cell: evidence },
      ],
    }),
  ];
}
