// Forms that write to the server. A refusal costs the reader nothing that they filled in.

import { ApiError, request, saveToken, savedToken } from "../core/api.js";
import { h } from "../core/dom.js";
import { callout } from "./layout.js";

export const field = (label, control) => h("label.field", null, h("span", null, label), control);

// A header cannot carry other characters, and fetch would report that as a lost connection.
export const tokenInput = () =>
  h("input", {
    name: "token",
    type: "password",
    required: true,
    autocomplete: "off",
    pattern: "\\s*[!-~]+\\s*",
    title: "A token has only ASCII letters, digits and punctuation.",
  });

export const reasonInput = (name) =>
  h("textarea", { name, required: true, maxlength: 2000, rows: 2 });

/**
 * A form that posts `bodyOf(data)` to `route`, where `data` is its FormData, and then calls `done`.
 * `layOut(ending)` gives its content, which must place the ending: alerts and the button.
 * `refused(error, data)` may return true to say that it has dealt with an error.
 */
export function postingForm({ route, action, layOut, bodyOf, done, refused }) {
  const access = h("div", { hidden: true });
  const trouble = h("div", { role: "alert" });
  const submit = h("button.primary", null, action);

  function complain(error) {
    if ([401, 403].includes(error.status) && access.hidden) {
      access.append(field("A token that may write", tokenInput()));
      access.hidden = false;
    }
    const isUnsure = error.status === 0 || error.status >= 500;
    const title = isUnsure ? "It may not have been recorded. Try again." : "Nothing was recorded.";
    trouble.replaceChildren(callout("bad", title, error.message));
  }

  async function onsubmit(event) {
    event.preventDefault();
    const data = new FormData(event.target);
    // To a browser, spaces alone fill a required field.
    const blank = [...event.target.elements].find((each) => each.required && !each.value.trim());
    if (blank) {
      const name = blank.labels[0].firstChild.textContent;
      complain({ message: `Write something under “${name}”.` });
      return blank.focus();
    }
    const given = data.get("token")?.trim();
    const options = { method: "POST", body: JSON.stringify(bodyOf(data)) };
    submit.disabled = true;
    try {
      await request(route, {}, { ...options, token: given ?? savedToken() });
      if (given) saveToken(given, false);
      done(data);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (refused?.(error, data)) return;
      submit.disabled = false;
      submit.focus(); // It lost the focus while it was disabled.
      complain(error);
    }
  }

  return h("form", { onsubmit }, layOut([access, trouble, h("div.actions", null, submit)]));
}
