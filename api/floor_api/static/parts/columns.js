// Columns that several tables share.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, duration } from "../core/format.js";
import { sub } from "./layout.js";
import { causeName, causesOf, eventMarks, flakyMark, rate, toolLink, when } from "./marks.js";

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
  by: `${key}.pass_rate`,
  value: (row) => row[key]?.pass_rate,
  cell: (row) => rate(row[key]),
  ...more,
});

export const commonestCause = {
  key: "commonest_cause",
  label: "Commonest cause",
  by: "causes",
  kind: "word",
  minor: true,
  value: (row) => causesOf(row)[0]?.[0],
};

export const rulesOf = (stats) => Object.entries(stats.repair_rules);

export const rulesColumn = {
  key: "repair_rules",
  label: "Repair rules",
  kind: "name",
  minor: true,
  optional: true,
  value: (row) =>
    rulesOf(row)
      .map(([rule, results]) => `${rule} (${count(results)})`)
      .join(", ") || null,
};

export const latency = (figure, label) => ({
  key: `latency_${figure}_ms`,
  label,
  by: `latency_ms.${figure}`,
  kind: "number",
  minor: true,
  value: (row) => row.latency_ms?.[figure],
  cell: (row) => duration(row.latency_ms?.[figure]),
});

export const lastSeen = time("last_seen", "Last seen", { minor: true });

export const modelColumn = { key: "model", label: "Model", kind: "name", minor: true };

export const jobColumn = { key: "job", label: "Job", kind: "name", minor: true, optional: true };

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
      row.flaky && flakyMark(),
      row.cause &&
        sub(h("b", null, causeName(row.cause)), row.fail_detail && `: ${row.fail_detail}`),
    ],
  },
  { key: "cause", value: (row) => causeName(row.cause) },
  ...unseen("fail_detail", "position", "redacted"),
];
