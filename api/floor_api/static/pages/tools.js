// Every rollup row: a tool, as one persona, in one mode.

import { pick } from "../core/address.js";
import { served } from "../core/listing.js";
import {
  commonestCause,
  lastSeen,
  latency,
  passRate,
  personaColumn,
  rulesColumn,
  tool,
} from "../parts/columns.js";
import { filters } from "../parts/filters.js";
import { heading, tabs } from "../parts/layout.js";
import { TOOL_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "model", "persona", "mode", "since", "until"];

export async function render(view) {
  const scope = pick(view.params, ...FILTERS);
  const [tools, hostTools, controls] = await Promise.all([
    served(
      view,
      "tools",
      { ...scope, target_kind: "plugin-tool" },
      { id: "tools", key: "tools_summary", sort: "pass_rate" },
    ),
    served(view, "host-tools", scope, { id: "host-tools", key: "host_tools", sort: "pass_rate" }),
    filters(view, FILTERS),
  ]);
  const named = tool(pick(scope, "model", "mode", "persona", "since", "until"));
  const figures = [...passRate, rulesColumn, commonestCause, latency("p50", "Median"), lastSeen];
  return [
    heading(
      "Tools",
      "The band behind each rate is its 95% interval: the fewer the distinct cases, the wider it is.",
    ),
    tabs(TOOL_TABS, "tools", pick(scope, "repo", "model")),
    controls,
    table({
      listing: tools,
      title: "Plugin tools",
      note:
        !scope.model &&
        "Each row blends every model that was tested. Choose a model to see it alone.",
      empty: "No results match these filters.",
      columns: [
        ...named,
        personaColumn,
        { key: "mode", label: "Mode" },
        { key: "models", value: (row) => row.models.join(", ") },
        ...figures,
      ],
    }),
    table({
      listing: hostTools,
      title: "Host tools",
      note: "A host's tool has one row, however many repos test it.",
      empty: "No results for a host's tools.",
      columns: [
        ...named,
        {
          key: "repos",
          label: "Tested by",
          kind: "name",
          minor: true,
          value: (row) => row.repos.join(", "),
        },
        ...figures,
      ],
    }),
  ];
}
