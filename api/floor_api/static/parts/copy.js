// Text that is there to be copied, commands among it.

import { h } from "../core/dom.js";
import { asText } from "../core/exact.js";
import { quoted } from "./layout.js";

let said = null; // What the last click came to. A redraw makes new buttons, which say it too.

/** A button named "Copy `what`", for the text that `node` shows. */
export function copyButton(what, node) {
  const text = node.textContent;
  function show() {
    const left = said?.text === text ? said.until - Date.now() : 0;
    button.textContent = left > 0 ? said.words : `Copy ${what}`;
    if (left > 0) setTimeout(show, left);
  }
  async function onclick() {
    said = { text, words: "Copied", until: Date.now() + 3_000 };
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // A browser lends its clipboard only over HTTPS or on loopback.
      getSelection().selectAllChildren(node);
      said.words = "Selected: press Ctrl+C";
    }
    show();
  }
  const button = h("button.copy", { type: "button", onclick });
  show();
  return button;
}

/** `quoted`, with a button that copies it. */
export function copyable(label, what, value) {
  const figure = quoted(label, value);
  if (asText(value).trim()) figure.firstChild.append(copyButton(what, figure.lastChild));
  return figure;
}

export const shellWord = (text) =>
  /^[\w.-][\w.:/@+=-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** For a POSIX shell. It is null if a word has a control character, which no quoting makes safe. */
export const shellLine = (words) =>
  words.some((word) => /\p{Cc}/u.test(word)) ? null : words.map(shellWord).join(" ");

/** One of our commands. A flag that takes no value is given as null. */
export function command(name, flags = {}) {
  const words = Object.entries(flags).flatMap(([flag, value]) =>
    value?.startsWith("-") ? `--${flag}=${value}` : [`--${flag}`, value ?? []].flat(),
  );
  return shellLine(["granite-floor", name, ...words]);
}
