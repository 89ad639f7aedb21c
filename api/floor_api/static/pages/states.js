// The milestone's own list: every tool that counts, tested or not, with its state.

import { pick } from "../core/address.js";
import { h } from "../core/dom.js";
import { served } from "../core/listing.js";
import { commonestCause, lastSeen, passRate, rulesColumn, tool } from "../parts/columns.js";
import { filterRow, menu, standardFilter } from "../parts/filters.js";
import { heading, tabs } from "../parts/layout.js";
import { STATES, proofOf, stateChip } from "../parts/marks.js";
import { TOOL_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

export async function render(view) {
  const { kind } = view.params;
  const asked = {
    ...pick(view.params, "repo", "model", "state", "proven"),
    target_kind: kind && `${kind}-tool`,
  };
  const [listing, repoMenu, modelMenu] = await Promise.all([
    served(view, "milestone/tools", asked, { id: "states", key: "tools" }),
    standardFilter(view, "repo"),
    standardFilter(view, "model", "The floor model"),
  ]);
  const { model } = listing.reply;
  return [
    heading(
      "Tools",
      "A tool is callable when no case fails on the main line and its last five runs were steady. Ten real cases make it proven.",
    ),
    tabs(TOOL_TABS, "states", pick(view.params, "repo", "model")),
    filterRow(
      repoMenu,
      modelMenu,
      menu(
        "state",
        "State",
        Object.keys(STATES).map((name) => [name, name]),
      ),
      menu("proven", "Proof", [
        ["true", "proven"],
        ["false", "not proven"],
      ]),
      menu("kind", "Kind", [
        ["plugin", "plugin tools"],
        ["host", "host tools"],
      ]),
    ),
    table({
      listing,
      title: "Milestone states",
      note: model && ["For ", h("code", null, model)],
      empty: "No tool matches these filters.",
      columns: [
        ...tool({ model }),
        { key: "state", label: "State", cell: (row) => stateChip(row.state) },
        { key: "proof", label: "Proof", value: proofOf },
        ...passRate.map((column) => ({ ...column, minor: true })),
        rulesColumn,
        commonestCause,
        lastSeen,
      ],
    }),
  ];
}
