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

export function noticeCard({ notices, matching }, more = (words) => link("health", {}, words)) {
  const entries = notices.map(entry);
  return card(
    "Notices",
    "What needs a person now.",
    entries.length ? h("ul.entries", null, entries) : nothing("There is no notice."),
    matching > notices.length && more(`${count(matching - notices.length)} more`),
  );
}
