// Every model's five tests, with its earlier versions.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { isBlank, served } from "../core/listing.js";
import { time } from "../parts/columns.js";
import { heading, sub, tabs } from "../parts/layout.js";
import { outcomeChip } from "../parts/marks.js";
import { SUITE_TABS } from "../parts/tab_sets.js";
import { resultOf, smokeChip, smokeWords } from "../parts/smoke_marks.js";
import { table } from "../parts/table.js";

const KINDS = ["identity", "governance", "domain", "reasoning", "edge"];

// A file may have several tests of one kind, and its column shows them all.
function kindColumn(kind, index) {
  const results = (row) => row.summary.tests.filter((test) => test.kind === kind).map(resultOf);
  return {
    key: kind,
    by: null,
    kind: "even",
    minor: true,
    label: `T${index + 1} ${kind}`,
    value: (row) => results(row).join(" "),
    cell: (row) =>
      h(
        "span.chips",
        null,
        results(row).map((result) => outcomeChip(result)),
      ),
  };
}

// A phone has no room for five columns.
function inBrief(tests) {
  const marks = tests.map((test) => {
    const [id, result] = [test.id, resultOf(test)];
    return h("span", { role: "img", "aria-label": `${id} ${result}` }, outcomeChip(result, id));
  });
  return h("span.chips.in-brief", null, marks);
}

const COLUMNS = [
  {
    key: "model",
    label: "Model",
    kind: "name",
    cell: (row) => [link("review", { report_id: row.report_id }, row.model), sub(row.name)],
  },
  { key: "name" },
  {
    key: "status",
    label: "Status",
    by: null,
    kind: "status",
    value: (row) => smokeWords(row.summary.status),
    cell: (row) => [smokeChip(row.summary.status), inBrief(row.summary.tests)],
  },
  { key: "verdict" },
  ...KINDS.map(kindColumn),
  time("created_at", "Tested", { minor: true }),
];

export async function render(view) {
  const versions = (id, latest) =>
    served(view, "reports", { suite: "smoke", latest }, { id, sort: "-created_at" });
  const [latest, earlier] = await Promise.all([
    versions("latest", true),
    versions("earlier", false),
  ]);
  return [
    heading(
      "Suites",
      "A fine-tuned model takes five tests before it ships. The suite recommends; a person decides.",
    ),
    tabs(SUITE_TABS, "promotion"),
    table({
      listing: latest,
      title: "Latest versions",
      note: "T1 and T2 are mandatory. Open a model to read its replies, review them and rule.",
      empty: [
        "No model has been tested. ",
        h("code", null, "granite-floor smoke --init NAME"),
        " writes a starter file.",
      ],
      columns: COLUMNS,
    }),
    !isBlank(earlier) && table({ listing: earlier, title: "Earlier versions", columns: COLUMNS }),
  ];
}
