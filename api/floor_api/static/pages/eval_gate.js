// The eval gate's verdicts, and for one of them every delta against the baseline.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { NONE, utc } from "../core/format.js";
import { served } from "../core/listing.js";
import { number, time } from "../parts/columns.js";
import { callout, card, heading, sub, tabs } from "../parts/layout.js";
import { chip, tag } from "../parts/marks.js";
import { readReport } from "../parts/reports.js";
import { SUITE_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const gateChip = (passed) => (passed ? chip("good", "passed") : chip("bad", "rejected"));

// Rounded, a score could seem to lie on the other side of a threshold, so none is.
const digits = (signDisplay) =>
  new Intl.NumberFormat("en", { minimumFractionDigits: 3, maximumFractionDigits: 12, signDisplay });

function score(key, label, blank, format = digits()) {
  const cell = (row) => (row[key] === null ? blank : format.format(row[key]).replace("-", "−"));
  return number(key, label, { cell });
}

function deltaTable(report) {
  const isSacred = (row) => Object.hasOwn(report.sacred_check, row.name);
  const effects = { rejects: "bad", warns: "warn", none: "good" };
  return table({
    id: "deltas",
    title: "Candidate against baseline",
    empty: "Nothing could be compared.",
    rows: report.deltas,
    sort: "effect",
    columns: [
      {
        key: "name",
        label: "Score",
        kind: "name",
        cell: (row) => [row.name, " ", isSacred(row) && tag("sacred"), sub(row.scope)],
      },
      { key: "scope" },
      { ...score("baseline", "Baseline", "missing"), minor: true },
      score("candidate", "Candidate", "missing"),
      score("delta", "Delta", NONE, digits("exceptZero")),
      {
        key: "effect",
        label: "Effect",
        cell: ({ effect }) =>
          effect === "none" ? h("span.muted", null, "none") : chip(effects[effect], effect),
        order: (row) => Object.keys(effects).indexOf(row.effect),
      },
    ],
  });
}

function detail(report) {
  const rollback = report.rollback_model && [
    "The model to roll back to is ",
    h("code", null, report.rollback_model),
    ".",
  ];
  return [
    heading(
      [h("bdi", null, report.candidate_id), " ", gateChip(report.pass)],
      [h("code", null, report.model), `, judged ${utc(report.created_at)}`],
      link("eval_gate", {}, "All candidates"),
    ),
    callout(report.pass ? "good" : "bad", report.verdict, rollback),
    report.warnings.length > 0 &&
      card(
        "Warnings",
        null,
        h(
          "ul.entries",
          null,
          report.warnings.map((words) => h("li", null, words)),
        ),
      ),
    deltaTable(report),
  ];
}

export async function render(view) {
  if (view.params.report_id) return detail(await readReport(view, "eval-gate"));
  const named = (row) => [
    link("eval_gate", { report_id: row.report_id }, row.name),
    row.model !== row.name && sub(row.model),
  ];
  return [
    heading(
      "Suites",
      "The gate stops an adapter that got better on average and worse where it matters.",
    ),
    tabs(SUITE_TABS, "eval_gate"),
    table({
      listing: await served(view, "reports", { suite: "eval-gate" }, { id: "candidates" }),
      title: "Candidates",
      empty: [
        "No candidate has been judged. ",
        h("code", null, "granite-floor eval-gate"),
        " reports here when it is given a server.",
      ],
      columns: [
        { key: "name", label: "Candidate", kind: "name", cell: named },
        { key: "model" },
        {
          key: "pass",
          label: "Result",
          by: null,
          value: (row) => row.summary.pass,
          cell: (row) => gateChip(row.summary.pass),
        },
        { key: "verdict", label: "Verdict", kind: "prose", minor: true },
        {
          key: "warnings",
          label: "Warnings",
          by: null,
          kind: "number",
          value: (row) => row.summary.warnings,
        },
        time("created_at", "Judged", { minor: true }),
      ],
    }),
  ];
}
