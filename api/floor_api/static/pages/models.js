// Models side by side, and where one of them saturates.

import { link, pick } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, percent, sum } from "../core/format.js";
import { toolCountChart } from "../parts/charts.js";
import { commonestCause, lastSeen, latency, number, passRate, unseen } from "../parts/columns.js";
import { filters } from "../parts/filters.js";
import { callout, card, heading, nothing, sub } from "../parts/layout.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "persona", "mode", "since", "until"];

// Different counts may hold different cases, which alone moves a rate by a few points.
const LEAST_DROP = 0.1;

const pooled = (points) => sum(points, (p) => p.passed) / sum(points, (p) => p.total);

/** The first count from which the rate stays well under what went before, beyond chance. */
function firstDrop(points) {
  return points.findIndex((point, index) => {
    const before = points.slice(0, index);
    const [surest] = before.toSorted((a, b) => b.cases - a.cases);
    const isLow = (later) => later.pass_rate <= pooled(before) - LEAST_DROP;
    return surest && point.by_case_high < surest.by_case_low && points.slice(index).every(isLow);
  });
}

function saturation(points) {
  const drop = firstDrop(points);
  const tools = (index) => count(points.at(index).tools_in_context);
  if (drop < 0) {
    return callout(
      "quiet",
      `No clear drop up to ${tools(-1)} tools in context.`,
      "To look further, run ",
      h("code", null, "granite-floor test --sweep"),
      " with larger counts.",
    );
  }
  return callout(
    "warn",
    `The pass rate drops past ${tools(drop - 1)} tools in context.`,
    `It is ${percent(pooled(points.slice(0, drop)))} up to there, and ${percent(pooled(points.slice(drop)))} with ${tools(drop)} or more.`,
  );
}

async function contextSections(view, scope) {
  const [all, chunks] = await Promise.all([
    view.all("tool-count", scope, "points"),
    view.all("chunks", scope),
  ]);
  // With no tools to choose from, 0 is another task and no point on this curve.
  const points = all.filter((point) => point.tools_in_context > 0 && point.total);
  const curve =
    points.length > 1
      ? [saturation(points), toolCountChart(points), h("p.axis", null, "Tools in context")]
      : nothing(
          "This needs results at two or more tool counts. ",
          h("code", null, "granite-floor test --sweep 1,5,10,25"),
          " makes them.",
        );
  const note = [
    "For ",
    h("code", null, scope.model),
    ". Only in a sweep do the cases stay the same from one count to the next.",
  ];
  return [
    card("Where does it saturate?", note, curve),
    h(
      "div.columns.topped",
      null,
      table({
        id: "tool-count",
        title: "By tools in context",
        note: "0 means that the model had no tool to select.",
        empty: "No result says how many tools were in context.",
        rows: all,
        pageSize: 12,
        isSearchable: false,
        columns: [
          number("tools_in_context", "Tools", { kind: null }),
          ...passRate,
          latency("p50", "Median"),
        ],
      }),
      table({
        id: "chunks",
        title: "Chunks",
        note: "Groups of tools that share a context.",
        empty: "No result names a chunk.",
        rows: chunks,
        sort: "pass_rate",
        pageSize: 8,
        columns: [
          {
            key: "chunk_id",
            label: "Chunk",
            kind: "name",
            cell: (row) => [row.chunk_id, sub(row.repo)],
          },
          ...unseen("repo"),
          number("chunk_size", "Size"),
          ...passRate,
        ],
      }),
    ),
  ];
}

export async function render(view) {
  const scope = pick(view.params, ...FILTERS);
  const [models, controls] = await Promise.all([
    view.all("models", scope),
    filters(view, ["model", ...FILTERS], { model: "The most tested" }),
  ]);
  const model = view.params.model ?? [...models].sort((a, b) => b.total - a.total)[0]?.model;
  const named = (row) => link("models", { ...scope, model: row.model }, row.model);
  return [
    heading(
      "Models",
      "Models may have run different cases. To compare two fairly, compare their runs.",
    ),
    controls,
    table({
      id: "models",
      title: "Models",
      empty: "No results match these filters.",
      rows: models,
      sort: "-pass_rate",
      pageSize: 10,
      columns: [
        { key: "model", label: "Model", kind: "name", cell: named },
        ...passRate,
        number("pass_rate_raw", "Before repair", {
          minor: true,
          cell: (row) => percent(row.pass_rate_raw),
        }),
        commonestCause,
        latency("p50", "Median"),
        latency("p95", "95th percentile"),
        lastSeen,
      ],
    }),
    model && (await contextSections(view, { ...scope, model })),
  ];
}
