// The entry point: shows the page that the address names, and keeps it up to date.

import { currentParams, href, onNavigate } from "./core/address.js";
import { forgetToken, readText, savedToken } from "./core/api.js";
import { h } from "./core/dom.js";
import { ago } from "./core/format.js";
import { follow } from "./core/live.js";
import { View } from "./core/view.js";
import { isInUse, replaceKeepingPlace } from "./core/place.js";
import { showPulse } from "./parts/pulse.js";
import { troublePage, unknownPage } from "./parts/trouble.js";
import { SECTIONS } from "./sections.js";

const main = document.getElementById("main");
const forget = document.getElementById("forget");
let shown = null; // The view on screen; null while an error stands in for it.
let turn = 0; // Only the latest load may draw.
let isLoading = false;
let health = null; // The server's answer when the page was last read.
let lastError = null;

const pageName = () => currentParams().page ?? "overview";

function markSection() {
  const links = Object.entries(SECTIONS).map(([label, pages]) =>
    h(
      "a",
      {
        href: href(Object.keys(pages)[0]),
        "aria-current": Object.hasOwn(pages, pageName()) && "page",
      },
      label,
    ),
  );
  document.getElementById("sections").replaceChildren(...links);
}

function report(error, isCurrent) {
  lastError = error;
  const isPaused = !isCurrent && isInUse(main);
  const isBehind = JSON.parse(health)?.projections.lag > 0;
  const isStill = !shown?.isLive;
  showPulse(error, isStill ? "Not live" : isPaused ? "Paused" : isBehind ? "Behind" : "Live");
}

async function draw(view) {
  const name = pageName();
  const section = Object.values(SECTIONS).find((pages) => Object.hasOwn(pages, name));
  return section ? section[name].render(view) : unknownPage(name);
}

/** Show the page in the address bar. With no `scrollY` the reader stays where they are. */
async function open(scrollY) {
  const [mine, address] = [++turn, location.search];
  const view = new View(currentParams(), redraw);
  isLoading = true;
  main.setAttribute("aria-busy", "true");
  markSection();
  let failure = null;
  const content = await draw(view).catch((error) => {
    failure = error;
    return troublePage(error, () => open().then(live.restart));
  });
  if (mine !== turn) return;
  if (address !== location.search) return open(scrollY); // A table's settings have changed since.
  shown = failure ? null : view;
  isLoading = false;
  if (scrollY !== undefined) main.focus({ preventScroll: true });
  replaceKeepingPlace(main, content);
  main.removeAttribute("aria-busy");
  const isCutOff = (error) => error?.status === 0 || error?.needsToken;
  report(isCutOff(failure) ? failure : isCutOff(lastError) ? null : lastError, true);
  forget.hidden = !savedToken();
  document.title = `${main.querySelector("h1").textContent} · Granite Floor`;
  if (scrollY !== undefined) window.scrollTo(0, scrollY);
}

/** Redraw if the server's answers changed. Resolves to false if that has to wait for the reader. */
async function refresh(hasRung, hasAnswer = false) {
  if (isLoading || isInUse(main)) return false;
  if (!shown) return open().then(() => true);
  if (!shown.isLive) return true;
  const mine = ++turn;
  const latest = await readText("health");
  // An idle page asks for nothing more.
  const hasNews = hasRung || latest !== health || shown.isDue;
  if (hasNews || hasAnswer) {
    const [view, address] = [new View(currentParams(), redraw, hasNews), location.search];
    const content = await draw(view);
    if (mine !== turn || address !== location.search || isInUse(main)) return false;
    if (!view.sameAs(shown)) replaceKeepingPlace(main, content);
    [shown, health] = [view, latest];
  }
  for (const time of main.querySelectorAll("time")) time.firstChild.data = ago(time.dateTime);
  return true;
}

const redraw = () => refresh(false, true);

forget.addEventListener("click", () => {
  forgetToken();
  location.reload();
});
onNavigate(open);
await open();
const live = follow(refresh, report);
