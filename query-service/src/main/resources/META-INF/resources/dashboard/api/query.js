// Runs SQL queries on the server.
import { ApiError, readLines, sendRequest } from "./http.js";

/** The maximum row count of a result in the page. */
export const MAX_ROWS = 5000;

const JSON_TOKEN = /"(?:\\.|[^"\\])*":?|[{}]/g;

/** @param {string} name of a table or column */
export const quoteIdentifier = (name) => `"${name.replaceAll('"', '""')}"`;

/**
 * Runs a query, and cancels it once it has returned more than MAX_ROWS rows.
 * @param {{sql: string, params?: unknown[], edge?: string, asOf?: string}} query
 * @param {AbortSignal} signal
 */
export async function runQuery(query, signal) {
  const response = await sendRequest("query", { body: query, accept: "application/x-ndjson", signal });
  /** @type {Row[]} */
  const rows = [];
  /** @type {string[]} */
  let names = [];
  try {
    for await (const line of readLines(response)) {
      if (!rows.length) names = parseColumnNames(line);
      if (rows.push(parseExactJson(line)) > MAX_ROWS) break;
    }
  } catch (cause) {
    throw signal.aborted ? cause : new ApiError("incomplete", `The query failed after ${rows.length} rows.`);
  }
  return { names, rows: rows.slice(0, MAX_ROWS), cut: rows.length > MAX_ROWS, headers: response.headers };
}

/** @param {string} sql @param {unknown[]} params @param {AbortSignal} signal */
export const selectRows = async (sql, params, signal) => (await runQuery({ sql, params }, signal)).rows;

/**
 * A request whose response contains table values, which must keep all digits.
 * @param {Parameters<typeof sendRequest>} request
 */
export const requestExactJson = async (...request) => parseExactJson(await (await sendRequest(...request)).text());

/** The keys of an NDJSON row in their written order, which `Object.keys` loses for numeric names. @param {string} line */
function parseColumnNames(line) {
  const names = [];
  let depth = 0;
  for (const [token] of line.matchAll(JSON_TOKEN)) {
    if (token === "{") depth++;
    else if (token === "}") depth--;
    else if (depth === 1 && token.endsWith(":")) names.push(JSON.parse(token.slice(0, -1)));
  }
  return names;
}

/** A number whose digits or scale a double would change, such as 19.90. */
export class ExactNumber {
  /** @param {string} digits */
  constructor(digits) {
    this.digits = digits;
  }

  toString() {
    return this.digits;
  }

  toJSON() {
    return JSON.rawJSON(this.digits);
  }
}

/** @param {string} json @returns {any} */
export function parseExactJson(json) {
  /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
  const keepDigits = (_, value, context) =>
    typeof value === "number" && context && `${value}` !== context.source ? new ExactNumber(context.source) : value;
  return JSON.parse(json, keepDigits);
}
