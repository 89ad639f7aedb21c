// node evaluate.mjs CONFIG PACKAGES ANSWER, with the config's text on standard input.
// Writes {config}, {error, line} or {needs: package} to ANSWER as JSON.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [configPath, packages, answerPath] = process.argv.slice(2);

class Needs extends Error {}

/** A package's export, from the project if it has one that fits, else from our cache. */
function borrow(name, member) {
  for (const from of [configPath, join(packages, "package.json")]) {
    try {
      const found = createRequire(from)(name)[member];
      if (found) return found;
    } catch {
      // Not installed there.
    }
  }
  throw new Needs(name);
}

let jiti;

async function importConfig() {
  if (!/ts$/i.test(configPath)) {
    try {
      return await import(pathToFileURL(configPath));
    } catch {
      // It may import TypeScript, or be saved as UTF-16. If it is wrong, jiti says where.
    }
  }
  jiti = borrow("jiti", "createJiti")(configPath, { fsCache: false, tsconfigPaths: true, interopDefault: false });
  return jiti.evalModule(readFileSync(0, "utf8"), { filename: configPath, async: true, forceTranspile: true });
}

function fromZod3(schema) {
  return borrow("zod-to-json-schema", "zodToJsonSchema")(schema, {
    applyRegexFlags: true,
    pipeStrategy: "input",
    // A plain z.object drops unknown keys. Only .strict() refuses them.
    removeAdditionalStrategy: "strict",
    allowedAdditionalProperties: undefined,
    postProcess(json, def) {
      if (def.unknownKeys === "passthrough") json.additionalProperties ??= true;
      // Zod takes a time with no offset, which these formats refuse.
      const loose = def.checks?.find((check) => check.local || check.kind === "time");
      if (loose) {
        delete json.format;
        const clock = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?";
        const day = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])";
        json.pattern ??= loose.local ? `^${day}T${clock}(Z${loose.offset ? "|[+-][0-9]{2}:?[0-9]{2}" : ""})?$` : `^${clock}$`;
      }
      return json;
    },
  });
}

async function fromZod4(schema) {
  const options = {
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      // Zod leaves a pattern's flags behind, and without them it would refuse good values.
      const checks = zodSchema._zod.def.checks ?? [];
      const patterns = checks.flatMap((check) => check._zod.def.pattern ?? []);
      if (patterns.some(({ flags }) => /[ims]/.test(flags))) {
        // We read `(?i)`, and model servers do not. Under `then` they make no grammar of it.
        const flagged = ({ source, flags }) => `(?${flags.replace(/[^ims]/g, "")})`.replace("(?)", "") + source;
        jsonSchema.if = { type: "string" };
        jsonSchema.then = { allOf: patterns.map((pattern) => ({ pattern: flagged(pattern) })) };
        delete jsonSchema.pattern;
        delete jsonSchema.allOf;
      }
      // Zod's pattern stays. It takes a time with no offset, which these formats refuse.
      if (/^(date-)?time$/.test(jsonSchema.format) && jsonSchema.pattern) delete jsonSchema.format;
    },
  };
  if (schema.toJSONSchema) return schema.toJSONSchema(options);
  // Before 4.2, descriptions live in the copy of Zod that made the schema, so ask that one.
  jiti ??= borrow("jiti", "createJiti")(configPath, { fsCache: false });
  return (await jiti.import("zod/v4/core")).toJSONSchema(schema, { ...options, metadata: { get: (part) => part.meta?.(), _idmap: new Map() } });
}

/** The headers of a fetch's options, and the certificates of its undici or node:https agent. */
function fetchInit({ headers, dispatcher, agent, tls }) {
  const init = { headers: Object.fromEntries(new Headers(headers)) };
  const holder = dispatcher ?? agent ?? tls;
  if (!holder) return init;
  const hidden = Object.getOwnPropertySymbols(holder).find((symbol) => symbol.description === "options");
  const options = holder[hidden] ?? holder.options ?? holder;
  const given = options.connect ?? options;
  const connect = ["cert", "key", "ca", "passphrase"].filter((name) => given[name]).map((name) => [name, [given[name]].flat().join("\n")]);
  return { ...init, dispatcher: { connect: Object.fromEntries(connect) } };
}

/** The value as JSON can hold it. `place` names it in an error. */
async function plain(value, place, depth = 0) {
  if (depth > 128) throw new Error(`${place.slice(0, 80)}…: it holds itself, or is nested more than 128 levels deep`);
  if (value === Infinity && !/expected_tool_args|tool_results/.test(place)) return "Infinity";
  if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) return Number(value);
  if (["function", "symbol", "bigint"].includes(typeof value) || (typeof value === "number" && !isFinite(value))) {
    throw new Error(`${place || "the default export"}: must be plain data; got ${typeof value === "number" ? value : `a ${typeof value}`}`);
  }
  if (value === null || typeof value !== "object") return value;
  if (value._zod) return fromZod4(value);
  if (value._def?.typeName) return fromZod3(value);
  if (value instanceof RegExp) return { $regex: value.source, $flags: value.flags.replace("y", "") };
  if (value instanceof Date || value instanceof URL) return value.toJSON();
  if (Array.isArray(value)) {
    return Promise.all(value.map((item, index) => plain(item, `${place}[${index}]`, depth + 1)));
  }
  if (place === "mcpFetchInit") return fetchInit(value);
  const entries = [];
  for (const [key, item] of Object.entries(value)) {
    entries.push([key, await plain(item, place ? `${place}.${key}` : key, depth + 1)]);
  }
  return Object.fromEntries(entries);
}

async function answer() {
  if (parseInt(process.versions.node) < 20) {
    return { error: `reading it takes Node.js 20 or later; node is ${process.version}` };
  }
  try {
    const module = await importConfig();
    const exported = Array.isArray(module) || module.tools ? module : await module.default;
    if (exported == null) return { error: "it has no default export; add `export default`" };
    return { config: await plain(exported, "") };
  } catch (error) {
    if (error instanceof Needs) return { needs: error.message };
    const [first] = String(error?.message ?? error).split("\n");
    const advice = /MODULE_NOT_FOUND/.test(error?.code) ? "; run npm install, or fix the import" : "";
    const after = `${error?.stack}`.split(`${configPath}:`)[1];
    return { error: first.trim() + advice, line: parseInt(after) || undefined };
  }
}

writeFileSync(answerPath, JSON.stringify(await answer()));
// A config that imports its server may have left timers or sockets open.
process.exit(0);
