// The address bar holds the page and all its settings, so any view can be shared.

import { h } from "./dom.js";

let listener = () => {};
let query = location.search;

/** A query string of the parameters that have a value. */
export function queryOf(params) {
  const given = Object.entries(params).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const currentParams = () =>
  Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value));

export const pick = (params, ...names) =>
  Object.fromEntries(names.map((name) => [name, params[name]]));

export const href = (page, params = {}) =>
  `./${queryOf({ page: page === "overview" ? null : page, ...params })}`;

export const link = (page, params, ...children) => h("a", { href: href(page, params) }, children);

const changed = (changes) => `./${queryOf({ ...currentParams(), ...changes })}`;

function visit(address) {
  history.replaceState({ scrollY }, "");
  if (new URL(address, location.href).href !== location.href) history.pushState(null, "", address);
  query = location.search;
}

/** The server's address, as this browser reaches it. */
export const floorUrl = () => new URL(".", location.href).href.slice(0, -1);

/** Load this page again, and show it from its top. */
export const reopen = () => listener(0);

/** Load this page again where it is, with any other parameters. */
export function change(changes = {}) {
  visit(changed(changes));
  listener();
}

/** Note a setting that the page has already applied by itself. */
export function remember(changes) {
  history.replaceState(null, "", changed(changes));
  query = location.search;
}

/** Follow the dashboard's own links without a reload. `open` is given the height to scroll to. */
export function onNavigate(open) {
  listener = open;
  window.addEventListener("popstate", ({ state }) => {
    if (query !== location.search) open(state?.scrollY ?? 0);
    query = location.search;
  });
  document.addEventListener("click", (click) => {
    const anchor = click.target.closest("a[href^='./']");
    if (!anchor || click.ctrlKey || click.metaKey || click.shiftKey || click.altKey) return;
    click.preventDefault();
    visit(anchor.href);
    open(0);
  });
}
