// Where a table's rows come from, one page at a time. Its search, order and page are kept in the
// address as ID.q, ID.sort and ID.page, or ID.cursor.

import { currentParams, remember } from "./address.js";
import { readText } from "./api.js";
import { count } from "./format.js";

/**
 * @typedef {Record<string, any>} Row
 * @typedef {Record<string, string | number | boolean | null | undefined>} Params
 * @typedef {{get(route: string, params: Params): Promise<any>}} View
 * @typedef {{key: string, value?(row: Row): any, order?(row: Row): any}} Column
 *
 * @typedef {object} Sheet One page of rows.
 * @property {Row[]} rows
 * @property {string} place Which rows they are, in words.
 * @property {Params | false} previous The settings that lead there.
 * @property {Params | false} next
 *
 * @typedef {object} Listing
 * @property {string} id
 * @property {Sheet} first As the address was when the page was drawn.
 * @property {() => Promise<Sheet>} read As it is now.
 * @property {() => Promise<Row[]>} all For a download.
 * @property {() => string} [order] A column's key, with a minus before it to descend.
 * @property {any} [reply] All of the server's first answer.
 */

const MOST_AT_ONCE = 10_000;
const MOST_OF_A_LOG = 1_000;
const collator = new Intl.Collator("en", { numeric: true });

/** @type {(id: string, name: string) => string | undefined} */
export const setting = (id, name) => currentParams()[`${id}.${name}`];

/** @type {(column: Column, row: Row) => any} */
export const valueOf = (column, row) =>
  (column.value ? column.value(row) : row[column.key]) ?? null;

/** @type {(listing: Listing) => boolean} */
export const isBlank = ({ id, first }) =>
  !(first.rows.length || first.previous || first.next || setting(id, "q"));

/** @type {(id: string) => number} */
const pageOf = (id) => Math.max(1, Number.parseInt(setting(id, "page") ?? "", 10) || 1);

/** @type {(route: string, params: Params) => Promise<any>} */
const ask = async (route, params) => JSON.parse(await readText(route, params));

/** @type {(rows: Row[], page: number, size: number, matching: number) => Sheet} */
function numberedSheet(rows, page, size, matching) {
  const start = (page - 1) * size;
  return {
    rows,
    place: matching
      ? `${count(start + 1)}–${count(start + rows.length)} of ${count(matching)}`
      : "No row matches the search.",
    previous: page > 1 && { page: page - 1 },
    next: page * size < matching && { page: page + 1 },
  };
}

/**
 * A list that the server searches, sorts and cuts into pages. Its rows are under `key`.
 * @param {View} view
 * @param {string} route
 * @param {Params} params
 * @param {{id: string, key?: string, sort?: string, size?: number}} options
 * @returns {Promise<Listing>}
 */
export async function served(view, route, params, { id, key = route, sort = "", size = 25 }) {
  const order = () => setting(id, "sort") ?? sort;
  const chosen = () => ({ ...params, search: setting(id, "q"), sort: order() });
  const wanted = () => ({ ...chosen(), limit: size, page: pageOf(id) });
  /** @type {(reply: any) => Sheet} */
  const sheet = (reply) => numberedSheet(reply[key], reply.page, size, reply.matching);
  async function all() {
    const [asked, pages] = [chosen(), /** @type {Row[][]} */ ([])];
    for (let matching = 1; pages.length * MOST_AT_ONCE < matching;) {
      const reply = await ask(route, { ...asked, limit: MOST_AT_ONCE, page: pages.length + 1 });
      pages.push(reply[key]);
      matching = reply.matching;
    }
    return pages.flat();
  }
  const reply = await view.get(route, wanted()).catch((error) => {
    // A wrong order in the address is no reason to withhold the rows.
    if (error.field !== "sort" || !setting(id, "sort")) throw error;
    remember({ [`${id}.sort`]: null });
    return view.get(route, wanted());
  });
  return {
    id,
    reply,
    first: sheet(reply),
    read: () => ask(route, wanted()).then(sheet),
    all,
    order,
  };
}

/**
 * A list that may be as long as the log, so it has one order and is never counted.
 * @param {View} view
 * @param {string} route
 * @param {Params} params
 * @param {{id: string, size?: number, rowOf?(row: Row): Row}} options
 * @returns {Promise<Listing>}
 */
export async function endless(view, route, params, { id, size = 25, rowOf = (row) => row }) {
  const trail = () => setting(id, "cursor")?.split("-") ?? []; // One for each earlier page.
  /** @type {(limit: number) => Params} */
  const wanted = (limit) => ({
    ...params,
    search: setting(id, "q"),
    cursor: trail().at(-1),
    limit,
  });
  /** @type {(reply: any) => Sheet} */
  const sheet = (reply) => ({
    rows: reply[id].map(rowOf),
    place: reply[id].length
      ? `Page ${trail().length + 1}`
      : reply.next_cursor
        ? "None so far. Next looks further back."
        : `No ${trail().length ? "further " : ""}row matches.`,
    previous: trail().length > 0 && { cursor: trail().slice(0, -1).join("-") },
    next: reply.next_cursor !== null && { cursor: [...trail(), reply.next_cursor].join("-") },
  });
  return {
    id,
    first: sheet(await view.get(route, wanted(size))),
    read: () => ask(route, wanted(size)).then(sheet),
    all: async () => sheet(await ask(route, wanted(MOST_OF_A_LOG))).rows,
  };
}

/**
 * Rows that are part of one answer, such as a report's. Those with no value sort last.
 * @param {Row[]} rows
 * @param {Column[]} columns
 * @param {{id: string, sort?: string, size?: number}} options
 * @returns {Listing}
 */
export function held(rows, columns, { id, sort = "", size = 25 }) {
  const order = () => setting(id, "sort") ?? sort;
  function chosen() {
    const words = (setting(id, "q") ?? "").toLowerCase().split(/\s+/);
    const found = rows.filter((row) => {
      const texts = columns.map((each) => valueOf(each, row)).filter((v) => typeof v === "string");
      const text = texts.join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const column = columns.find(({ key }) => key === order().replace(/^-/, ""));
    if (!column) return found;
    const sign = order().startsWith("-") ? -1 : 1;
    const keyed = found.map((row) => [column.order?.(row) ?? valueOf(column, row), row]);
    keyed.sort(([a], [b]) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
    });
    return keyed.map(([, row]) => row);
  }
  function sheet() {
    const found = chosen();
    const page = Math.max(1, Math.min(pageOf(id), Math.ceil(found.length / size)));
    return numberedSheet(found.slice((page - 1) * size, page * size), page, size, found.length);
  }
  return { id, first: sheet(), read: async () => sheet(), all: async () => chosen(), order };
}
