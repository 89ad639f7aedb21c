// Benchmarked models side by side, and where their environments differ.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { plural, utc } from "../core/format.js";
import { served } from "../core/listing.js";
import {
  benchChip,
  environmentPairs,
  groupName,
  groupOf,
  groupScore,
} from "../parts/bench_marks.js";
import { time } from "../parts/columns.js";
import { callout, card, heading, sub, tabs } from "../parts/layout.js";
import { chip } from "../parts/marks.js";
import { readReport } from "../parts/reports.js";
import { SUITE_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const MOST_BY_DEFAULT = 4;

/** The reports in the address as `with.0`, `with.1` and so on, or else each model's latest. */
async function chosenIds(view) {
  const { params } = view;
  const named = Object.keys(params)
    .filter((key) => key.startsWith("with."))
    .map((key) => params[key]);
  if (named.length) return named;
  const latest = await view.get("reports", {
    suite: "bench",
    latest: true,
    limit: MOST_BY_DEFAULT,
  });
  return latest.reports.map((row) => row.report_id);
}

const choosing = (ids) => Object.fromEntries(ids.map((id, index) => [`with.${index}`, id]));

/** The model, with as much more as it takes to tell the report from the others. */
function nameAmong(reports, report) {
  const names = ({ model, created_at, report_id }) => [model, utc(created_at), report_id];
  const name = (each, parts) => names(each).slice(0, parts).join(", ");
  const isOwn = (parts) =>
    reports.every((other) => other === report || name(other, parts) !== name(report, parts));
  return name(report, [1, 2].find(isOwn));
}

function reportColumn(report, reports, value, cell) {
  const label = nameAmong(reports, report);
  return { key: label, label, kind: "even", value, cell };
}

/** Whether the reports' scores for a group rest on different tasks. */
function isUnlike(reports, group) {
  const scored = (report) =>
    report.tasks.filter((task) => task.group === group && task.score !== null).map(({ id }) => id);
  const sets = reports
    .filter((report) => scored(report).length)
    .map((report) => JSON.stringify([report.environment.task_pack.hash, scored(report).sort()]));
  return new Set(sets).size > 1;
}

function scoreTable(id, title, note, reports) {
  const columns = reports.map((report) =>
    reportColumn(
      report,
      reports,
      ({ group }) => groupOf(report, group)?.score,
      ({ group }) =>
        link("bench_report", { report_id: report.report_id, group }, groupScore(report, group)),
    ),
  );
  const rows = Object.keys(reports[0][id]).map((group) => ({
    group,
    different_tasks: isUnlike(reports, group),
  }));
  const area = ({ group, different_tasks }) => [
    groupName(group),
    different_tasks && sub(chip("warn", "different tasks")),
  ];
  return table({
    id,
    title,
    note,
    rows,
    columns: [{ key: "group", label: "Area", cell: area }, ...columns, { key: "different_tasks" }],
  });
}

function differences(reports) {
  const environments = reports.map((report) => new Map(environmentPairs(report.environment)));
  const names = new Set(environments.flatMap((environment) => [...environment.keys()]));
  names.delete("weights_digest"); // Two models are meant to differ in that.
  return [...names]
    .map((name) => ({
      name,
      values: environments.map((environment) => environment.get(name) ?? null),
    }))
    .filter(({ values }) => new Set(values).size > 1);
}

function sideBySide(reports) {
  const differing = differences(reports);
  const columns = reports.map((report, index) =>
    reportColumn(report, reports, ({ values }) => values[index]),
  );
  const notes = reports
    .filter((report) => report.notes.length)
    .map((report) =>
      h(
        "li",
        null,
        h("b", null, nameAmong(reports, report)),
        report.notes.map((note) => h("p", null, note)),
      ),
    );
  const unlike = Object.keys({ ...reports[0].categories, ...reports[0].dimensions }).filter(
    (group) => isUnlike(reports, group),
  );
  return [
    unlike.length > 0 &&
      callout(
        "warn",
        "Some scores are not comparable, because they come from different tasks.",
        `That goes for: ${unlike.map(groupName).join(", ")}.`,
      ),
    differing.length > 0 &&
      callout(
        "warn",
        `These runs differ in ${plural(differing.length, "setting")} of their environment.`,
        "A gap in their scores may come from that, and not from the models. ",
        h("a", { href: "#environment" }, "See which."),
      ),
    notes.length > 0 && card("Before trusting these scores", null, h("ul.entries", null, notes)),
    scoreTable(
      "categories",
      "Categories",
      "From 1 to 5 by rubric. Model-labelled, unless a person has scored a task. Open a score to read the replies.",
      reports,
    ),
    scoreTable("dimensions", "Dimensions", "Scored by code alone.", reports),
    reports.length > 1 &&
      table({
        id: "environment",
        title: "Differences in environment",
        empty: "The recorded environments are the same.",
        rows: differing,
        columns: [{ key: "name", label: "Setting" }, ...columns],
      }),
  ];
}

export async function render(view) {
  const [listing, ids] = await Promise.all([
    served(view, "reports", { suite: "bench" }, { id: "reports" }),
    chosenIds(view),
  ]);
  const reports = await Promise.all(ids.map((id) => readReport(view, "bench", id)));
  view.isLive = !reports.length; // Reports run to megabytes, too much to read again on each result.
  function toggle({ report_id: id }) {
    if (!ids.includes(id)) return link("bench", choosing([...ids, id]), "Add");
    return ids.length > 1
      ? link("bench", choosing(ids.filter((other) => other !== id)), "Remove")
      : "Shown";
  }
  return [
    heading(
      "Suites",
      "One protocol, with its environment on record, so that someone else can repeat it.",
    ),
    tabs(SUITE_TABS, "bench"),
    reports.length > 0 && sideBySide(reports),
    table({
      listing,
      title: "Reports",
      empty: [
        "No model has been benchmarked. Try ",
        h("code", null, "granite-floor bench --profile quick"),
        ".",
      ],
      columns: [
        {
          key: "model",
          label: "Model",
          kind: "name",
          cell: ({ report_id, model, created_at }) => [
            link("bench_report", { report_id }, model),
            sub(utc(created_at)),
          ],
        },
        { key: "verdict", label: "Status", cell: (row) => benchChip(row.verdict) },
        time("created_at", "Run", { minor: true }),
        {
          key: "shown",
          label: "Side by side",
          by: null,
          kind: "number",
          value: (row) => ids.includes(row.report_id),
          cell: toggle,
        },
      ],
    }),
  ];
}
