// Models side by side, and where one of them saturates.

import { link, pick } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, percent, plural } from "../core/format.js";
import { served } from "../core/listing.js";
import { toolCountChart } from "../parts/charts.js";
import { commonestCause, lastSeen, latency, number, passRate, unseen } from "../parts/columns.js";
import { filters } from "../parts/filters.js";
import { callout, card, heading, nothing, sub } from "../parts/layout.js";
import { table } from "../parts/table.js";

const FILTERS = ["repo", "persona", "mode", "since", "until"];

function verdict({ up_to, rate_up_to, drops_at, rate_beyond }) {
  if (drops_at === null) {
    return callout(
      "quiet",
      `No clear drop up to ${count(up_to)} tools in context.`,
      "Too few cases can hide one. To look further, add cases, or run ",
      h("code", null, "granite-floor test --sweep"),
      " with larger counts.",
    );
  }
  return callout(
    "warn",
    `The pass rate drops past ${plural(up_to, "tool")} in context.`,
    `It is ${percent(rate_up_to)} up to there, and ${percent(rate_beyond)} with ${count(drops_at)} or more.`,
  );
}

async function contextSections(view, scope) {
  const [counts, chunks] = await Promise.all([
    served(view, "tool-count", scope, { id: "tool-count", key: "points", size: 12 }),
    served(view, "chunks", scope, { id: "chunks", sort: "pass_rate", size: 8 }),
  ]);
  const { saturation } = counts.reply;
  const curve = saturation
    ? [
        verdict(saturation),
        sub(`From the sweep of ${saturation.repo}.`),
        toolCountChart(saturation.points),
        h("p.axis", null, "Tools in context"),
      ]
    : nothing(
        "To tell, it takes five cases or more at each of two tool counts. ",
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
        listing: counts,
        title: "By tools in context",
        note: "All results, whatever their cases. 0 means that the model had no tool to select.",
        empty: "No result says how many tools were in context.",
        isSearchable: false,
        columns: [
          number("tools_in_context", "Tools", { kind: null }),
          ...passRate,
          latency("p50", "Median"),
        ],
      }),
      table({
        listing: chunks,
        title: "Chunks",
        note: "Groups of tools that share a context.",
        empty: "No result names a chunk.",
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

async function mostTested(view, scope) {
  const { models } = await view.get("models", { ...scope, sort: "-total", limit: 1 });
  return models[0]?.model;
}

export async function render(view) {
  const scope = pick(view.params, ...FILTERS);
  const [listing, model, controls] = await Promise.all([
    served(view, "models", scope, { id: "models", sort: "-pass_rate", size: 10 }),
    view.params.model ?? mostTested(view, scope),
    filters(view, ["model", ...FILTERS], { model: "The most tested" }),
  ]);
  const named = (row) => link("models", { ...scope, model: row.model }, row.model);
  return [
    heading(
      "Models",
      "Models may have run different cases. To compare two fairly, compare their runs.",
    ),
    controls,
    table({
      listing,
      title: "Models",
      empty: "No results match these filters.",
      columns: [
        { key: "model", label: "Model", kind: "name", cell: named },
        ...passRate,
        commonestCause,
        latency("p50", "Median"),
        latency("p95", "95th percentile"),
        lastSeen,
      ],
    }),
    model && (await contextSections(view, { ...scope, model })),
  ];
}
