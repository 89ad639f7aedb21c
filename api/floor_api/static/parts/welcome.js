// What an empty server shows.

import { floorUrl, link } from "../core/address.js";
import { h } from "../core/dom.js";
import { plural } from "../core/format.js";
import { command, copyable, shellWord } from "./copy.js";

function firstEvent(base) {
  return `curl ${shellWord(`${base}/api/granite-floor/events`)} --data '{
  "event_kind": "granite-floor.event.v1",
  "run_id": "first", "case_id": "hello",
  "repo": "my-plugin", "tool": "notes.create", "model": "my-model",
  "persona": "user", "mode": "ci", "outcome": "pass",
  "latency_ms": 900, "timestamp": "${new Date().toISOString().slice(0, 16)}Z"
}'`;
}

export function welcome(health, wasChecked) {
  const base = floorUrl();
  return h(
    "section.card.welcome",
    null,
    h("h1", null, "No results yet"),
    h("p", null, "This page changes by itself as soon as the first one arrives."),
    wasChecked && h("p", null, "The marker that ", h("code", null, "doctor"), " sent has arrived."),
    health.refused_total > 0 &&
      h(
        "p",
        null,
        `${plural(health.refused_total, "write")} lacked the right token, and got 401 or 403.`,
      ),
    health.rejected_total > 0 &&
      h("p", null, "Something was sent, but it was turned away. ", link("health", {}, "See why.")),
    copyable("Send one event", "command", firstEvent(base)),
    copyable(
      "It counts like any other, until you retract it",
      "command",
      `granite-floor retract first --reason trial --url ${shellWord(base)}`,
    ),
    copyable(
      "Or, in a plugin's repo, test a model's tool calls",
      "command",
      command("test", { url: base }),
    ),
    copyable(
      "Or look around in made-up results, on a throwaway server",
      "command",
      command("demo"),
    ),
    h(
      "p.muted",
      null,
      "If the server has tokens, give curl ",
      h("code", null, '-H "Authorization: Bearer TOKEN"'),
      " and the others ",
      h("code", null, "--token TOKEN"),
      ".",
    ),
  );
}
