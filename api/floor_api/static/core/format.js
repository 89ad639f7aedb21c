// Numbers and times in words. What was not measured is a dash, never a zero.

export const NONE = "–";
export const DAY_MS = 86_400_000;

const isNumber = (value) => typeof value === "number";
const counts = new Intl.NumberFormat("en");
const days = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

export const count = (value) => (isNumber(value) ? counts.format(value) : NONE);

export const plural = (number, one, many = `${one}s`) =>
  `${count(number)} ${number === 1 ? one : many}`;

/** Rounding never reaches 0%, 100%, or the 95% that a steady tool needs. */
export function percent(rate) {
  if (!isNumber(rate)) return NONE;
  const isJustUnder = (mark) => rate >= mark - 0.005 && rate < mark;
  if (isJustUnder(1) || isJustUnder(0.95)) return `${Math.floor(rate * 1000) / 10}%`;
  if (rate > 0 && rate < 0.005) return "<1%";
  return `${Math.round(rate * 100)}%`;
}

export const decimal = (value, digits = 2) => (isNumber(value) ? value.toFixed(digits) : NONE);

export function signed(value, digits = 0) {
  if (!isNumber(value)) return NONE;
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : (value > 0 ? "+" : "−") + size;
}

/** Rounding never takes a p-value up to 0.05. */
export function pValue(p) {
  const shown = p < 0.05 ? Math.min(p, 0.049) : p;
  return (p < 0.001 ? "p < 0.001" : `p = ${decimal(shown, 3)}`).replaceAll(" ", "\u00a0");
}

export function duration(milliseconds) {
  if (!isNumber(milliseconds)) return NONE;
  if (milliseconds < 1000) return `${Math.round(milliseconds)}\u00a0ms`;
  return `${(milliseconds / 1000).toFixed(1)}\u00a0s`;
}

export const day = (text) => days.format(new Date(text));

export const utc = (text) => `${new Date(text).toISOString().slice(0, 19).replace("T", " ")} UTC`;

export function ago(text) {
  const minutes = Math.floor((Date.now() - Date.parse(text)) / 60_000);
  if (minutes < -5) return utc(text);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return `${count(Math.floor(minutes / 1440))} days ago`;
}

export const bothRates = ({ pass_rate_raw: raw, pass_rate_post_repair: repaired }) =>
  raw !== repaired && `raw ${percent(raw)}, repaired ${percent(repaired)}`;
