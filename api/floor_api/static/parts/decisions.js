// Buttons that retract, restore and redact. Each asks in a dialog, which no redraw disturbs.

import { change } from "../core/address.js";
import { h } from "../core/dom.js";
import { utc } from "../core/format.js";
import { field, postingForm, reasonInput } from "./forms.js";
import { callout } from "./layout.js";

function ask({ title, action, warning, route, body }) {
  const form = postingForm({
    route,
    action,
    layOut: (ending) => [
      h("h2", null, title),
      h("p", null, warning),
      field("Reason", reasonInput("reason")),
      ending,
    ],
    bodyOf: (data) => ({ reason: data.get("reason").trim(), ...body }),
    done() {
      dialog.close();
      change();
    },
  });
  function onclose() {
    dialog.remove();
    // A redraw may have replaced the button that the focus would return to.
    if (document.activeElement === document.body) document.querySelector("main").focus();
  }
  const dialog = h("dialog.card", { "aria-label": title, onclose }, form);
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  form.querySelector(".actions").append(cancel);
  document.body.append(dialog);
  dialog.showModal();
}

const button = (decision) =>
  h("button", { type: "button", onclick: () => ask(decision) }, decision.title);

export function retractButton({ run_id, repo, retracted }) {
  const action = retracted ? "Restore" : "Retract";
  return button({
    title: `${action} this run`,
    action,
    warning: retracted
      ? `Its results in ${repo} will count again.`
      : `Its results in ${repo} stay in the log, and leave every figure. You can restore it later.`,
    route: `runs/${encodeURIComponent(run_id)}/${action.toLowerCase()}`,
    body: { repo },
  });
}

const ERASED =
  "erased for good. No pass rate changes. The reason stays in the log, so do not repeat the secret in it.";

export function redactButtons({ position, redacted, event }) {
  const shared = { action: "Redact", route: `events/${position}/redact` };
  return [
    !redacted &&
      button({
        ...shared,
        title: "Redact this event",
        warning: `Its prompt, output and other free text are ${ERASED}`,
      }),
    button({
      ...shared,
      title: "Redact this case",
      warning: `In all results so far of ${event.case_id}, under any run and model, the prompt, output and other free text are ${ERASED}`,
      body: { case: true },
    }),
  ];
}

export const retractionNote = (title, { reason, at }) =>
  callout("warn", title, `Retracted ${utc(at)}: ${reason ?? "no reason was given."}`);
