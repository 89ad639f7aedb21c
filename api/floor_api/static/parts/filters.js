// The row of filters over a page. Each one is a parameter in the address.

import { change, currentParams } from "../core/address.js";
import { h } from "../core/dom.js";

const LABELS = { repo: "Repo", model: "Model", persona: "Persona", mode: "Mode" };
const DATES = { since: "From", until: "To" };

const CHOICES = {
  repo: async (view) => (await view.get("names")).repos,
  model: async (view) => (await view.get("names")).models,
  persona: () => ["user", "admin", "any"],
  mode: () => ["ci", "wild"],
};

function control(name, label, tag, attributes, ...children) {
  function onchange({ target }) {
    // Other rows are coming, so every table goes back to its first page.
    const pages = Object.keys(currentParams()).filter((key) => /\.(page|cursor)$/.test(key));
    change({ ...Object.fromEntries(pages.map((key) => [key, null])), [name]: target.value });
  }
  const id = `filter-${name}`;
  return h(
    "div.filter",
    null,
    h("label", { for: id }, label),
    h(tag, { id, onchange, ...attributes }, children),
  );
}

/** A menu of `[value, text]` for one parameter. A value from the address is always among them. */
export function menu(name, label, choices, blank = "All") {
  const current = currentParams()[name] ?? "";
  const all = [["", blank], ...choices];
  if (!all.some(([value]) => value === current)) all.push([current, current]);
  const options = all.map(([value, text]) =>
    h("option", { value, selected: value === current }, text),
  );
  return control(name, label, "select", null, options);
}

function dateField(name) {
  const attributes = { type: "date", max: "9999-12-31", value: currentParams()[name] };
  const field = control(name, DATES[name], "input", attributes);
  // A browser reports the year 0002 on the way to 2026.
  const holdBack = (event) => /^0/.test(event.target.value) && event.stopPropagation();
  field.addEventListener("change", holdBack, { capture: true });
  return field;
}

export const filterRow = (...controls) =>
  h("div.filters", { role: "group", "aria-label": "Filters" }, controls);

/** `blank` words the choice of no filter where "All" would be untrue. */
export async function standardFilter(view, name, blank) {
  if (name in DATES) return dateField(name);
  const choices = (await CHOICES[name](view)).map((value) => [value, value]);
  return menu(name, LABELS[name], choices, blank);
}

export async function filters(view, names, blanks = {}, ...more) {
  return filterRow(
    await Promise.all(names.map((name) => standardFilter(view, name, blanks[name]))),
    more,
  );
}
