// A redraw must not cost readers their place: focus, typing, a selection, an open fold, a scroll.

import { flatten } from "./dom.js";

const FOCUSABLE = "a, button, input, select, textarea, summary, [tabindex]";

let isPressing = false;
document.addEventListener("pointerdown", () => (isPressing = true));
for (const name of ["pointerup", "pointercancel", "contextmenu"]) {
  document.addEventListener(name, () => (isPressing = false));
}

function isChoosing(control) {
  if (!control.matches("select")) return false;
  return !CSS.supports("selector(:open)") || control.matches(":open");
}

/** Whether a redraw now would pull something from under the reader's hand. */
export function isInUse(root) {
  const selection = getSelection();
  // The welcome's commands are selected in order to be run, and the page must show what follows.
  const isReading = !selection.isCollapsed && !root.querySelector(".welcome");
  return (
    isPressing ||
    (root.contains(document.activeElement) && isChoosing(document.activeElement)) ||
    (isReading && root.contains(selection.anchorNode))
  );
}

const nameOf = (node) =>
  node.id || `${node.tagName} ${node.getAttribute("href") ?? node.ariaLabel ?? node.textContent}`;

// A date field that leaves the document forgets what was half typed, so its row stays put.
function replaceAround(root, nodes, dateField) {
  const row = dateField?.closest("main > .filters");
  const at = nodes.findIndex((node) => node.matches(".filters"));
  if (!row || at < 0) return root.replaceChildren(...nodes);
  for (const child of [...root.children]) if (child !== row) child.remove();
  row.before(...nodes.slice(0, at));
  row.after(...nodes.slice(at + 1));
}

export function replaceKeepingPlace(root, content) {
  const all = (selector) => [...root.querySelectorAll(selector)];
  const namesakes = (node) => all(FOCUSABLE).filter((other) => nameOf(other) === nameOf(node));
  const focused = all(FOCUSABLE).find((node) => node === document.activeElement);
  const rank = focused && namesakes(focused).indexOf(focused);
  const opened = new Set(all("details[id][open]").map(nameOf));
  const scrolled = new Map(all(".scroll").map((node) => [nameOf(node), node.scrollLeft]));

  replaceAround(root, flatten(content), focused?.type === "date" ? focused : null);

  for (const fold of all("details[id]")) fold.open ||= opened.has(fold.id);
  for (const node of all(".scroll")) node.scrollLeft = scrolled.get(nameOf(node)) ?? 0;
  const successor = focused && namesakes(focused)[rank];
  if (successor === focused) return;
  (successor ?? root).focus({ preventScroll: true });
  if (successor?.type === "search") {
    successor.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
}
