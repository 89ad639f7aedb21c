// Small marks inside a line. Each has a shape and a word, so none depends on colour.

import { link } from "../core/address.js";
import { h, svg } from "../core/dom.js";
import { NONE, ago, bothRates, count, percent, plural, utc } from "../core/format.js";
import { sub } from "./layout.js";

const SHAPES = {
  good: "M2.5 6.5 5 9l4.5-6",
  bad: "M3 3l6 6M9 3 3 9",
  warn: "M1.5 7.5Q3.75 2.5 6 6t4.5-1.5",
  old: "M6 1.5a4.5 4.5 0 1 0 .01 0M6 3.8V6l1.6 1",
  quiet: "M6 2.5a3.5 3.5 0 1 0 .01 0",
};

export const STATES = {
  callable: { tone: "good", meaning: "passes the cases that it has" },
  unsteady: { tone: "warn", meaning: "under 95% lately" },
  failing: { tone: "bad", meaning: "has a case that fails" },
  stale: { tone: "old", meaning: "not run for over 14 days" },
  untested: { tone: "quiet", meaning: "in a catalog, with no result" },
};

const OUTCOMES = { pass: "good", fail: "bad", unrepairable: "bad", review: "warn" };

export const icon = (tone) =>
  svg(
    "svg",
    { class: `icon ${tone}`, viewBox: "0 0 12 12", "aria-hidden": "true" },
    svg("path", { d: SHAPES[tone] }),
  );

export const chip = (tone, words) => h(`span.chip.${tone}`, null, icon(tone), words);

export const stateChip = (state) => chip(STATES[state].tone, state);

export const proofOf = ({ proof, cases_needed: needed }) =>
  proof === "needs-cases" ? `needs ${plural(needed, "more case")}` : proof.replaceAll("-", " ");

export const flakyMark = () => chip("warn", "flaky");

export const outcomeChip = (outcome, words = outcome) => chip(OUTCOMES[outcome] ?? "quiet", words);

export const tag = (words) => h("span.tag", null, words);

export const when = (time) =>
  time ? h("time", { datetime: time, title: utc(time) }, ago(time)) : NONE;

export const eventMarks = ({ retracted, redacted }) =>
  h("span.chips", null, retracted && chip("bad", "retracted"), redacted && tag("redacted"));

/** For a row that blends models, the tool's page is told which results to find a model among. */
export function toolParams({ repo, tool, target_host, models, mode, persona, ...row }) {
  const model = row.model ?? (models?.length === 1 ? models[0] : null);
  const whose = model ? { model } : { mode, persona };
  return { ...(target_host ? { target_host } : { repo }), tool, ...whose };
}

/** The API's filters for this one tool, and for no other of its name. */
export const toolFilter = ({ repo, tool, target_host }) =>
  target_host ? { tool, target_host } : { tool, repo, target_kind: "plugin-tool" };

/** A tool's name as a link, over the repo or host that it belongs to. */
export function toolLink(row, { since, until, ...scope } = {}) {
  const given = Object.fromEntries(Object.entries(scope).filter(([, value]) => value));
  const { target_host: host, repo } = row;
  return [
    link("tool", { ...toolParams({ ...given, ...row }), since, until }, row.tool),
    sub(host ? `host ${host}${repo ? `, tested by ${repo}` : ""}` : repo),
  ];
}

export const interval = (low, high) => `${percent(low)} to ${percent(high)}`;

/** A rollup's interval, which rests on its distinct cases, however often each was run. */
export const byCase = (stats) =>
  `${interval(stats.by_case_low, stats.by_case_high)}, from ${plural(stats.cases, "case")}`;

/** A dot at `share` on a track from 0 to 1, inside a band from `low` to `high`. */
export function intervalBar(share, low, high, label) {
  const at = (value) => `${value * 100}%`;
  return svg(
    "svg",
    { class: "interval", role: "img", "aria-label": label },
    svg("title", null, label),
    svg("rect", { class: "track", y: 5, width: "100%", height: 2, rx: 1 }),
    svg("rect", { class: "band", x: at(low), y: 2, width: at(high - low), height: 8, rx: 2 }),
    svg("circle", { cx: at(share), cy: 6, r: 3.5 }),
  );
}

/** A pass rate with its interval and its counts: 1 of 1 must not look like 500 of 500. */
export function rate(stats) {
  const total = stats?.total ?? stats?.cases;
  if (!total) return h("span.muted", null, "no results");
  const { pass_rate: share, by_case_low: low, by_case_high: high } = stats;
  const figure = h(
    "span.rate",
    null,
    h("b", null, percent(share)),
    low !== undefined && intervalBar(share, low, high, `95% interval: ${byCase(stats)}`),
    h("span.muted", null, `${count(stats.passed)} of ${count(total)}`),
  );
  return [figure, bothRates(stats) && sub(bothRates(stats))];
}

export const UNKNOWN_CAUSE = "unknown-cause";

export const causeName = (cause) => (cause === UNKNOWN_CAUSE ? "unknown cause" : cause);

/** A rollup's `[cause, count]`, commonest first. */
export const causesOf = ({ causes }) =>
  Object.entries(causes).map(([cause, number]) => [causeName(cause), number]);
