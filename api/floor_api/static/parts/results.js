// A list of events, newest first, which the server pages since it may be as long as the log.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { failureColumns, modelColumn, personaColumn, time, tool, unseen } from "./columns.js";
import { outcomeChip } from "./marks.js";
import { table } from "./table.js";

const BATCH = 100;

export async function resultTable(view, scope, settings) {
  const { cursor } = view.params;
  const page = await view.get("events", { ...scope, order: "desc", limit: BATCH, cursor });
  const more = (label, to) => link(view.params.page, { ...view.params, cursor: to }, label);
  return table({
    id: "events",
    rows: page.events.map(({ event, ...logged }) => ({ ...event, ...logged })),
    pageSize: BATCH,
    isSearchable: false,
    foot: (cursor || page.next_cursor) && [
      h("span", null, `Sorting and CSV cover these ${page.events.length} only.`),
      h(
        "div.actions",
        null,
        cursor && more("Newest", null),
        page.next_cursor && more("Older", page.next_cursor),
      ),
    ],
    columns: [
      ...failureColumns,
      ...tool(),
      ...unseen("retracted"),
      {
        key: "outcome",
        label: scope.outcome ? null : "Outcome",
        cell: (row) => outcomeChip(row.outcome),
      },
      { ...personaColumn, minor: true },
      modelColumn,
      time("received_at", "Received", { minor: true }),
    ],
    ...settings,
  });
}
