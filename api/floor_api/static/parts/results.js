// A list of events, newest first, which the server pages since it may be as long as the log.

import { endless } from "../core/listing.js";
import {
  failureColumns,
  modelColumn,
  number,
  personaColumn,
  time,
  tool,
  unseen,
} from "./columns.js";
import { outcomeChip } from "./marks.js";
import { table } from "./table.js";

const rowOf = ({ event, ...logged }) => ({ ...event, ...logged, flaky: false });

export async function resultTable(view, scope, settings) {
  const params = { ...scope, order: "desc" };
  return table({
    listing: await endless(view, "events", params, { id: "events", size: 50, rowOf }),
    isSearchable: false,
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
      number("tools_in_context", "Tools offered", {
        optional: true,
        value: (row) => (row.run_scope === "sweep" ? row.tools_in_context : null),
      }),
      modelColumn,
      time("received_at", "Received", { minor: true }),
    ],
    ...settings,
  });
}
