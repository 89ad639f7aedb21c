// Charts in SVG. Places are percentages, so they fit any width while their text keeps its size.

import { h, svg } from "../core/dom.js";
import { DAY_MS, bothRates, count, day, percent } from "../core/format.js";
import { nothing } from "./layout.js";
import { byCase } from "./marks.js";

const MOST_DOTS = 45;
const LEVELS = [1, 0.75, 0.5, 0.25, 0];

/** A chart of shares. A point is `{x, y, low, high, second, words}`, with `x` from 0 to 1. */
function chart({ label, points, ticks, hasDots = true }) {
  const across = (x) => x * 100;
  const down = (y) => (1 - y) * 100;
  const trace = (list, key) =>
    list.map((point) => `${across(point.x)},${down(point[key])}`).join(" ");

  const grid = LEVELS.map((level) => {
    const y = `${down(level)}%`;
    return [
      svg("line", { class: "grid", x2: "100%", y1: y, y2: y }),
      svg("text", { x: -10, y, dy: 4, "text-anchor": "end" }, `${Math.round(level * 100)}%`),
    ];
  });
  const axis = ticks.map(([x, text]) =>
    svg("text", { x: `${across(x)}%`, y: "100%", dy: 20, "text-anchor": "middle" }, text),
  );
  const shade =
    points[0].low === undefined
      ? `${trace(points, "y")} ${across(points.at(-1).x)},100 ${across(points[0].x)},100`
      : `${trace(points, "high")} ${trace([...points].reverse(), "low")}`;
  const dots = points.map((point, index) => {
    const at = { cx: `${across(point.x)}%`, cy: `${down(point.y)}%` };
    const isShown = (hasDots && points.length <= MOST_DOTS) || index === points.length - 1;
    return svg(
      "g",
      { class: isShown ? "point" : "point unmarked" },
      svg("title", null, point.words),
      points.length === 1 &&
        point.low !== undefined &&
        svg("line", {
          class: "whisker",
          x1: at.cx,
          x2: at.cx,
          y1: `${down(point.low)}%`,
          y2: `${down(point.high)}%`,
        }),
      svg("circle", { class: "reach", r: 12, ...at }),
      svg("circle", { class: "dot", r: 3, ...at }),
    );
  });
  const summary = `${label}. From ${points[0].words}; to ${points.at(-1).words}.`;
  return h(
    "div.chart",
    null,
    svg(
      "svg",
      { role: "img", "aria-label": summary },
      grid,
      axis,
      svg(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
        svg("polygon", { class: "shade", points: shade }),
        svg("polyline", { class: "line", points: trace(points, "y") }),
        points[0].second !== undefined &&
          svg("polyline", { class: "line second", points: trace(points, "second") }),
      ),
      dots,
    ),
  );
}

/** Places for days along an axis, and up to four labels on whole days. */
function dayAxis(rows) {
  const first = Date.parse(rows[0].day);
  const span = (Date.parse(rows.at(-1).day) - first) / DAY_MS;
  const place = (offset) => (span ? offset / span : 0.5);
  const offsets = new Set([0, 1, 2, 3].map((n) => Math.round((span * n) / 3)));
  return {
    x: (row) => place((Date.parse(row.day) - first) / DAY_MS),
    ticks: [...offsets].map((offset) => [place(offset), day(first + offset * DAY_MS)]),
  };
}

function ratePoint(x, name, stats) {
  const { pass_rate: y, by_case_low: low, by_case_high: high } = stats;
  const counts = `${count(stats.passed)} of ${count(stats.total)}`;
  const words = [`${name}: ${percent(y)}, ${counts} (${byCase(stats)})`, bothRates(stats)];
  return { x, y, low, high, words: words.filter(Boolean).join("; ") };
}

export function milestoneChart(history) {
  const rows = history.filter((row) => row.share !== null);
  if (!rows.length) return nothing("No history yet.");
  const { x, ticks } = dayAxis(rows);
  const points = rows.map((row) => ({
    x: x(row),
    y: row.share,
    second: row.proven_share,
    words: `${day(row.day)}: ${count(row.callable)} callable and ${count(row.proven)} proven, of ${count(row.total)}`,
  }));
  return chart({ label: "The milestone by day", points, ticks, hasDots: false });
}

export function trendChart(trend) {
  const rows = trend.filter((row) => row.total);
  if (!rows.length) return nothing("No results in this period.");
  const { x, ticks } = dayAxis(rows);
  const points = rows.map((row) => ratePoint(x(row), day(row.day), row));
  return chart({ label: "Pass rate by day", points, ticks });
}

/** Tool counts are spaced evenly, since sweeps step by ever larger amounts. */
export function toolCountChart(rows) {
  const x = (index) => (index + 0.5) / rows.length;
  const every = Math.ceil(rows.length / 12);
  const points = rows.map((row, index) =>
    ratePoint(x(index), `${row.tools_in_context} tools`, row),
  );
  const ticks = rows
    .map((row, index) => [x(index), count(row.tools_in_context)])
    .filter((_, index) => index % every === 0);
  return chart({ label: "Pass rate by tools in context", points, ticks });
}

/** One bar in parts, each `[tone, share]`. The words beside it carry the figures. */
export function stackedBar(parts) {
  const pieces = parts
    .filter(([, share]) => share > 0)
    .map(([tone, share]) => {
      const piece = h(`span.${tone}`);
      piece.style.flexGrow = share * 1000;
      return piece;
    });
  return h("span.stack", { "aria-hidden": "true" }, pieces);
}

/** A list of bars, each `[label, bar, figure]`. */
export const barList = (rows) =>
  h(
    "ul.bars",
    null,
    rows.map(([label, bar, figure]) =>
      h("li", null, h("span.label", null, label), bar, h("span.figure", null, figure)),
    ),
  );

/** Bars for `[label, count]` pairs, the longest filling the width. */
export function countBars(pairs) {
  const most = Math.max(...pairs.map(([, number]) => number));
  const bar = (number) =>
    stackedBar([
      ["plain", number / most],
      ["rest", 1 - number / most],
    ]);
  return barList(pairs.map(([label, number]) => [label, bar(number), count(number)]));
}
