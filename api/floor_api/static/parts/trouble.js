// What is said when the page cannot be shown.

import { link } from "../core/address.js";
import { ApiError, saveToken } from "../core/api.js";
import { h } from "../core/dom.js";
import { field, tokenInput } from "./forms.js";
import { callout } from "./layout.js";

const notice = (title, ...content) => h("section.card.notice", null, h("h1", null, title), content);

export const unknownPage = (name) =>
  notice(
    "No such page",
    h(
      "p",
      null,
      `The dashboard has no page named “${name}”. `,
      link("overview", {}, "Go to the overview."),
    ),
  );

function tokenPage(error, retry) {
  const token = tokenInput();
  const lasting = h("input", { type: "checkbox" });
  function onsubmit(event) {
    event.preventDefault();
    saveToken(token.value.trim(), lasting.checked);
    retry();
  }
  return notice(
    "This server needs a token",
    h(
      "p",
      null,
      "Its results are closed to readers without one. Whoever runs it set the token with ",
      h("code", null, "--token"),
      " or ",
      h("code", null, "--read-token"),
      ".",
    ),
    error.hadToken && callout("bad", error.message),
    h(
      "form",
      { onsubmit },
      field("Token", token),
      h("label.choice", null, lasting, "Remember it on this device"),
      h("button.primary", null, "Open the dashboard"),
    ),
  );
}

export function troublePage(error, retry) {
  if (error.needsToken) return tokenPage(error, retry);
  const isAnswer = error instanceof ApiError;
  if (!isAnswer) console.error(error);
  const titles = {
    0: "The server cannot be reached",
    400: "This address is not valid",
    404: "Not found",
  };
  return notice(
    titles[error.status] ?? "This page could not be shown",
    h("p", null, error.message),
    h(
      "p.actions",
      null,
      h("button", { type: "button", onclick: retry }, "Try again"),
      link("overview", {}, "Go to the overview"),
    ),
  );
}
