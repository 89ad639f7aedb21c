// How far are we from 100%, and what do we fix next?

import { link, pick } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, day, percent, plural, signed } from "../core/format.js";
import { barList, milestoneChart, stackedBar } from "../parts/charts.js";
import { commonestCause, passRate, tool } from "../parts/columns.js";
import { filters } from "../parts/filters.js";
import { callout, card, heading, nothing, sub } from "../parts/layout.js";
import { STATES, causeOf, stateChip, tag } from "../parts/marks.js";
import { noticeCard } from "../parts/open_notices.js";
import { table } from "../parts/table.js";
import { welcome } from "../parts/welcome.js";

const MOST_NOTICES = 6;

const keyOf = (row) =>
  JSON.stringify([row.target_host ? null : row.repo, row.target_host ?? null, row.tool]);

function stateBar(tools) {
  const share = (state) => tools.filter((row) => row.state === state).length / tools.length;
  return stackedBar(Object.entries(STATES).map(([state, { tone }]) => [tone, share(state)]));
}

function progress(points) {
  const first = points.find((point) => point.callable > 0);
  if (!first || first === points.at(-1)) return null;
  const gained = points.at(-1).callable - first.callable;
  const change = gained
    ? `${signed(gained)} ${Math.abs(gained) === 1 ? "tool" : "tools"}`
    : "No change";
  return `${change} since ${day(first.day)}`;
}

function hero(milestone, history, scope) {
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
    figure("Callable", callable, share, ["No case fails. ", points && progress(points)]),
    figure("Proven", proven, proven_share, "Callable, on 10 real cases or more: the dashed line."),
    points ? milestoneChart(points) : h("p.awaited", null, waiting),
    h("div.wide", null, stateBar(milestone.tools), h("ul.states", null, states)),
  );
}

function fixFirst(milestone, failures) {
  const { model } = milestone;
  const failuresOf = Map.groupBy(failures, keyOf);
  const rows = milestone.tools
    .filter((row) => row.state === "failing")
    .sort((a, b) => b.failed - a.failed || a.pass_rate - b.pass_rate);
  function cause(row) {
    const words = commonestCause.value(row);
    const own = failuresOf.get(keyOf(row)) ?? [];
    const failure = own.find((each) => causeOf(each) === words) ?? own[0];
    return [words, failure && sub(link("event", { position: failure.position }, "See a failure"))];
  }
  return table({
    id: "fix-first",
    title: "Fix first",
    note: "Failing tools, by how often they failed in their last five runs.",
    empty: "No tool has a case that fails.",
    rows,
    pageSize: 6,
    isSearchable: false,
    columns: [
      ...tool(() => ({ model })),
      { ...commonestCause, kind: null, minor: false, cell: cause },
      ...passRate,
    ],
  });
}

function leads(model, failures, flaky, personas) {
  const gaps = personas.filter((row) => row.p_value < 0.05);
  const fresh = failures.filter((row) => row.streak === 1);
  const entry = (target, words) => h("li", null, h("div", null, target, sub(words)));
  if (!fresh.length && !flaky.length && !gaps.length) return null;
  return card(
    "Also worth a look",
    null,
    h(
      "ul.entries",
      null,
      fresh.length > 0 &&
        entry(
          link(
            "failures",
            { model, "failures.sort": "streak" },
            plural(fresh.length, "newly failing case"),
          ),
          "Began to fail with their latest result",
        ),
      flaky.length > 0 &&
        entry(
          link("flaky", { model }, plural(flaky.length, "flaky case")),
          "Passing and failing by turns",
        ),
      gaps.length > 0 &&
        entry(
          link("personas", { model, mode: "ci" }, plural(gaps.length, "persona gap")),
          "User and admin differ by more than chance",
        ),
    ),
  );
}

function repoBars(milestone) {
  const rows = [...Map.groupBy(milestone.tools, (row) => row.repo)].map(([repo, tools]) => {
    const callable = tools.filter((row) => row.state === "callable").length;
    const proven = tools.filter((row) => row.proven).length;
    return { repo, tools, callable, proven, share: callable / tools.length };
  });
  const bars = rows
    .sort((a, b) => a.share - b.share)
    .map(({ repo, tools, callable, proven }) => [
      repo === null
        ? link("states", { model: milestone.model, kind: "host" }, h("i", null, "Host tools"))
        : link("states", { repo, model: milestone.model }, repo),
      stateBar(tools),
      `${callable} of ${tools.length}; ${proven} proven`,
    ]);
  return card(
    "Repos",
    "Callable tools in each, furthest from done first.",
    h("div.newspaper", null, barList(bars)),
  );
}

export async function render(view) {
  const health = await view.get("health");
  const scope = pick(view.params, "model");
  const [milestone, { notices }, controls] = await Promise.all([
    view.get("milestone", scope),
    view.get("notices"),
    filters(view, ["model"], { model: "The floor model" }),
  ]);
  if (!health.events_total && !milestone.total) {
    return [welcome(health), notices.length > 0 && noticeCard(notices, MOST_NOTICES)];
  }

  const { model } = milestone;
  const title = ["Overview", model?.startsWith("demo-") && [" ", tag("made-up demo data")]];
  const top = [
    heading(
      title,
      model && ["CI results on the main line, for ", h("code", null, model)],
      controls,
    ),
    health.status !== "ok" &&
      callout(
        "warn",
        "The server is degraded.",
        `${health.problems.join("; ")}. `,
        link("health", {}, "See its health."),
      ),
  ];
  if (milestone.by_state.untested === milestone.total) {
    const why = nothing(
      "The milestone counts CI results on the main line, and there are none for this model. ",
      milestone.total > 0
        ? link("states", { model }, `See the ${plural(milestone.total, "untested tool")}.`)
        : link("tools", {}, "See all results."),
    );
    return [top, card("Not tested", null, why), noticeCard(notices, MOST_NOTICES)];
  }
  const [failures, flaky, personas] = await Promise.all([
    view.all("failures", { model }),
    view.all("flaky", { model }).then((rows) => rows.filter((row) => row.confirmed)),
    view.all("personas", { model, mode: "ci" }),
  ]);
  return [
    top,
    hero(milestone, view.background("milestone/history", { model }), { model }),
    h(
      "div.columns.lopsided",
      null,
      fixFirst(milestone, failures),
      h("div.pile", null, noticeCard(notices, MOST_NOTICES), leads(model, failures, flaky, personas)),
    ),
    repoBars(milestone),
  ];
}
