// What changed between two runs, and whether it could be chance.

import { link, pick } from "../core/address.js";
import { h } from "../core/dom.js";
import { bothRates, count, day, pValue, percent, plural } from "../core/format.js";
import { personaColumn, tool } from "../parts/columns.js";
import { filterRow, menu, standardFilter } from "../parts/filters.js";
import { callout, figures, heading, tabs } from "../parts/layout.js";
import { RUN_TABS } from "../parts/tab_sets.js";
import { table } from "../parts/table.js";

const LISTS = {
  regressed: ["Regressed", "Passed in the base, fails in the head."],
  fixed: ["Fixed", "Failed in the base, passes in the head."],
  added: ["Added", "Only the head ran these."],
  removed: ["Removed", "Only the base ran these."],
};

function reading({ verdict, regressed, fixed, added, removed, p_value: p }) {
  const unshared = added.length + removed.length;
  const aside = unshared
    ? ` ${plural(unshared, "case")} ran in only one of the two, and cannot be compared.`
    : "";
  if (verdict === "same") {
    return callout("quiet", "No case that both runs have changed its outcome.", aside.trim());
  }
  const mended = fixed.length ? plural(fixed.length, "was", "were") : "none was";
  const changes = `${plural(regressed.length, "case")} regressed and ${mended} fixed.`;
  if (verdict === "unclear") {
    return callout(
      regressed.length ? "warn" : "quiet",
      changes,
      `Neither run can be called better, since chance alone could do that (${pValue(p)}).${aside}`,
    );
  }
  return callout(
    verdict === "worse" ? "bad" : "good",
    `The head is ${verdict}: ${changes}`,
    `A difference this one-sided is unlikely to be chance (${pValue(p)}).${aside}`,
  );
}

/** One side's models, and the one to compare, which is undefined until the reader says. */
async function modelsOf(view, side) {
  const { repo, [side]: run_id, [`${side}_model`]: asked } = view.params;
  const { runs } = run_id ? await view.get("runs", { run_id, repo }) : { runs: [] };
  const models = [...new Set(runs.flatMap((run) => run.models))];
  return { models, model: models.length > 1 ? models.find((name) => name === asked) : models[0] };
}

function pickers(side, label, runs, { models }) {
  const words = (run) => `${run.run_id} (${run.retracted ? "retracted" : day(run.ended_at)})`;
  const choices = new Map(runs.map((run) => [run.run_id, words(run)]));
  return [
    menu(side, label, [...choices], "Choose a run"),
    models.length > 1 &&
      menu(
        `${side}_model`,
        `${label} model`,
        models.map((model) => [model, model]),
        "Choose a model",
      ),
  ];
}

function changeTable(id, rows, model) {
  const [title, note] = LISTS[id];
  const named = ({ position, case_id }) =>
    position ? link("event", { position }, case_id) : case_id;
  const columns = [
    { key: "case_id", label: "Case", kind: "name", cell: named },
    ...tool({ model }),
    personaColumn,
  ];
  return rows.length > 0 && table({ id, title, note, rows, columns });
}

async function comparison(view, sides) {
  const { base, head, repo } = view.params;
  if (!base || !head)
    return callout(
      "quiet",
      "Choose two runs.",
      "The base is the earlier one, and the head the one to judge.",
    );
  const open = sides.findIndex(({ models, model }) => models.length && !model);
  if (open >= 0) {
    const words = `${[base, head][open]} holds results of ${sides[open].models.join(", ")}.`;
    return callout("quiet", "Which model? Choose one above.", words);
  }
  const [base_model, head_model] = sides.map((side) => side.model);
  let result;
  try {
    result = await view.get("compare", { base, head, repo, base_model, head_model });
  } catch (error) {
    if (![400, 404, 409].includes(error.status)) throw error;
    return callout("warn", "These runs cannot be compared.", error.message);
  }
  const side = (label, run_id, run) => [
    h("span", null, `${label}: `, link("run", { run_id, repo }, run_id)),
    percent(run.pass_rate),
    [
      `${count(run.passed)} of ${plural(run.total, "result")}, with ${run.model}`,
      bothRates(run) && `; ${bothRates(run)}`,
    ],
  ];
  return [
    reading(result),
    figures([
      side("Base", base, result.base),
      side("Head", head, result.head),
      ["Regressed", count(result.regressed.length)],
      ["Fixed", count(result.fixed.length)],
    ]),
    Object.keys(LISTS).map((id) =>
      changeTable(id, result[id], id === "removed" ? base_model : head_model),
    ),
  ];
}

export async function render(view) {
  const { params } = view;
  const sides = await Promise.all(["base", "head"].map((side) => modelsOf(view, side)));
  const [{ runs }, repoMenu, content] = await Promise.all([
    view.get("runs", { repo: params.repo, mode: "ci", limit: 200 }),
    standardFilter(view, "repo"),
    comparison(view, sides),
  ]);
  return [
    heading(
      "Runs",
      "Two runs, case by case. A case passes in a run if all its results there pass.",
    ),
    tabs(RUN_TABS, "compare", pick(params, "repo")),
    filterRow(
      repoMenu,
      pickers("base", "Base", runs, sides[0]),
      pickers("head", "Head", runs, sides[1]),
    ),
    content,
  ];
}
