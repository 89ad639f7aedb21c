// Searches for better tool definitions, and for one of them each change, before and after.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, pValue, plural, utc } from "../core/format.js";
import { number, time } from "../parts/columns.js";
import { copyable } from "../parts/copy.js";
import {
  callout,
  card,
  columns,
  facts,
  figures,
  heading,
  quoted,
  sub,
  tabs,
} from "../parts/layout.js";
import { chip } from "../parts/marks.js";
import { readReport } from "../parts/reports.js";
import { SUITE_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const VERDICTS = {
  BETTER: ["good", "better", "The gain is unlikely to be chance. Make these changes."],
  UNPROVEN: ["warn", "unproven", "The gain could be chance."],
  NO_GAIN: ["quiet", "no gain", "Nothing did better on cases that the search never saw."],
};

const verdictChip = (verdict) => chip(...VERDICTS[verdict]);

const passes = ({ before, after, total }) =>
  `${count(before)} → ${count(after)} of ${count(total)}`;

function differences(before, after) {
  const named = Object.keys(after.arguments).map((name) => [
    `Argument ${name}`,
    Object.hasOwn(before.arguments, name) ? before.arguments[name] : "",
    after.arguments[name],
  ]);
  return [
    ["Name", before.name, after.name],
    ["Description", before.description, after.description],
    ...named,
  ]
    .filter(([, was, is]) => was !== is)
    .map(([what, was, is]) =>
      columns(quoted(`${what}, before`, was), copyable(`${what}, after`, "text", is)),
    );
}

const changeCard = ({ tool, before, after, fixed, broken }) =>
  card(
    tool,
    null,
    after
      ? differences(before, after)
      : columns(
          quoted("Description, before", before.description),
          callout("quiet", "After: the tool is hidden.", "Stop listing it."),
        ),
    facts([
      ["Fixed in the search", fixed.join(", ") || "no case"],
      ["Broken in the search", broken.join(", ") || "no case"],
    ]),
  );

function detail(report) {
  const { held_out: held, cases_to_settle: toSettle } = report;
  const [tone, , meaning] = VERDICTS[report.verdict];
  return [
    heading(
      [h("bdi", null, report.repo ?? "Tuning"), " ", verdictChip(report.verdict)],
      ["Tuned for ", h("code", null, report.model), `, ${utc(report.created_at)}`],
      link("tune", {}, "All searches"),
    ),
    callout(
      tone,
      meaning,
      `Of the held-out cases, ${count(held.fixed)} were fixed and ${count(held.broken)} broken (${pValue(held.p_value)}).`,
      toSettle && ` About ${plural(toSettle, "held-out case")} would settle it.`,
    ),
    figures([
      ["Held-out cases that pass", passes(held), "The verdict rests on these alone."],
      ["Cases that the search saw", passes(report.tuning), "Any search flatters these."],
    ]),
    report.changes.map(changeCard),
  ];
}

export async function render(view) {
  if (view.params.report_id) return detail(await readReport(view, "tune"));
  const named = (row) => [
    link("tune", { report_id: row.report_id }, row.name ?? row.report_id),
    sub(row.model),
  ];
  return [
    heading("Suites", "Which changes to its definitions help a model call a plugin's tools?"),
    tabs(SUITE_TABS, "tune"),
    table({
      id: "searches",
      title: "Searches",
      empty: [
        "No plugin has been tuned. ",
        h("code", null, "granite-floor tune"),
        " reports here when it is given a server.",
      ],
      rows: (await view.all("reports", { suite: "tune" })).map((row) => ({
        ...row,
        ...row.summary,
      })),
      columns: [
        { key: "name", label: "Repo", kind: "name", cell: named },
        { key: "model" },
        { key: "verdict", label: "Verdict", cell: (row) => verdictChip(row.verdict) },
        { key: "held_out", label: "Held out", value: (row) => passes(row.held_out) },
        number("changes", "Changes", { minor: true }),
        time("created_at", "Tuned", { minor: true }),
      ],
    }),
  ];
}
