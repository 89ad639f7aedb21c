// Tools that pass in CI and fail in real use, and every tool that is in use.

import { link, pick } from "../core/address.js";
import { h } from "../core/dom.js";
import { PAGE_SIZE } from "../core/view.js";
import {
  commonestCause,
  lastSeen,
  passRate,
  personaColumn,
  rateColumn,
  rulesColumn,
  tool,
} from "../parts/columns.js";
import { filters } from "../parts/filters.js";
import { heading, sub, tabs } from "../parts/layout.js";
import { toolFilter } from "../parts/marks.js";
import { FAILURE_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "model"];

async function everyTool(view, scope, since) {
  const wild = { ...scope, since, mode: "wild" };
  const [own, hosted] = await Promise.all([
    view.all("tools", { ...wild, target_kind: "plugin-tool" }, "tools_summary"),
    view.all("host-tools", wild, "host_tools"),
  ]);
  const rows = [...own, ...hosted];
  return table({
    id: "in-use",
    title: "Every tool in use",
    note: ["Calls by ", scope.model ? h("code", null, scope.model) : "any model", ` since ${since}.`],
    empty: "No call has been seen.",
    rows,
    sort: "pass_rate_raw",
    columns: [
      ...tool(pick(scope, "model")),
      { ...personaColumn, minor: true },
      ...passRate,
      ...rulesColumn(rows),
      commonestCause,
      lastSeen,
    ],
  });
}

export async function render(view) {
  const scope = pick(view.params, ...FILTERS);
  const [{ model, since, tools }, controls] = await Promise.all([
    view.get("real-use", { ...scope, limit: PAGE_SIZE }),
    filters(view, FILTERS, { model: "The floor model" }),
  ]);
  function cause(row) {
    const scope = { ...toolFilter(row), model: row.wild_model, mode: "wild", outcome: "fail" };
    const failures = link("events", scope, "See the failures");
    return [commonestCause.value(row.wild), sub(failures)];
  }
  return [
    heading("Failures", "Calls seen in real use, and the callable tools that pass under 95% of them."),
    tabs(FAILURE_TABS, "real_use", scope),
    controls,
    table({
      id: "real-use",
      title: "Passing in CI, failing in real use",
      note: model && [
        "Calls by ",
        h("code", null, model),
        ` since ${since}. The tests of these tools may lack what users really ask.`,
      ],
      empty: "There is no such tool. One that has sent no wild results cannot show here.",
      rows: tools,
      columns: [
        ...tool({ model }),
        rateColumn("ci", "In CI", { minor: true }),
        rateColumn("wild", "In real use"),
        {
          ...commonestCause,
          minor: false,
          value: (row) => commonestCause.value(row.wild),
          cell: cause,
        },
        {
          key: "clear",
          label: "Evidence",
          minor: true,
          cell: (row) => (row.clear ? "Clearly under 95%" : "Could be chance"),
        },
      ],
    }),
    await everyTool(view, scope, since),
  ];
}
