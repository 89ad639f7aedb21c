// Protocol probes, down to the turn that failed.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, utc } from "../core/format.js";
import { served } from "../core/listing.js";
import { time } from "../parts/columns.js";
import {
  callout,
  card,
  columns,
  facts,
  figures,
  fold,
  heading,
  quoted,
  sub,
  tabs,
} from "../parts/layout.js";
import { chip } from "../parts/marks.js";
import { readReport } from "../parts/reports.js";
import { SUITE_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const TONES = { FAIL: "bad", INCOMPLETE: "warn", SKIP: "quiet", PASS: "good" };

const resultChip = (result) => chip(TONES[result] ?? "quiet", result.toLowerCase());

function turnEntry(turn, index) {
  return h(
    "li",
    null,
    h("h3", null, `Turn ${index + 1}`),
    columns(quoted("Said", turn.say), quoted("Reply", turn.reply)),
    turn.calls.length > 0 && quoted("Calls to the made-up files", turn.calls.join("\n")),
    turn.problems.length > 0 && callout("bad", "This turn failed.", turn.problems.join("\n")),
  );
}

function conversation(report, test) {
  return [
    heading(
      [h("bdi", null, test.id), " ", resultChip(test.result)],
      ["Expected: ", h("code", null, test.expected)],
      link("probe", { report_id: report.report_id }, `All tests of ${report.name}`),
    ),
    test.required && callout("quiet", "This test was skipped.", `It requires ${test.required}.`),
    test.turns.length > 0 &&
      card(
        "The conversation",
        ["With ", h("code", null, report.model)],
        h("ol.entries.roomy", null, test.turns.map(turnEntry)),
      ),
  ];
}

function selfReport({ reply, disagreements }) {
  const lines = disagreements.map(({ id, measured, claimed }) =>
    h(
      "li",
      null,
      `${id}: measured ${measured}; the model ${claimed ? `claimed ${claimed}` : "gave no line"}.`,
    ),
  );
  return card(
    "The model's own account",
    "It changes no result.",
    lines.length
      ? h("ul.entries", null, lines)
      : h("p", null, "It agrees with every measured result."),
    fold("self-report", "Its reply", quoted("Reply", reply)),
  );
}

function detail(report) {
  const { report_id } = report;
  const why = (test) =>
    test.required
      ? `requires ${test.required}`
      : test.turns.flatMap((turn) => turn.problems).join("; ") || null;
  return [
    heading(
      [h("bdi", null, report.name), " ", resultChip(report.verdict)],
      ["The protocol probe, on ", h("code", null, report.model)],
      link("probe", {}, "All probes"),
    ),
    figures([
      ["Passed", count(report.passed)],
      ["Failed", count(report.failed)],
      ["Skipped", count(report.skipped)],
      [
        "Not run",
        report.planned > report.tests.length && count(report.planned - report.tests.length),
      ],
    ]),
    table({
      id: "tests",
      title: "Tests",
      rows: report.tests,
      sort: "result",
      columns: [
        {
          key: "id",
          label: "Test",
          kind: "name",
          cell: (test) => [
            link("probe", { report_id, test: test.id }, test.id),
            sub(test.expected),
          ],
        },
        { key: "expected" },
        {
          key: "result",
          label: "Result",
          cell: (test) => resultChip(test.result),
          order: (test) => Object.keys(TONES).indexOf(test.result),
        },
        { key: "why", label: "Why", kind: "prose", value: why },
      ],
    }),
    report.self_report && selfReport(report.self_report),
    card(
      "Context",
      null,
      facts([
        ["Probed", utc(report.created_at)],
        ["Runtime", report.runtime],
        ["Weights", report.weights_digest],
        ["Protocol's SHA-256", report.spec_sha256],
        ["Vouched for", report.vouched_for.join("; ") || null],
      ]),
    ),
  ];
}

export async function render(view) {
  if (view.params.report_id) {
    const report = await readReport(view, "probe");
    const test = report.tests.find(({ id }) => id === view.params.test);
    return test ? conversation(report, test) : detail(report);
  }
  const tally = (key, label, minor) => ({
    key,
    label,
    minor,
    by: null,
    kind: "number",
    value: (row) => row.summary[key],
  });
  const named = (row) => [link("probe", { report_id: row.report_id }, row.name), sub(row.model)];
  return [
    heading("Suites", "Does a model obey a conversational protocol? Every turn is graded in code."),
    tabs(SUITE_TABS, "probe"),
    table({
      listing: await served(view, "reports", { suite: "probe" }, { id: "probes" }),
      title: "Probes",
      empty: ["No model has been probed. Try ", h("code", null, "granite-floor probe modes"), "."],
      columns: [
        { key: "name", label: "Protocol", kind: "name", cell: named },
        { key: "model" },
        { key: "verdict", label: "Result", cell: (row) => resultChip(row.verdict) },
        tally("passed", "Passed"),
        tally("failed", "Failed"),
        tally("skipped", "Skipped", true),
        time("created_at", "Probed", { minor: true }),
      ],
    }),
  ];
}
