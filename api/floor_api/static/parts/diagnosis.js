// Why a tool fails now, and what to run next, as the server has worked them out.

import { floorUrl, link } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, plural, utc } from "../core/format.js";
import { command, copyable } from "./copy.js";
import { card, facts, sub } from "./layout.js";
import { UNKNOWN_CAUSE, causeName } from "./marks.js";

export const MEANINGS = {
  "schema-issue": "The arguments were not JSON, or broke the tool's schema.",
  "multiturn-state-loss": "The model lost its way after a correct first step.",
  hallucination: "The model called the wrong tool, or gave a wrong value.",
  "silent-fail": "The model made no tool call.",
  "length-exceeded": "The reply was cut off, or the prompt did not fit the context.",
  "latency-spike": "The reply came after its time limit.",
  "text-leak": "The model wrote prose beside its call.",
  [UNKNOWN_CAUSE]: "The source of this result does not say why it failed.",
};

function causeWords({ fail_category, called_tool, wrong_argument }) {
  if (called_tool) return ["The model calls ", h("code", null, called_tool), " instead."];
  if (wrong_argument) return ["The argument ", h("code", null, wrong_argument), " is wrong."];
  return MEANINGS[fail_category ?? UNKNOWN_CAUSE];
}

/** One of a diagnosis's causes, over its share of the failing cases. */
export const causeLines = (cause, { cases }) => [
  causeWords(cause),
  sub(
    `${causeName(cause.fail_category ?? UNKNOWN_CAUSE)} in ${count(cause.cases)} of ${plural(cases, "failing case")} · `,
    link("event", { position: cause.position }, "See a failure"),
  ),
];

// Their reports decide the step after them, so they must reach this server.
export const nextCommand = ({ next, flags }) =>
  command(next, ["tune", "forge"].includes(next) ? { ...flags, url: floorUrl() } : flags);

export const adviceOf = ({ advice, report_id, cases, newly_failing }) => [
  newly_failing === cases && "It passed until its latest run, so look first at what changed. ",
  advice,
  report_id && [" ", link("tune", { report_id }, "See what tune found.")],
];

export function diagnosisCard(diagnosis) {
  const { repo, run_id, commit, causes, stale } = diagnosis;
  const next = nextCommand(diagnosis);
  return card(
    stale ? "Why it failed when last run" : "Why it fails now",
    `From each case's latest run on the main line of ${repo}.`,
    h(
      "ul.entries",
      null,
      causes.map((cause) => h("li", null, h("div", null, causeLines(cause, diagnosis)))),
    ),
    facts([
      ["Failing since", utc(diagnosis.failing_since)],
      ["At commit", commit ? h("code", null, commit) : "not given"],
      ["In run", link("run", { run_id, repo }, run_id)],
    ]),
    h("p", null, h("b", null, "Next: "), adviceOf(diagnosis)),
    next && copyable(`In ${repo}`, "command", next),
  );
}
