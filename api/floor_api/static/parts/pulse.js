// Whether what the page shows is up to date.

import { utc } from "../core/format.js";

const MEANINGS = {
  Live: "This page follows the log.",
  Paused: "Updates wait while you have text selected or a menu open.",
  Behind: "The server's figures lack its latest results. The Health page says why.",
  "Not live": "This page does not follow the log. Reload it for news.",
};

let currentAt = new Date();

/** `state` is one of those above. It is shown unless there is an `error`. */
export function showPulse(error, state) {
  if (!error && state === "Live") currentAt = new Date();
  const pulse = document.getElementById("pulse");
  pulse.textContent = !error ? state : error.needsToken ? "Locked" : "Offline";
  pulse.title = error?.message ?? MEANINGS[state];
  pulse.classList.toggle("is-live", !error && state === "Live");

  let words = !error && state === "Behind" ? MEANINGS.Behind : "";
  if (error && !document.querySelector("main .notice")) {
    const cause = error.status === 0 ? "The connection to the server is lost." : error.message;
    const cure = error.needsToken ? "Reload to enter a token." : "Trying again…";
    words = `${cause} What you see is from ${utc(currentAt)}. ${cure}`;
  }
  const banner = document.getElementById("connection");
  if (banner.textContent !== words) banner.textContent = words;
}
