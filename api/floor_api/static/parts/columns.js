// Columns that several tables share.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, duration } from "../core/format.js";
import { sub } from "./layout.js";
import { causeOf, causesOf, eventMarks, rate, toolLink, when } from "./marks.js";

/** Columns that are searched and downloaded, but not shown. */
export const unseen = (...keys) => keys.map((key) => ({ key }));

export const number = (key, label, more = {}) => ({
  key,
  label,
  kind: "number",
  cell: (row) => count(row[key]),
  ...more,
});

export const time = (key, label, more = {}) => ({
  key,
  label,
  kind: "number",
  cell: (row) => when(row[key]),
  order: (row) => (row[key] ? Date.parse(row[key]) : null),
  ...more,
});

/** The link to the tool's page carries `params`, and the row's own model if it has one. */
export const tool = (params = {}) => [
  { key: "tool", label: "Tool", kind: "name", cell: (row) => toolLink(row, params) },
  ...unseen("repo", "target_host"),
];

export const personaColumn = { key: "persona", label: "Persona" };

export const passRate = [
  { key: "pass_rate", label: "Pass rate", kind: "fit", cell: rate },
  ...unseen("by_case_low", "by_case_high", "cases", "passed", "total"),
  ...unseen("pass_rate_raw", "pass_rate_post_repair"),
];

/** For a row that holds several rollups, the pass rate of the one under `key`. */
export const rateColumn = (key, label, more = {}) => ({
  key,
  label,
  value: (row) => row[key]?.pass_rate,
  cell: (row) => rate(row[key]),
  ...more,
});

export const commonestCause = {
  key: "commonest_cause",
  label: "Commonest cause",
  kind: "word",
  minor: true,
  value: (row) => causesOf(row)[0]?.[0],
};

export const rulesOf = (stats) => Object.entries(stats.repair_rules);

/** Only where some row has had a repair. */
export function rulesColumn(rows) {
  const lines = (row) => rulesOf(row).map(([rule, results]) => `${rule} (${count(results)})`);
  const column = {
    key: "repair_rules",
    label: "Repair rules",
    kind: "name",
    minor: true,
    value: (row) => lines(row).join(", ") || null,
  };
  return rows.some(column.value) ? [column] : [];
}

export const latency = (figure, label) => ({
  key: `latency_${figure}_ms`,
  label,
  kind: "number",
  minor: true,
  value: (row) => row.latency_ms?.[figure],
  cell: (row) => duration(row.latency_ms?.[figure]),
});

export const lastSeen = time("last_seen", "Last seen", { minor: true });

export const modelColumn = { key: "model", label: "Model", kind: "name", minor: true };

/** Only where some row has a job. */
export const jobColumn = (rows) =>
  rows.some((row) => row.job) ? [{ key: "job", label: "Job", kind: "name", minor: true }] : [];

/** A case as a link to its result, over why it failed. */
export const failureColumns = [
  {
    key: "case_id",
    label: "Case",
    kind: "prose",
    cell: (row) => [
      link("event", { position: row.position }, row.case_id),
      " ",
      eventMarks(row),
      row.fail_category &&
        sub(h("b", null, causeOf(row)), row.fail_detail && `: ${row.fail_detail}`),
    ],
  },
  { key: "cause", value: causeOf },
  ...unseen("fail_detail", "position", "redacted"),
];
