// Requests to the server that served this page, with the reader's token if they gave one.

import { queryOf } from "./address.js";

const TOKEN = "granite-floor.token";
const PATIENCE_MS = 20_000;

/** `status` is 0 when no answer came. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  get needsToken() {
    return this.status === 401;
  }
}

export const savedToken = () => sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);

export function saveToken(token, isLasting) {
  sessionStorage.removeItem(TOKEN);
  (isLasting ? localStorage : sessionStorage).setItem(TOKEN, token);
}

export function forgetToken() {
  sessionStorage.removeItem(TOKEN);
  localStorage.removeItem(TOKEN);
}

export const silence = () => new ApiError(0, "The server does not answer.");

function noAnswer() {
  throw silence();
}

// The server's own words for these are meant for programs.
function refusal(status, message, token) {
  if (status === 401) return token ? "The server does not know that token." : "This needs a token.";
  return message.startsWith("that token only reads") ? "That token may only read." : message;
}

export async function request(route, params = {}, { token = savedToken(), ...options } = {}) {
  const reply = await fetch(`api/granite-floor/${route}${queryOf(params)}`, {
    cache: "no-cache",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.timeout(PATIENCE_MS),
    ...options,
  }).catch(noAnswer);
  if (reply.ok) return reply;
  const { status } = reply;
  for (const store of status === 401 ? [sessionStorage, localStorage] : []) {
    if (store.getItem(TOKEN) === token) store.removeItem(TOKEN);
  }
  const { error } = await reply.json().catch(() => ({}));
  const message = refusal(status, error?.message ?? `The server answered ${status}.`, token);
  throw Object.assign(new ApiError(status, message), {
    field: error?.field,
    hadToken: Boolean(token),
  });
}

export async function readText(route, params) {
  const reply = await request(route, params);
  return reply.text().catch(noAnswer);
}
