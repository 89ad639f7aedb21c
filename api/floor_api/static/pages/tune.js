// Searches for better tool definitions, and for one of them each change, before and after.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { utc } from "../core/format.js";
import { served } from "../core/listing.js";
import { time } from "../parts/columns.js";
import { copyable } from "../parts/copy.js";
import { beforeAndAfter, verdictCallout, verdictChip, verdictColumns } from "../parts/held_out.js";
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
import { readReport } from "../parts/reports.js";
import { SUITE_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const MEANINGS = {
  BETTER: "The gain is unlikely to be chance. Make these changes.",
  UNPROVEN: "The gain could be chance.",
  NO_GAIN: "Nothing did better on cases that the search never saw.",
};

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
  return [
    heading(
      [h("bdi", null, report.repo ?? "Tuning"), " ", verdictChip(report.verdict)],
      ["Tuned for ", h("code", null, report.model), `, ${utc(report.created_at)}`],
      link("tune", {}, "All searches"),
    ),
    verdictCallout(report, MEANINGS[report.verdict]),
    figures([
      [
        "Held-out cases that pass",
        beforeAndAfter(report.held_out),
        "The verdict rests on these alone.",
      ],
      ["Cases that the search saw", beforeAndAfter(report.tuning), "Any search flatters these."],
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
      listing: await served(view, "reports", { suite: "tune" }, { id: "searches" }),
      title: "Searches",
      empty: [
        "No plugin has been tuned. ",
        h("code", null, "granite-floor tune"),
        " reports here when it is given a server.",
      ],
      columns: [
        { key: "name", label: "Repo", kind: "name", cell: named },
        { key: "model" },
        ...verdictColumns,
        {
          key: "changes",
          label: "Changes",
          by: null,
          kind: "number",
          minor: true,
          value: (row) => row.summary.changes,
        },
        time("created_at", "Tuned", { minor: true }),
      ],
    }),
  ];
}
