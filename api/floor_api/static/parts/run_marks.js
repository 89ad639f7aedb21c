// What sets a run apart from an ordinary, complete one.

import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { chip, tag } from "./marks.js";

function notes(run) {
  const all = [
    run.retracted && ["bad", "retracted"],
    !run.complete && ["warn", `incomplete: ${count(run.total)} of ${count(run.due)}`],
    run.scope && run.scope !== "full" && [null, run.scope],
    run.modes?.includes("wild") && [null, "wild"],
  ];
  return all.filter(Boolean);
}

export const runNotes = (run) =>
  notes(run)
    .map(([, words]) => words)
    .join(", ") || null;

export const runMarks = (run) =>
  h(
    "span.chips",
    null,
    notes(run).map(([tone, words]) => (tone ? chip(tone, words) : tag(words))),
  );
