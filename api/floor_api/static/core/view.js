// One drawing of a page: its parameters, and what it read, to tell whether a redraw is news.

import { queryOf } from "./address.js";
import { ApiError, readText } from "./api.js";
import { pause } from "./live.js";

const GOOD_FOR_MS = 300_000; // Time alone can make a tool stale, or a repo silent.
const [LEAST_REST_MS, MOST_REST_MS] = [1_000, 15_000];

const slowReads = new Map(); // The latest for each route.

export class View {
  /** A page that holds a form, or that cannot change, sets this to false. */
  isLive = true;
  #answers = new Map();
  #asked = new Map(); // Parts of a page that need the same answer share one request.
  #goodUntil = Date.now() + GOOD_FOR_MS;
  #redraw;
  #hasNews;

  /** `redraw` shows a slow answer. Unless it `hasNews`, the view is drawn for just that. */
  constructor(params, redraw, hasNews = true) {
    this.params = params;
    this.#redraw = redraw;
    this.#hasNews = hasNews;
  }

  /** A parameter that the page cannot do without. */
  need(name) {
    if (!this.params[name]) throw new ApiError(400, `This page's address needs a ${name}.`);
    return this.params[name];
  }

  async get(route, params = {}, parse = JSON.parse) {
    const key = route + queryOf(params);
    if (!this.#asked.has(key)) this.#asked.set(key, readText(route, params));
    const text = await this.#asked.get(key);
    this.#answers.set(key, text);
    return parse(text);
  }

  /** A slow route's last answer as `{value}`, `{error}` or `{}`. A new answer redraws the page. */
  background(route, params = {}) {
    const key = route + queryOf(params);
    if (slowReads.get(route)?.key !== key) slowReads.set(route, { key, isWanted: true });
    const read = slowReads.get(route);
    read.isWanted ||= this.#hasNews;
    if (!read.isBusy) this.#readWhileWanted(read, route, params);
    this.#answers.set(key, read.text ?? read.error?.message);
    return { value: read.text && JSON.parse(read.text), error: read.error };
  }

  async #readWhileWanted(read, route, params) {
    for (read.isBusy = true; read.isWanted;) {
      read.isWanted = false;
      const [known, started] = [read.text, performance.now()];
      await readText(route, params)
        .then((text) => Object.assign(read, { text, error: undefined }))
        .catch((error) => Object.assign(read, { text: undefined, error }));
      const rest = Math.max(LEAST_REST_MS, 10 * (performance.now() - started));
      // A redraw that fails is reported by the live loop, which also tries it again.
      const isNew = !known || read.text !== known;
      while (isNew && !(await this.#redraw().catch(() => true))) await pause(300);
      await pause(Math.min(rest, MOST_REST_MS));
    }
    read.isBusy = false;
  }

  /** Whether what it read could have changed though the log has not. */
  get isDue() {
    return Date.now() >= this.#goodUntil;
  }

  sameAs(earlier) {
    return (
      this.#answers.size === earlier.#answers.size &&
      [...this.#answers].every(([key, text]) => earlier.#answers.get(key) === text)
    );
  }
}
