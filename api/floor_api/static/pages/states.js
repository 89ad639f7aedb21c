// The milestone's own list: every tool that counts, tested or not, with its state.

import { pick } from "../core/address.js";
import { h } from "../core/dom.js";
import { commonestCause, lastSeen, passRate, tool } from "../parts/columns.js";
import { filterRow, menu, standardFilter } from "../parts/filters.js";
import { heading, tabs } from "../parts/layout.js";
import { STATES, proofOf, stateChip } from "../parts/marks.js";
import { TOOL_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const WORST_FIRST = ["failing", "unsteady", "stale", "untested", "callable"];

export async function render(view) {
  const { repo, state, kind } = view.params;
  const [milestone, modelMenu] = await Promise.all([
    view.get("milestone", pick(view.params, "model")),
    standardFilter(view, "model", "The floor model"),
  ]);
  const { model } = milestone;
  const repos = milestone.repos
    .filter((row) => row.repo !== null)
    .map((row) => [row.repo, row.repo]);
  const rows = milestone.tools.filter(
    (row) =>
      (!repo || row.repo === repo) &&
      (!state || row.state === state) &&
      (!kind || (kind === "host") === Boolean(row.target_host)),
  );
  return [
    heading(
      "Tools",
      "A tool is callable when no case fails on the main line and its last five runs were steady. Ten real cases make it proven.",
    ),
    tabs(TOOL_TABS, "states", pick(view.params, "repo", "model")),
    filterRow(
      menu("repo", "Repo", repos),
      modelMenu,
      menu(
        "state",
        "State",
        Object.keys(STATES).map((name) => [name, name]),
      ),
      menu("kind", "Kind", [
        ["plugin", "plugin tools"],
        ["host", "host tools"],
      ]),
    ),
    table({
      id: "states",
      title: "Milestone states",
      note: model && ["For ", h("code", null, model)],
      empty: "No tool matches these filters.",
      rows,
      sort: "state",
      columns: [
        ...tool({ model }),
        {
          key: "state",
          label: "State",
          cell: (row) => stateChip(row.state),
          order: (row) => WORST_FIRST.indexOf(row.state),
        },
        { key: "proof", label: "Proof", value: proofOf, order: (row) => row.cases_needed },
        ...passRate.map((column) => ({ ...column, minor: true })),
        commonestCause,
        lastSeen,
      ],
    }),
  ];
}
