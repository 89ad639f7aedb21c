// JSON whose numbers read as they were sent. JSON.parse alone rounds 9007199254740993.

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

class Digits {
  constructor(text) {
    this.text = text;
  }

  toString() {
    return this.text;
  }
}

/** Like JSON.parse, but a number that would print differently keeps its own digits. */
export function parseExact(text) {
  // Random, so that no string in an event can pose as a number.
  const mark = `${crypto.getRandomValues(new Uint32Array(4)).join("")}:`;
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    token[0] === '"' || String(Number(token)) === token ? token : `"${mark}${token}"`,
  );
  return JSON.parse(marked, (_, value) =>
    typeof value === "string" && value.startsWith(mark)
      ? new Digits(value.slice(mark.length))
      : value,
  );
}

export function pretty(value, indent = "") {
  if (value instanceof Digits) return value.text;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const isList = Array.isArray(value);
  const inner = `${indent}  `;
  const lines = Object.entries(value).map(
    ([key, item]) => inner + (isList ? "" : `${JSON.stringify(key)}: `) + pretty(item, inner),
  );
  const body = lines.length ? `\n${lines.join(",\n")}\n${indent}` : "";
  return isList ? `[${body}]` : `{${body}}`;
}

export const asText = (value) => (typeof value === "string" ? value : pretty(value));
