// The pieces that pages are laid out with.

import { href } from "../core/address.js";
import { h } from "../core/dom.js";
import { asText } from "../core/exact.js";

export const heading = (title, lead, ...beside) =>
  h(
    "header.heading",
    null,
    h("div", null, h("h1", null, title), lead && h("p", null, lead)),
    beside,
  );

export const cardHead = (title, note, ...beside) =>
  h("header", null, h("div", null, h("h2", null, title), note && h("p", null, note)), beside);

export const card = (title, note, ...content) =>
  h("section.card", { "aria-label": title }, cardHead(title, note), content);

export const columns = (...cards) => h("div.columns", null, cards);

export const nothing = (...words) => h("p.nothing", null, words);

export const sub = (...words) => h("span.sub", null, words);

/** A sentence that matters. `tone` is good, warn, bad or quiet. */
export const callout = (tone, title, ...words) =>
  h(`div.callout.${tone}`, null, h("strong", null, title), words.length > 0 && h("p", null, words));

/** Links to sibling pages, given as `{page: label}`. */
export function tabs(pages, current, params = {}) {
  const links = Object.entries(pages).map(([page, label]) =>
    h("a", { href: href(page, params), "aria-current": page === current && "page" }, label),
  );
  return h("nav.tabs", { "aria-label": "Views" }, links);
}

function pairs(selector, entries) {
  const known = entries.filter(([, value]) => (value ?? false) !== false);
  const items = known.map(([label, value, note]) =>
    h("div", null, h("dt", null, label), h("dd", null, value, note && sub(note))),
  );
  return h(selector, null, items);
}

/** `[label, value]` pairs; those with no value are left out. */
export const facts = (entries) => pairs("dl.facts", entries);

/** A row of large figures, each `[label, value, note]`. */
export const figures = (entries) => pairs("dl.figures", entries);

/** Text or JSON exactly as it came, under a label. */
export function quoted(label, value) {
  const text = asText(value);
  const body = text.trim() ? h("pre", { tabindex: 0 }, text) : h("p.blank", null, "Empty");
  return h("figure.quoted", null, h("figcaption", null, label), body);
}

export const fold = (id, summary, ...content) =>
  h("details", { id }, h("summary", null, summary), content);
