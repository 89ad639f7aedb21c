// Tools that pass in CI and fail in real use, and every tool that is in use.

import { link, pick } from "../core/address.js";
import { h } from "../core/dom.js";
import { isBlank, served } from "../core/listing.js";
import {
  commonestCause,
  lastSeen,
  passRate,
  personaColumn,
  rateColumn,
  rulesColumn,
  tool,
} from "../parts/columns.js";
import { filters, menu } from "../parts/filters.js";
import { heading, sub, tabs } from "../parts/layout.js";
import { rate, toolFilter } from "../parts/marks.js";
import { FAILURE_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "model"];

async function everyTool(view, scope, since) {
  const wild = { ...scope, since, mode: "wild" };
  const [own, hosted] = await Promise.all([
    served(
      view,
      "tools",
      { ...wild, target_kind: "plugin-tool" },
      { id: "in-use", key: "tools_summary", sort: "pass_rate_raw" },
    ),
    served(view, "host-tools", wild, {
      id: "hosts-in-use",
      key: "host_tools",
      sort: "pass_rate_raw",
    }),
  ]);
  const note = [
    "Calls by ",
    scope.model ? h("code", null, scope.model) : "any model",
    ` since ${since}.`,
  ];
  const named = tool({ model: scope.model, mode: "wild", since });
  const figures = [...passRate, rulesColumn, commonestCause, lastSeen];
  return [
    table({
      listing: own,
      title: "Every tool in use",
      note,
      empty: `No call of a plugin's tool has been seen${scope.model ? " under exactly that name" : ""}.`,
      columns: [...named, { ...personaColumn, minor: true }, ...figures],
    }),
    !isBlank(hosted) &&
      table({ listing: hosted, title: "Host tools in use", note, columns: [...named, ...figures] }),
  ];
}

export async function render(view) {
  const scope = pick(view.params, ...FILTERS);
  const [listing, controls] = await Promise.all([
    served(
      view,
      "real-use",
      { ...scope, ...pick(view.params, "clear") },
      { id: "real-use", key: "tools" },
    ),
    filters(
      view,
      FILTERS,
      { model: "The floor model" },
      menu("clear", "Evidence", [["true", "more than chance"]]),
    ),
  ]);
  const { model, since } = listing.reply;
  function cause(row) {
    const scope = { ...toolFilter(row), model: row.wild_model, mode: "wild", outcome: "fail" };
    const failures = link("events", scope, "See the failures");
    return [commonestCause.value(row.wild), sub(failures)];
  }
  return [
    heading(
      "Failures",
      "Calls seen in real use, and the callable tools that pass under 95% of them.",
    ),
    tabs(FAILURE_TABS, "real_use", scope),
    controls,
    table({
      listing,
      title: "Passing in CI, failing in real use",
      note: model && [
        "Calls by ",
        h("code", null, model),
        ` since ${since}. The tests of these tools may lack what users really ask.`,
      ],
      empty: "There is no such tool. One that has sent no wild results cannot show here.",
      columns: [
        ...tool({ model }),
        rateColumn("ci", "In CI", { minor: true }),
        rateColumn("wild", "In real use", {
          cell: (row) => [rate(row.wild), row.wild_model !== model && sub(`as ${row.wild_model}`)],
        }),
        {
          ...commonestCause,
          by: "wild.causes",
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
