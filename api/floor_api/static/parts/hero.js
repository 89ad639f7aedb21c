// The milestone at the top of the overview: both shares, their history, and the pace.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, day, decimal, percent, plural, signed } from "../core/format.js";
import { milestoneChart, stackedBar } from "./charts.js";
import { sub } from "./layout.js";
import { STATES, chip, stateChip } from "./marks.js";

export const stateBar = ({ by_state, total }) =>
  stackedBar(Object.entries(STATES).map(([state, { tone }]) => [tone, by_state[state] / total]));

function progress(points) {
  const first = points.find((point) => point.callable > 0);
  if (!first || first === points.at(-1)) return null;
  const gained = points.at(-1).callable - first.callable;
  const change = gained
    ? `${signed(gained)} ${Math.abs(gained) === 1 ? "tool" : "tools"}`
    : "No change";
  return `${change} since ${day(first.day)}`;
}

function paceLine({ deadline, per_week, needed_per_week: needed, behind }, [first]) {
  const need =
    needed === null
      ? `The deadline of ${deadline} has passed.`
      : needed === 0
        ? `Every tool is callable; the deadline is ${deadline}.`
        : `100% by ${deadline} takes ${decimal(needed, 1)} a week.`;
  return h(
    "p.wide",
    null,
    h("b", null, `Pace: ${signed(per_week, 1)} callable tools a week`),
    ` since ${day(first.day)}${first.callable ? "" : ", when there were none"}. ${need} `,
    behind && chip("warn", "behind"),
  );
}

export function hero(milestone, history, scope) {
  const { total, callable, share, proven, proven_share } = milestone;
  const figure = (title, number, part, note) =>
    h(
      "div",
      null,
      h("h2", null, title),
      h("p.share", null, percent(part)),
      h("p", null, h("b", null, `${count(number)} of ${plural(total, "tool")}`)),
      h("p.muted", null, note),
    );
  // The history is read less often, so its last day takes the figure that stands beside it.
  const points = history.value?.points.map((point, index, all) =>
    index === all.length - 1 ? { ...point, total, callable, share, proven, proven_share } : point,
  );
  const states = Object.entries(STATES).map(([state, { meaning }]) =>
    h(
      "li",
      null,
      link(
        "states",
        { ...scope, state },
        stateChip(state),
        h("b", null, count(milestone.by_state[state] ?? 0)),
        sub(meaning),
      ),
    ),
  );
  const waiting = history.error
    ? `No history: ${history.error.message}`
    : "Loading the last 30 days…";
  return h(
    "section.card.hero",
    { "aria-label": "Milestone" },
    figure("Callable", callable, share, [
      "Steady, with no failing case. ",
      points && progress(points),
    ]),
    figure("Proven", proven, proven_share, [
      "Callable, on 10 real cases or more: the dashed line. ",
      link("states", { ...scope, proven: true }, "See which."),
    ]),
    points ? milestoneChart(points) : h("p.awaited", null, waiting),
    history.value?.pace && paceLine(history.value.pace, points),
    h("div.wide", null, stateBar(milestone), h("ul.states", null, states)),
  );
}
