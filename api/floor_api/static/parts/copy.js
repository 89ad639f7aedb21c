// Text that is there to be copied, commands among it.

import { h } from "../core/dom.js";
import { asText } from "../core/exact.js";
import { quoted } from "./layout.js";

/** `quoted`, with a button named "Copy `what`". */
export function copyable(label, what, value) {
  const figure = quoted(label, value);
  async function onclick({ target }) {
    try {
      await navigator.clipboard.writeText(asText(value));
      target.textContent = "Copied";
    } catch {
      // A browser lends its clipboard only over HTTPS or on loopback.
      getSelection().selectAllChildren(figure.lastChild);
      target.textContent = "Selected: press Ctrl+C";
    }
    setTimeout(() => (target.textContent = `Copy ${what}`), 3_000);
  }
  figure.firstChild.append(h("button", { type: "button", onclick }, `Copy ${what}`));
  return figure;
}

const shellWord = (text) =>
  /^\w[\w.:/@+-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** For a POSIX shell. It is null if a value has a control character, which no quoting makes safe. */
export function command(name, flags = {}) {
  const given = Object.entries(flags);
  if (given.some(([, value]) => /\p{Cc}/u.test(value))) return null;
  const words = given.map(
    ([flag, value]) => `--${flag}${value.startsWith("-") ? "=" : " "}${shellWord(value)}`,
  );
  return ["granite-floor", name, ...words].join(" ");
}
