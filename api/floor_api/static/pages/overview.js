// How far are we from 100%, and what do we fix next?

import { link, pick } from "../core/address.js";
import { h } from "../core/dom.js";
import { plural } from "../core/format.js";
import { isBlank, served } from "../core/listing.js";
import { barList } from "../parts/charts.js";
import { passRate, rulesColumn, tool, unseen } from "../parts/columns.js";
import { copyButton } from "../parts/copy.js";
import { adviceOf, causeLines, nextCommand } from "../parts/diagnosis.js";
import { filters } from "../parts/filters.js";
import { hero, stateBar } from "../parts/hero.js";
import { callout, card, heading, nothing, sub } from "../parts/layout.js";
import { tag } from "../parts/marks.js";
import { noticeCard } from "../parts/notices.js";
import { table } from "../parts/table.js";
import { welcome } from "../parts/welcome.js";

const [MOST_NOTICES, MOST_TOOLS] = [6, 5];

function nextStep(row) {
  const line = nextCommand(row);
  const code = h("code", null, line);
  return [
    causeLines(row.cause, row),
    h("p.advice", null, adviceOf(row)),
    line && h("div.next", null, code, copyButton("command", code)),
  ];
}

// A stale tool's fails are too old to act on.
async function fixFirst(view, model) {
  const cause = (key) => ({ key, value: (row) => row.cause[key] });
  const shown = { id: "fix-first", size: MOST_TOOLS };
  return table({
    listing: await served(view, "diagnoses", { model, stale: false }, shown),
    title: "Fix first",
    note: "Tools with the most failing cases now. Run the command in the repo that tests the tool.",
    empty: "No tool is failing.",
    isSearchable: false,
    columns: [
      ...tool(),
      { key: "step", label: "Why, and what to do", kind: "prose", cell: nextStep },
      { key: "command", value: nextCommand },
      ...["fail_category", "called_tool", "wrong_argument"].map(cause),
      ...unseen("advice", "cases", "failing_since", "commit"),
    ],
  });
}

function leads(view, model) {
  function lead(route, filter, page, noun, words) {
    const params = { model, [filter]: true };
    const number = view.background(route, { ...params, page: 1, limit: 1 }).value?.matching;
    const target = link(page, params, plural(number, noun));
    return number > 0 && h("li", null, h("div", null, target, sub(words)));
  }
  const entries = [
    lead("failures", "new", "failures", "newly failing case", "Passed until their latest run"),
    lead(
      "real-use",
      "clear",
      "real_use",
      "callable tool",
      "Passing in CI, and failing in real use",
    ),
    lead("flaky", "confirmed", "flaky", "flaky case", "Passing and failing by turns"),
    lead(
      "persona-gaps",
      "clear",
      "personas",
      "persona gap",
      "User and admin differ by more than chance",
    ),
  ];
  return entries.some(Boolean) && card("Also worth a look", null, h("ul.entries", null, entries));
}

const repairedTable = (listing) =>
  !isBlank(listing) &&
  table({
    listing,
    title: "Tools that need repairs",
    note: "In their last runs. A rule that fires often points to a description that should say more.",
    isSearchable: false,
    columns: [...tool(pick(listing.reply, "model")), ...passRate, rulesColumn],
  });

function repoBars({ model, repos, hosts }) {
  const bars = [...repos, hosts]
    .filter((row) => row.total)
    .sort((a, b) => a.share - b.share)
    .map((row) => [
      row.repo
        ? link("states", { repo: row.repo, model }, row.repo)
        : link("states", { model, kind: "host" }, h("i", null, "Host tools")),
      stateBar(row),
      `${row.callable} of ${row.total}; ${row.proven} proven`,
    ]);
  return card(
    "Repos",
    "Callable tools in each, furthest from done first.",
    h("div.newspaper", null, barList(bars)),
  );
}

export async function render(view) {
  const asked = { model: view.params.model, repaired: true };
  const shown = { id: "repaired", key: "tools", sort: "pass_rate_raw", size: MOST_TOOLS };
  const [health, repaired, notices, { models }, controls] = await Promise.all([
    view.get("health"),
    served(view, "milestone/tools", asked, shown),
    view.get("notices", { limit: MOST_NOTICES }),
    view.get("names"),
    filters(view, ["model"], { model: "The floor model" }),
  ]);
  const milestone = repaired.reply;
  // The marker that `doctor` sends is no result to look at.
  if (!milestone.total && models.every((name) => name === "doctor")) {
    const alerts = notices.matching > 0 && noticeCard(notices);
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
    return [top, card("Not tested", null, why), noticeCard(notices)];
  }
  const first = await fixFirst(view, model);
  return [
    top,
    hero(milestone, view.background("milestone/history", { model }), { model }),
    h(
      "div.columns.lopsided.tasks",
      null,
      first,
      h("div.pile", null, noticeCard(notices), leads(view, model)),
    ),
    repairedTable(repaired),
    repoBars(milestone),
  ];
}
