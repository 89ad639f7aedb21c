// The server's list of what needs a person now.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { card, nothing, sub } from "./layout.js";
import { chip, when } from "./marks.js";

const TONES = { silent: "old", unjudged: "warn" };

function entry({ kind, repo, since, message, link: address }) {
  const { page, ...params } = Object.fromEntries(new URL(address, location.href).searchParams);
  const target = link(page, params, params.tool ?? repo ?? "This server");
  return h(
    "li",
    null,
    h("div.spread", null, target, chip(TONES[kind] ?? "bad", kind)),
    sub(message, " · ", when(since)),
  );
}

/** Of more than `most`, it shows each kind's first before any kind's second. */
export function noticeCard(notices, most = Infinity) {
  const kinds = [...Map.groupBy(notices, (notice) => notice.kind).values()];
  const ranked = kinds.flatMap((some) => some.map((notice, rank) => ({ notice, rank })));
  const first = ranked.sort((a, b) => a.rank - b.rank).slice(0, most);
  const shown = new Set(first.map(({ notice }) => notice));
  const entries = notices.filter((notice) => shown.has(notice)).map(entry);
  return card(
    "Notices",
    "What needs a person now.",
    entries.length ? h("ul.entries", null, entries) : nothing("There is no notice."),
    notices.length > most && link("health", {}, `${count(notices.length - most)} more`),
  );
}
