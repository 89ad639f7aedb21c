// Buttons that retract, restore and redact. Each asks in a dialog, which no redraw disturbs.

import { change } from "../core/address.js";
import { h } from "../core/dom.js";
import { field, postingForm, reasonInput } from "./forms.js";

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
  const dialog = h("dialog.card", { "aria-label": title, onclose: () => dialog.remove() }, form);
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

export const redactButton = (position) =>
  button({
    title: "Redact this event",
    action: "Redact",
    warning:
      "Its prompt, output and other free text are erased for good. No figure changes. " +
      "The reason stays in the log, so do not repeat the secret in it.",
    route: `events/${position}/redact`,
  });
