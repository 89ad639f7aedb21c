// One smoke report: read each reply, pass or fail it, and rule.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { utc } from "../core/format.js";
import { callout, card, cardHead, columns, facts, fold, heading, quoted } from "../parts/layout.js";
import { outcomeChip, tag } from "../parts/marks.js";
import { readReport } from "../parts/reports.js";
import { rulingForm, rulingList } from "../parts/rulings.js";
import { resultOf, smokeChip } from "../parts/smoke_marks.js";

const choice = (name, value, label, checked = false) =>
  h("label.choice", null, h("input", { type: "radio", name, value, checked }), label);

function reviewChoices(test, index) {
  const isOpen = test.result === "review";
  const name = `test-${index}`;
  const choices = h(
    "fieldset",
    null,
    h("legend", null, `Your review of ${test.id}`),
    choice(name, "", isOpen ? "Leave open" : "Leave as it is", true),
    choice(name, "pass", "Pass"),
    choice(name, "fail", "Fail"),
    choice(name, "format", "Fail, as a format issue"),
  );
  return isOpen ? choices : fold(null, "Overrule this result", choices);
}

function testCard(report, test, index) {
  const { review } = test;
  const marks = h(
    "span.chips",
    null,
    report.mandatory.includes(test.kind) && tag("mandatory"),
    test.format_issue && tag("format issue"),
    outcomeChip(resultOf(test)),
  );
  return h(
    "section.card",
    { "aria-label": test.id },
    cardHead(`${test.id} ${test.kind}`, test.detail, marks),
    test.flag && callout("warn", test.flag),
    columns(
      quoted("Prompt", test.prompt),
      test.asked
        ? quoted("Reply", test.response)
        : callout("warn", "The run ended before this was asked."),
    ),
    review &&
      h(
        "p.muted",
        null,
        "Reviewed by ",
        h("b", null, review.by),
        review.original !== "review" && ` (the suite said ${review.original})`,
        ": ",
        review.why,
      ),
    test.asked && reviewChoices(test, index),
  );
}

function judge(report, data) {
  const marked = (...values) =>
    report.tests
      .filter((_, index) => values.includes(data.get(`test-${index}`)))
      .map((test) => test.id);
  return {
    pass: marked("pass"),
    fail: marked("fail", "format"),
    format_issues: marked("format"),
    decision: data.get("decision") || null,
  };
}

function standing({ ruling, advice }) {
  const title = ruling && `${ruling.by} ruled to ${ruling.decision}, ${utc(ruling.at)}.`;
  return [
    ruling && callout(ruling.decision === "promote" ? "good" : "bad", title, ruling.why),
    advice.length > 0 && callout("quiet", "For the next version", advice.join("\n")),
  ];
}

export async function render(view) {
  view.isLive = false;
  const report = await readReport(view, "smoke");
  const blocked =
    report.promotion_blocked &&
    `As the results stand, it cannot be promoted: ${report.promotion_blocked}.`;
  const layOut = (signature) => [
    report.tests.map((test, index) => testCard(report, test, index)),
    card(
      "Record your reviews and ruling",
      blocked,
      h(
        "fieldset",
        null,
        h("legend", null, "Decision"),
        choice("decision", "", "None this time", true),
        choice("decision", "promote", "Promote"),
        choice("decision", "reforge", "Reforge"),
      ),
      signature,
    ),
  ];
  return [
    heading(
      [h("bdi", null, report.model), " ", smokeChip(report.status)],
      `${report.score} of ${report.total} tests have passed.`,
      link("promotion", {}, "All versions"),
    ),
    standing(report),
    rulingForm(report, (data) => judge(report, data), layOut),
    rulingList(report),
    card(
      "Context",
      null,
      facts([
        ["Verdict", report.status !== "interrupted" && report.verdict],
        ["Tested", utc(report.created_at)],
        ["Runtime", report.runtime],
        ["Weights", report.weights_digest],
        ["Report", h("code", null, report.report_id)],
      ]),
      report.system && quoted("System prompt", report.system),
    ),
  ];
}
