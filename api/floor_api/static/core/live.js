// Follows the log. The doorbell is a stream that ends when the log grows. It is opened again before
// each refresh, so nothing is missed and a flood costs one refresh a rest.

import { request, silence } from "./api.js";

const LEAST_REST_MS = 700;
const RETRY_MS = 2_000;
const POLL_MS = 20_000; // Rejects and the passing of time do not ring.
const SILENCE_MS = 12_000; // A server that is well says so every five seconds.

export function pause(milliseconds, signal = {}) {
  return new Promise((resolve) => {
    setTimeout(resolve, signal.aborted ? 0 : milliseconds);
    signal.onabort = resolve;
  });
}

function unlessSilent(answer) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(silence()), SILENCE_MS);
    answer.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

async function untilRung(bell) {
  const reader = bell.body.getReader();
  // If it ends because the server left, the next turn says so.
  const next = () => reader.read().catch(() => ({ done: true }));
  while (!(await unlessSilent(next())).done);
}

// A browser has six connections to a server, so a tab that nobody sees gives its own back.
async function untilVisible() {
  while (document.hidden) {
    await new Promise((wake) =>
      document.addEventListener("visibilitychange", wake, { once: true }),
    );
  }
}

async function watch(refresh, report, signal) {
  const bell = await unlessSilent(request("doorbell", {}, { signal, cache: "no-store" }));
  let hasRung = false;
  const rang = untilRung(bell).then(() => (hasRung = true));
  const silent = rang.then(() => new Promise(() => {})); // It can only reject.
  for (let isCurrent = false; !hasRung && !signal.aborted;) {
    const started = performance.now();
    isCurrent = await Promise.race([silent, refresh(!isCurrent)]);
    report(null, isCurrent);
    const rest = Math.max(LEAST_REST_MS, 2 * (performance.now() - started));
    await Promise.race([silent, pause(rest, signal)]);
    if (isCurrent) await Promise.race([rang, pause(POLL_MS, signal)]);
  }
}

/** Call `refresh(hasRung)` whenever there may be news, and then `report(error, isCurrent)`. */
export function follow(refresh, report) {
  let turn;
  const restart = () => turn?.abort();
  document.addEventListener("visibilitychange", restart);
  (async () => {
    for (;;) {
      await untilVisible();
      turn = new AbortController();
      try {
        await watch(refresh, report, turn.signal);
      } catch (error) {
        // With its database away a server has no stream, but can still tell of its health.
        if (error.status === 503) await refresh(true).catch(() => {});
        if (!turn.signal.aborted) report(error);
        await pause(error.needsToken ? POLL_MS : RETRY_MS, turn.signal);
      }
      turn.abort();
    }
  })();
  return { restart };
}
