// What `tune` and `forge` both report: a verdict that rests on held-out cases.

import { count, pValue, plural } from "../core/format.js";
import { callout } from "./layout.js";
import { chip } from "./marks.js";

/**
 * @import { Row } from "../core/listing.js"
 * @typedef {"BETTER" | "UNPROVEN" | "NO_GAIN" | "HARMED"} Verdict
 * @typedef {{total: number, before: number, after: number}} Passes
 * @typedef {Passes & {fixed: number, broken: number, p_value: number}} HeldOut
 * @typedef {{verdict: Verdict, held_out: HeldOut, cases_to_settle: number | null}} Judged
 */

const TONES = { BETTER: "good", UNPROVEN: "warn", NO_GAIN: "quiet", HARMED: "bad" };

/** @param {Verdict} verdict */
export const verdictChip = (verdict) =>
  chip(TONES[verdict], verdict.toLowerCase().replace("_", " "));

/** @param {Passes} passes */
export const beforeAndAfter = ({ before, after, total }) =>
  `${count(before)} → ${count(after)} of ${count(total)}`;

/** For a list of reports. */
export const verdictColumns = [
  { key: "verdict", label: "Verdict", cell: (/** @type {Row} */ row) => verdictChip(row.verdict) },
  {
    key: "held_out",
    label: "Held out",
    by: null,
    value: (/** @type {Row} */ row) => beforeAndAfter(row.summary.held_out),
  },
];

/**
 * @param {Judged} report
 * @param {string} meaning
 */
export const verdictCallout = ({ verdict, held_out: held, cases_to_settle: toSettle }, meaning) =>
  callout(
    TONES[verdict],
    meaning,
    `Of the held-out cases, ${count(held.fixed)} were fixed and ${count(held.broken)} broken (${pValue(held.p_value)}).`,
    toSettle && ` About ${plural(toSettle, "held-out case")} would settle it.`,
  );
