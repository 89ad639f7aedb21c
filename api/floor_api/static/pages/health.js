// Is the server well, who is sending, and what was turned away and why.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, plural } from "../core/format.js";
import { endless, served } from "../core/listing.js";
import { countBars } from "../parts/charts.js";
import { number, time, unseen } from "../parts/columns.js";
import { filters } from "../parts/filters.js";
import {
  callout,
  card,
  columns,
  facts,
  figures,
  fold,
  heading,
  nothing,
  sub,
} from "../parts/layout.js";
import { chip, when } from "../parts/marks.js";
import { noticeCard } from "../parts/notices.js";
import { table } from "../parts/table.js";

const MOST_NOTICES = 50;

const connection = ({ connected }) => (connected ? chip("good", "connected") : chip("bad", "away"));

function server({ database, bus, projections, version, last_received_at, traces }) {
  const { lag, errors } = projections;
  return card(
    "The server",
    null,
    facts([
      ["Database", connection(database)],
      ["Bus", connection(bus), bus.pending > 0 && `${plural(bus.pending, "message")} waiting`],
      ["Views", lag ? chip("warn", `${plural(lag, "record")} behind`) : chip("good", "up to date")],
      ["Skipped by views", errors > 0 && chip("bad", count(errors))],
      ["Last event", when(last_received_at)],
      [
        "Model spans",
        traces.judged + traces.unjudged > 0 && `${count(traces.judged)} judged`,
        `${count(traces.unjudged)} unjudged`,
      ],
      ["Version", version],
    ]),
  );
}

function byCode(counts) {
  const pairs = Object.entries(counts)
    .filter(([, number]) => number)
    .sort(([, a], [, b]) => b - a);
  return card(
    "Rejects by code",
    "Since the log began.",
    pairs.length ? countBars(pairs) : nothing("No event has been rejected."),
  );
}

function rejectTable(listing, repo) {
  const why = (row) => [
    h("b", null, row.code),
    " ",
    row.message,
    row.excerpt &&
      fold(
        `excerpt-${row.received_at}-${row.message}`,
        "What was sent",
        h("pre", { tabindex: 0 }, row.excerpt),
      ),
  ];
  return table({
    listing,
    title: repo ? `Turned away from ${repo}` : "Turned away",
    note: "Rejects and conflicts, latest first. The server keeps the latest 10,000.",
    empty:
      "No event has been rejected. Writes that lack the right token are counted above, not listed.",
    columns: [
      { key: "message", label: "Why", kind: "prose", cell: why },
      ...unseen("code", "field", "source", "excerpt"),
      {
        key: "repo",
        label: "Repo",
        kind: "name",
        cell: (row) => [row.repo ?? "not known", sub(`over ${row.source}`)],
      },
      time("received_at", "Received", { minor: true }),
    ],
  });
}

function senderTable(listing) {
  return table({
    listing,
    title: "Repos",
    empty: "No repo has sent anything.",
    columns: [
      {
        key: "repo",
        label: "Repo",
        kind: "name",
        cell: ({ repo }) => link("runs", { repo }, repo),
      },
      number("total", "Results", { minor: true }),
      number("rejected", "Rejected", { minor: true }),
      number("conflicts", "Conflicts", { minor: true }),
      time("last_received_at", "Last heard"),
    ],
  });
}

async function lists(view) {
  const { repo } = view.params;
  const [rejects, repos, notices, controls] = await Promise.all([
    endless(view, "rejects", { repo }, { id: "rejects", size: 10 }),
    served(view, "repos", { repo }, { id: "repos", sort: "last_received_at", size: 10 }),
    view.get("notices", { repo, limit: repo ? null : MOST_NOTICES }),
    filters(view, ["repo"]),
  ]);
  return [
    controls,
    rejectTable(rejects, repo),
    noticeCard(notices, (words) => nothing(`${words}. Choose a repo to see all of its own.`)),
    senderTable(repos),
  ];
}

export async function render(view) {
  const health = await view.get("health");
  const isWell = health.status === "ok";
  return [
    heading(
      ["Health ", chip(isWell ? "good" : "bad", health.status)],
      "What arrived, what was turned away, and why.",
    ),
    health.problems.length > 0 && callout("bad", "What is wrong", health.problems.join("\n")),
    figures([
      ["Events stored", count(health.events_total)],
      ["Duplicates", count(health.duplicates_total), "sent again, stored once"],
      ["Conflicts", count(health.conflicts_total), "same identity, other content"],
      ["Rejected", count(health.rejected_total), "not stored"],
      ["Refused writes", count(health.refused_total), "got 401 or 403"],
    ]),
    columns(server(health), byCode(health.rejected_by_code)),
    health.database.connected
      ? await lists(view)
      : nothing("These are the last known counts. Rejects and repos return with the database."),
  ];
}
