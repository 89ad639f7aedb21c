// A table that sorts, searches, pages and downloads. Only one page of rows is ever in the document.

import { remember } from "../core/address.js";
import { ApiError } from "../core/api.js";
import { downloadCsv } from "../core/csv.js";
import { flatten, h } from "../core/dom.js";
import { NONE } from "../core/format.js";
import { held, isBlank, setting, valueOf } from "../core/listing.js";
import { cardHead, nothing } from "./layout.js";

const classOf = (column) => flatten([column.kind, column.minor && "minor"]).join(" ") || null;

function bodyRow(columns, row) {
  const cells = columns.map((column) => {
    const content = column.cell ? column.cell(row) : valueOf(column, row);
    return h("td", { class: classOf(column) }, content ?? NONE);
  });
  return h("tr", null, cells);
}

/**
 * A card that holds a table, of a `listing` or of `rows`. A column is
 * `{key, label, value, cell, by, order, kind, minor, optional}`: `value(row)` (default `row[key]`)
 * is downloaded, and `cell(row)` is shown. The server sorts it `by` a field (default `key`), unless
 * that is null. A column with no label is only downloaded, a minor one is left out on a phone, and
 * an optional one where no row has a value.
 */
export function table(settings) {
  const {
    title,
    note,
    columns,
    empty,
    listing = held(settings.rows, columns, settings),
  } = settings;
  const { id, first, order } = listing;
  const frame = (...content) => h("section.card.listing", { id, "aria-label": title }, content);
  const isPaged = Boolean(first.previous || first.next);
  const isSearched = setting(id, "q") !== undefined;
  if (isBlank(listing)) return frame(cardHead(title, note), nothing(empty ?? "Nothing here yet."));

  const labelled = columns.filter((column) => column.label);
  const sortKey = ({ key, by = key }) => order && (settings.listing ? by : key);
  const body = h("tbody");
  const place = h("span", { "aria-live": "polite" });
  let [sheet, isReading, isWanted] = [first, false, false];

  function complain(error) {
    if (!(error instanceof ApiError)) throw error;
    place.textContent = error.message;
    footer.hidden = false;
  }

  // One request at a time, however fast the reader types.
  async function set(changes) {
    const all = Object.entries({ page: null, cursor: null, ...changes });
    remember(Object.fromEntries(all.map(([name, value]) => [`${id}.${name}`, value])));
    isWanted = true;
    if (isReading) return;
    try {
      for (isReading = true; isWanted;) {
        isWanted = false;
        await listing.read().then((read) => isWanted || fill(read), complain);
      }
    } finally {
      isReading = false;
    }
  }

  const button = (label, onclick) => h("button", { type: "button", onclick }, label);
  const previous = button("Previous", () => set(sheet.previous));
  const next = button("Next", () => set(sheet.next));
  const heads = labelled.map((column) => {
    const key = sortKey(column);
    const resort = () => set({ sort: order() === key ? `-${key}` : key });
    const label = key ? button(column.label, resort) : column.label;
    return h("th", { scope: "col", class: classOf(column) }, label);
  });

  function fill(read) {
    sheet = read;
    const hasValue = (column) => sheet.rows.some((row) => valueOf(column, row) !== null);
    const visible = labelled.filter((column) => !column.optional || hasValue(column));
    body.replaceChildren(...sheet.rows.map((row) => bodyRow(visible, row)));
    place.textContent = sheet.place;
    const pressed = [previous, next].find((each) => each === document.activeElement);
    [previous.disabled, next.disabled] = [!sheet.previous, !sheet.next];
    if (pressed?.disabled) (pressed === next ? previous : next).focus();
    turning.hidden = !sheet.previous && !sheet.next;
    labelled.forEach((column, index) => {
      const key = sortKey(column);
      const isSorted = key && order().replace(/^-/, "") === key;
      heads[index].hidden = !visible.includes(column);
      heads[index].ariaSort = isSorted ? (order() === key ? "ascending" : "descending") : null;
    });
  }

  function download(rows) {
    const lines = rows.map((row) => columns.map((column) => valueOf(column, row)));
    downloadCsv(id, [columns.map(({ key }) => key), ...lines]);
  }

  const isSearchable = isSearched || (settings.isSearchable ?? (isPaged || first.rows.length > 10));
  const search = h("input", {
    id: `${id}-search`,
    type: "search",
    placeholder: "Search",
    maxlength: 256,
    "aria-label": `Search ${title}`,
    value: setting(id, "q"),
    oninput: () => set({ q: search.value }),
  });
  const onclick = () => listing.all().then(download, complain);
  const csv = h("button", { type: "button", "aria-label": `CSV of ${title}`, onclick }, "CSV");
  const turning = h("div.actions", null, previous, next);
  const footer = h("footer", { hidden: !isPaged && !isSearchable }, place, turning);
  fill(first);
  return frame(
    cardHead(title, note, h("div.actions", null, isSearchable && search, csv)),
    h(
      "div.scroll",
      { id: `${id}-rows` },
      h("table", null, h("thead", null, h("tr", null, heads)), body),
    ),
    footer,
  );
}
