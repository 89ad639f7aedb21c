// The gate's verdict on a run.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, plural } from "../core/format.js";
import { callout, card, sub } from "./layout.js";

const CHANGES = {
  regressed: "regressed",
  fixed: "fixed",
  new_failing: "new and failing",
  removed: "removed",
  changed: "changed",
};

function entry(part, head) {
  const { repo, model, base } = part;
  const changes = Object.entries(CHANGES).map(
    ([key, words]) => `${count(part[key].length)} ${words}`,
  );
  const runs = { repo, base, head, base_model: model, head_model: model };
  return h(
    "li",
    null,
    h(
      "div.spread",
      null,
      h(
        "span",
        null,
        h("code", null, model),
        `: ${count(part.passed)} of ${count(part.total)} passed`,
      ),
      base && link("compare", runs, "Compare with the run before"),
    ),
    sub(`${plural(part.compared, "case")} had a baseline; ${changes.join(", ")}.`),
  );
}

export async function gateCard(view, { run_id, repo }) {
  const frame = (...content) =>
    card(
      "The gate",
      "Its verdict with no options. Your CI may ask for more, or excuse more.",
      content,
    );
  try {
    const { pass, headline, reasons, parts } = await view.get("gate", { run: run_id, repo });
    const isEarned = parts.every((part) => part.compared > 0);
    return frame(
      callout(!pass ? "bad" : isEarned ? "good" : "quiet", headline, reasons.join("\n")),
      parts.length > 0 &&
        h(
          "ul.entries",
          null,
          parts.map((part) => entry(part, run_id)),
        ),
    );
  } catch (error) {
    if (error.status !== 503) throw error;
    return frame(callout("warn", "The gate gives no verdict now.", error.message));
  }
}
