// How far are we from 100%, and what do we fix next?

import { link, pick } from "../core/address.js";
import { h } from "../core/dom.js";
import { isSignificant, plural } from "../core/format.js";
import { PAGE_SIZE } from "../core/view.js";
import { barList } from "../parts/charts.js";
import { passRate, rulesColumn, rulesOf, tool, unseen } from "../parts/columns.js";
import { causeLines, nextCommand } from "../parts/diagnosis.js";
import { filters } from "../parts/filters.js";
import { hero, stateBar } from "../parts/hero.js";
import { callout, card, heading, nothing, sub } from "../parts/layout.js";
import { tag } from "../parts/marks.js";
import { noticeCard } from "../parts/notices.js";
import { table } from "../parts/table.js";
import { welcome } from "../parts/welcome.js";

const MOST_NOTICES = 6;

const keyOf = ({ repo, tool, target_host }) =>
  JSON.stringify(target_host ? [null, target_host, tool] : [repo, null, tool]);

// A stale tool's fails are too old to act on.
function fixFirst({ tools }, diagnoses) {
  const failing = new Set(tools.filter((row) => row.state === "failing").map(keyOf));
  const why = (row) => [
    causeLines(row.causes[0], row),
    h("code.next", null, nextCommand(row)),
    row.target_host && sub(`in ${row.repo}, which tests it`),
  ];
  return table({
    id: "fix-first",
    title: "Fix first",
    note: "Tools with the most failing cases now. Run the command in the tool's repo.",
    empty: "No tool is failing.",
    rows: diagnoses
      .filter((row) => failing.has(keyOf(row)))
      .map((row) => ({ ...row.causes[0], ...row })),
    pageSize: 7,
    isSearchable: false,
    columns: [
      ...tool(),
      { key: "fail_category", label: "Why, and what to run", kind: "prose", cell: why },
      { key: "command", value: nextCommand },
      ...unseen("called_tool", "wrong_argument", "cases", "failing_since", "commit"),
    ],
  });
}

function leads(view, model, diagnoses) {
  const rows = (route, key) =>
    view.background(route, { model, limit: PAGE_SIZE }).value?.[key] ?? [];
  const [flaky, gaps] = [rows("flaky", "flaky"), rows("persona-gaps", "gaps")];
  const inUse = rows("real-use", "tools").filter((row) => row.clear);
  const fresh = diagnoses.reduce((total, row) => total + row.newly_failing, 0);
  const lead = (number, noun, words, page, params) =>
    number > 0 &&
    h(
      "li",
      null,
      h("div", null, link(page, { model, ...params }, plural(number, noun)), sub(words)),
    );
  const entries = [
    lead(fresh, "newly failing case", "Passed until their latest run", "failures", {
      "failures.sort": "streak",
    }),
    lead(inUse.length, "callable tool", "Passing in CI, and failing in real use", "real_use"),
    lead(
      flaky.filter((row) => row.confirmed).length,
      "flaky case",
      "Passing and failing by turns",
      "flaky",
    ),
    lead(
      gaps.filter((row) => isSignificant(row.p_value)).length,
      "persona gap",
      "User and admin differ by more than chance",
      "personas",
    ),
  ];
  return entries.some(Boolean) && card("Also worth a look", null, h("ul.entries", null, entries));
}

function repaired({ tools, model }) {
  const rows = tools.filter((row) => rulesOf(row).length > 0);
  return (
    rows.length > 0 &&
    table({
      id: "repaired",
      title: "Tools that need repairs",
      note: "In their last runs. A rule that fires often points to a description that should say more.",
      rows,
      sort: "pass_rate_raw",
      pageSize: 7,
      columns: [...tool({ model }), ...passRate, ...rulesColumn(rows)],
    })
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
  const [health, milestone, { notices }, models, controls] = await Promise.all([
    view.get("health"),
    view.get("milestone", pick(view.params, "model")),
    view.get("notices"),
    view.all("models"),
    filters(view, ["model"], { model: "The floor model" }),
  ]);
  // The marker that `doctor` sends is no result to look at.
  if (!milestone.total && models.every((row) => row.model === "doctor")) {
    const alerts = notices.length > 0 && noticeCard(notices, MOST_NOTICES);
    return [welcome(health, models.length > 0), alerts];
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
  const diagnoses = await view.all("diagnoses", { model });
  return [
    top,
    hero(milestone, view.background("milestone/history", { model }), { model }),
    h(
      "div.columns.lopsided.tasks",
      null,
      fixFirst(milestone, diagnoses),
      h("div.pile", null, noticeCard(notices, MOST_NOTICES), leads(view, model, diagnoses)),
    ),
    repaired(milestone),
    repoBars(milestone),
  ];
}
