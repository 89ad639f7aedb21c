// One result: what was asked, what the model answered, and what was wrong with it.

import { link } from "../core/address.js";
import { h } from "../core/dom.js";
import { parseExact } from "../core/exact.js";
import { duration, utc } from "../core/format.js";
import { command, copyable } from "../parts/copy.js";
import { redactButtons, retractionNote } from "../parts/decisions.js";
import { MEANINGS } from "../parts/diagnosis.js";
import { callout, card, facts, fold, heading, nothing, quoted, sub } from "../parts/layout.js";
import {
  UNKNOWN_CAUSE,
  causeName,
  chip,
  eventMarks,
  outcomeChip,
  toolParams,
} from "../parts/marks.js";

const BUNDLE = {
  user_prompt: ["Prompt", "prompt"],
  granite_output: ["The model's output", "output"],
  granite_response: ["The model's output", "output"],
  expected_tool_args: ["Expected arguments", "arguments"],
};

// Only a number's value matters here, so 2.0 is 2.
const whole = (value) => (value === null || value === undefined ? null : Number(String(value)));

function exchange({ event: { replay_bundle, mode }, redacted }) {
  const bundle = replay_bundle ?? {};
  const known = Object.keys(BUNDLE).filter((key) => (bundle[key] ?? null) !== null);
  const others = Object.entries(bundle).filter(([key]) => !Object.hasOwn(BUNDLE, key));
  return card(
    "Prompt and output",
    null,
    mode === "wild" &&
      nothing(
        "This call was seen in real use, so its prompt is never kept. A pass from a trace means " +
          "only that the call was well formed.",
      ),
    known.map((key) => copyable(...BUNDLE[key], bundle[key])),
    others.length > 0 &&
      fold(
        "bundle",
        "The rest of the replay bundle",
        h(
          "div.pile",
          null,
          others.map(([key, value]) => quoted(key, value)),
        ),
      ),
    !known.length &&
      !others.length &&
      nothing(redacted ? "They were redacted." : "The event has no replay bundle."),
  );
}

function rerun({ repo, tool, case_id, model }) {
  const line = command("test", { only: `${tool}::${case_id}`, model });
  return (
    line &&
    card(
      "Run this one case",
      null,
      copyable(`In ${repo}, if its config has the case`, "command", line),
    )
  );
}

/** Steps count from 1. A sender that reports step 0 counts from 0. */
function chain({ step_count, failed_at_step, expected_tools }, outcome) {
  const failedAt = whole(failed_at_step) === 0 ? 1 : whole(failed_at_step);
  function mark(step) {
    if (failedAt === null)
      return outcome === "pass" ? chip("good", "done") : chip("quiet", "not known");
    if (step === failedAt) return chip("bad", "failed here");
    return step < failedAt ? chip("good", "done") : chip("quiet", "not reached");
  }
  const steps = expected_tools.map((tool, index) =>
    h(
      "li",
      null,
      h(
        "div.spread",
        null,
        h("span", null, `${index + 1}. `, h("code", null, tool)),
        mark(index + 1),
      ),
    ),
  );
  const note = `Steps: ${whole(step_count)}.${failedAt === null ? "" : ` It failed at step ${failedAt}.`}`;
  return card("The chain", note, h("ol.entries", null, steps));
}

function repairs(event) {
  const named = (event.applied_repairs ?? []).filter((each) => each.rule_id || each.audit_reason);
  const rules = named.map((repair) =>
    h("li", null, h("code", null, repair.rule_id), sub(repair.audit_reason)),
  );
  return card(
    "Repairs",
    null,
    facts([
      ["Raw", outcomeChip(event.outcome_raw ?? event.outcome)],
      ["After repair", outcomeChip(event.outcome_post_repair ?? event.outcome)],
    ]),
    rules.length > 0 && h("ul.entries", null, rules),
  );
}

function context({ event, position, recorded_at, received_at }) {
  const { repo, run_id, model } = event;
  return card(
    "Context",
    null,
    facts([
      ["Tool", link("tool", toolParams(event), event.tool)],
      ["Repo", link("tools", { repo, model }, repo)],
      ["Host", event.target_host],
      ["Run", link("run", { run_id, repo }, run_id)],
      ["Model", model],
      ["Persona", event.persona],
      ["Mode", event.mode],
      ["Latency", event.latency_unmeasured ? "not measured" : duration(whole(event.latency_ms))],
      ["Tools in context", whole(event.tools_in_context)],
      ["Chunk", event.chunk_id],
      ["Trial", whole(event.trial)],
      ["Branch", event.branch],
      ["Commit", event.commit],
      ["Runtime", event.runtime],
      ["Time", utc(recorded_at)],
      ["Received", utc(received_at)],
      ["Position", position],
    ]),
  );
}

export async function render(view) {
  const route = `events/${encodeURIComponent(view.need("position"))}`;
  const row = await view.get(route, {}, parseExact);
  const { event, cause } = row;
  const kind = cause !== UNKNOWN_CAUSE && event.fail_sub_category;
  const wasRepaired =
    event.applied_repairs?.length || (event.outcome_raw ?? event.outcome) !== event.outcome;
  return [
    heading(
      [h("bdi", null, event.case_id), " ", outcomeChip(event.outcome), eventMarks(row)],
      ["A case of ", link("tool", toolParams(event), event.tool)],
      h("p.actions", null, redactButtons(row)),
    ),
    row.retraction &&
      retractionNote("Its run was retracted, so it counts in no figure.", row.retraction),
    event.outcome === "fail" &&
      callout(
        "bad",
        kind ? `${cause}: ${kind}` : causeName(cause),
        event.fail_detail || MEANINGS[cause],
      ),
    h(
      "div.columns.lopsided.topped",
      null,
      h(
        "div.pile",
        null,
        exchange(row),
        event.mode === "ci" && rerun(event),
        event.multiturn && chain(event.multiturn, event.outcome),
        wasRepaired && repairs(event),
        h("section.card", null, fold("whole-event", "The whole event", quoted("JSON", event))),
      ),
      context(row),
    ),
  ];
}
