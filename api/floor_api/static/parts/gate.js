// The gate's verdict on a run, and the cases that it rests on.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, plural } from "../core/format.js";
import { jobColumn, personaColumn, tool } from "./columns.js";
import { callout, card, sub } from "./layout.js";
import { outcomeChip } from "./marks.js";
import { table } from "./table.js";

export const VERDICTS = {
  passed: ["good", "passed"],
  uncompared: ["quiet", "nothing compared"],
  failed: ["bad", "failed"],
};

const LISTS = {
  regressed: ["Regressed", "These passed in their baseline, and fail now."],
  changed: ["Changed", "These expect something else than their baseline did."],
  removed: [
    "Removed",
    "The main line's last full run had these. One that was only renamed keeps its baseline.",
  ],
  new_failing: ["New and failing", "These have no baseline."],
  fixed: ["Fixed", "These failed in their baseline, and pass now."],
};

function before({ baseline, ...now }) {
  if (!baseline) return "none";
  const { position, outcome, run_id } = baseline;
  const isRenamed = baseline.tool !== now.tool || baseline.case_id !== now.case_id;
  return [
    link("event", { position }, outcomeChip(outcome)),
    sub(
      "in ",
      link("run", { run_id, repo: now.repo }, run_id),
      isRenamed && `, as ${baseline.case_id} of ${baseline.tool}`,
    ),
  ];
}

function after({ passed, total, renamed }) {
  if (renamed) {
    const { position, case_id, tool } = renamed;
    return ["renamed", sub("to ", link("event", { position }, `${case_id} of ${tool}`))];
  }
  if (!total) return "not run";
  return [
    outcomeChip(passed === total ? "pass" : "fail"),
    total > 1 && sub(`${count(passed)} of ${count(total)} passed`),
  ];
}

function caseTable(key, parts) {
  const [title, note] = LISTS[key];
  const rows = parts.flatMap((part) => part[key].map((row) => ({ ...row, model: part.model })));
  const named = ({ position, case_id, model }) => [
    link("event", { position }, case_id),
    parts.length > 1 && sub(model),
  ];
  const columns = [
    { key: "case_id", label: "Case", kind: "tight", cell: named },
    ...tool().map((column) => ({ ...column, kind: "tight" })),
    { ...personaColumn, minor: true },
    { key: "model" },
    jobColumn,
    {
      key: "baseline",
      label: "Baseline",
      kind: "tight",
      value: (row) => row.baseline?.outcome,
      cell: before,
    },
    { key: "baseline_run", value: (row) => row.baseline?.run_id },
    { key: "passed", label: "Now", kind: "tight", cell: after },
    { key: "renamed", value: (row) => Boolean(row.renamed) },
    { key: "total" },
  ];
  return (
    rows.length > 0 && table({ id: key, title, note, rows, columns, sort: "renamed", size: 10 })
  );
}

const entry = ({ model, passed, total, compared }) =>
  h(
    "p",
    null,
    h("code", null, model),
    `: ${count(passed)} of ${plural(total, "result")} passed, and ${plural(compared, "case")} had a baseline.`,
  );

export async function gateCards(view, { run_id, repo }) {
  const frame = (...content) =>
    card(
      "The gate",
      "Its verdict with no options. Your CI may ask for more, or excuse more.",
      content,
    );
  try {
    const { verdict, headline, reasons, parts } = await view.get("gate", { run: run_id, repo });
    return [
      frame(callout(VERDICTS[verdict][0], headline, reasons.join("\n")), parts.map(entry)),
      Object.keys(LISTS).map((key) => caseTable(key, parts)),
    ];
  } catch (error) {
    if (error.status !== 503) throw error;
    return frame(callout("warn", "The gate gives no verdict now.", error.message));
  }
}
