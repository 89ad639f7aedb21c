// Models that were taught a plugin's tools, and for one of them each tool before and after.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, percent, plural, signed, utc } from "../core/format.js";
import { served } from "../core/listing.js";
import { number, time, unseen } from "../parts/columns.js";
import { copyable, shellLine } from "../parts/copy.js";
import { beforeAndAfter, verdictCallout, verdictChip, verdictColumns } from "../parts/held_out.js";
import { card, facts, figures, heading, sub, tabs } from "../parts/layout.js";
import { chip, tag } from "../parts/marks.js";
import { readReport } from "../parts/reports.js";
import { SUITE_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

/**
 * @import { Row, View } from "../core/listing.js"
 * @import { Judged, Passes } from "../parts/held_out.js"
 * @typedef {Passes & {tool: string, repo: string, taught: boolean}} Tool
 * @typedef {Judged & Row & {model: string, file: string, harmed: string[], tools: Tool[]}} Report
 */

const MEANINGS = {
  BETTER: "The gain is unlikely to be chance.",
  UNPROVEN: "The gain could be chance.",
  NO_GAIN: "Do not use this model. It did no better on cases that it was not taught.",
  HARMED: "Do not use this model. It lost more than ten points on a group of cases.",
};

const GROUPS = {
  held_out: "Held-out cases that pass",
  calls: "Of those, calls",
  no_calls: "Of those, replies in words",
  check: "Cases of tools that were not taught",
};

/** @type {(key: "before" | "after", label: string) => object} */
const rateColumn = (key, label) =>
  number(key, label, {
    cell: (/** @type {Tool} */ row) => [
      percent(row[key] / row.total),
      sub(`${count(row[key])} of ${count(row.total)}`),
    ],
    order: (/** @type {Tool} */ row) => row[key] / row.total,
  });

/** @param {Report} report */
function toolTable({ tools, model }) {
  /** @param {Tool} row */
  const gain = (row) => (100 * (row.after - row.before)) / row.total;
  /** @param {Tool} row */
  const named = ({ tool, repo, taught }) => [tool, " ", !taught && tag("not taught"), sub(repo)];
  return table({
    id: "tools",
    title: "Each tool",
    note: ["On cases that ", h("code", null, model), " was not taught. The change is in points."],
    rows: tools.filter((row) => row.total),
    columns: [
      { key: "tool", label: "Tool", kind: "name", cell: named },
      ...unseen("repo", "taught", "total"),
      rateColumn("before", "Before"),
      rateColumn("after", "After"),
      number("change", "Change", { value: gain, cell: (/** @type {Tool} */ r) => signed(gain(r)) }),
    ],
  });
}

/** @param {Report} report */
function commands({ model, file }) {
  const gguf = `./${file}`;
  const lines = {
    "Test it": ["granite-floor", "test", "--model", gguf],
    "In llama.cpp": ["llama-server", "--jinja", "--model", gguf, "--alias", model],
    "In Ollama": ["ollama", "create", model.replace(/^-+/, ""), "--file", "Modelfile"],
  };
  return card(
    "Run the model",
    "In the folder that forge wrote. For the test, add your plugin's folder.",
    Object.entries(lines).map(([label, words]) => {
      const line = shellLine(words);
      return line && copyable(label, "command", line);
    }),
  );
}

/** @param {Report} report */
function detail(report) {
  const groups = Object.entries(GROUPS).map(([key, label]) => [
    label,
    report[key]?.total > 0 && beforeAndAfter(report[key]),
    report.harmed.includes(key) && chip("bad", "harmed"),
  ]);
  return [
    heading(
      [h("bdi", null, report.model), " ", verdictChip(report.verdict)],
      ["Forged from ", h("code", null, report.base), `, ${utc(report.created_at)}`],
      link("forge", {}, "All forged models"),
    ),
    verdictCallout(report, MEANINGS[report.verdict]),
    figures(groups),
    toolTable(report),
    commands(report),
    card(
      "Context",
      null,
      facts([
        ["Repo", report.repo],
        ["Taught", `${plural(report.trained, "case")}, in ${plural(report.examples, "example")}`],
        ["Skipped", report.skipped.join(", ") || null],
        ["Weights", report.digest],
        ["The data's hash", report.data_hash],
      ]),
    ),
  ];
}

/** @param {View & {params: Record<string, string>}} view */
export async function render(view) {
  if (view.params.report_id) return detail(await readReport(view, "forge"));
  /** @param {Row} row */
  const named = (row) => [link("forge", { report_id: row.report_id }, row.model), sub(row.name)];
  return [
    heading("Suites", "Does a model call a plugin's tools better once it has been taught them?"),
    tabs(SUITE_TABS, "forge"),
    table({
      listing: await served(view, "reports", { suite: "forge" }, { id: "forged" }),
      title: "Forged models",
      empty: [
        "No model has been forged. ",
        h("code", null, "granite-floor forge"),
        " reports here when it is given a server.",
      ],
      columns: [
        { key: "model", label: "Model", kind: "name", cell: named },
        { key: "name" },
        ...verdictColumns,
        time("created_at", "Forged", { minor: true }),
      ],
    }),
  ];
}
