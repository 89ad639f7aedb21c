// A tool's cases: how each stands, and whether it counts towards the tool's proof.

import { href, link } from "../core/address.js";
import { h } from "../core/dom.js";
import { utc } from "../core/format.js";
import { jobColumn, personaColumn, unseen } from "./columns.js";
import { sub } from "./layout.js";
import { chip, flakyMark, icon } from "./marks.js";
import { table } from "./table.js";

/**
 * @import { Listing } from "../core/listing.js"
 * @typedef {{position: number, outcome: string, timestamp: string}} Result
 * @typedef {object} Case
 * @property {string} case_id
 * @property {string} repo
 * @property {string | null} target_host
 * @property {keyof typeof TONES} state
 * @property {keyof typeof WHY_NOT | "counts" | null} proof
 * @property {boolean} flaky
 * @property {Result[]} results
 */

const TONES = { failing: "bad", passing: "good", gone: "quiet", unfinished: "warn" };

const WHY_NOT = {
  gone: "it was deleted",
  failing: "it fails",
  "failing-copy": "its prompt fails in another case",
  copy: "another case has the same prompt",
  alone: "the model was offered no other tool",
  old: "it has not run for 14 days longer than the tool",
  "left-out": "a later full run of its job left it out",
  "other-tool": "it passed by calling another tool",
  "no-call": "it expects no call",
  trained: "the model was taught it",
  starter: "a starter gives its answer away",
  unfinished: "it has passed only in an unfinished run",
};

/** @param {Result} result */
function mark({ position, outcome, timestamp }) {
  const tone = outcome === "pass" ? "good" : "bad";
  const words = `${outcome}, ${utc(timestamp)}`;
  const attributes = { href: href("event", { position }), title: words, "aria-label": words };
  return h(`a.${tone}`, attributes, icon(tone));
}

/** @param {Case} row */
function named({ case_id, repo, target_host, state, flaky, results }) {
  const telling = results.findLast((result) => state !== "failing" || result.outcome === "fail");
  return [
    link("event", { position: (telling ?? results[0]).position }, case_id),
    " ",
    flaky && flakyMark(),
    target_host && sub(`tested by ${repo}`),
  ];
}

/** @param {Case} row */
const counts = ({ proof }) =>
  proof === "counts" ? "counts" : h("span.muted", null, `no: ${WHY_NOT[proof ?? "gone"]}`);

/** @param {Listing} listing */
export const caseTable = (listing) =>
  table({
    listing,
    title: "Cases",
    note: "As they stand now, whatever the period, with their last CI results on the main line, oldest first.",
    empty: "No CI case has run on the main line with this model.",
    columns: [
      { key: "case_id", label: "Case", kind: "name", cell: named },
      { ...personaColumn, minor: true },
      jobColumn,
      ...unseen("repo", "flaky"),
      {
        key: "state",
        label: "Now",
        cell: (/** @type {Case} */ r) => chip(TONES[r.state], r.state),
      },
      { key: "proof", label: "As proof", kind: "name", cell: counts },
      {
        key: "results",
        label: "Last results",
        by: null,
        minor: true,
        value: (/** @type {Case} */ row) => row.results.map((each) => each.outcome).join(" "),
        cell: (/** @type {Case} */ row) => h("span.strip", null, row.results.map(mark)),
      },
    ],
  });
