// The completions for a word prefix.
import { getJson } from "../api/http.js";
import { quoteIdentifier, selectRows } from "../api/query.js";

/** @typedef {{name: string, sql: string, kind: string}} Completion */

const MAX_COMPLETIONS = 8;
const SYSTEM_TABLES = ["tables", "files", "rejects", "updates", "checks", "alerts"].map((name) => `system.${name}`);
const KEYWORDS =
  "SELECT,FROM,WHERE,GROUP BY,ORDER BY,HAVING,QUALIFY,LIMIT,JOIN,LEFT JOIN,ASOF JOIN,USING,DISTINCT,INTERVAL,BETWEEN,FILTER,OVER,PARTITION BY,UNION ALL,WITH,DESCRIBE,SUMMARIZE,EXPLAIN".split(
    ",",
  );
const FUNCTIONS = [
  "count",
  "sum",
  "avg",
  "min",
  "max",
  "median",
  "round",
  "coalesce",
  "date_trunc",
  "time_bucket",
  "arg_max",
];

/** Names that cannot be loaded are omitted without an error. @param {AbortSignal} signal */
export function createCompleter(signal) {
  /** @type {Promise<Completion[]>} */
  const tables = getJson("tables", signal)
    .then((/** @type {TableListing} */ listing) => listing.tables.map(({ name }) => toCompletion(name, "table")))
    .catch(() => [])
    .then((own) => [...own, ...SYSTEM_TABLES.map((name) => ({ name, sql: name, kind: "table" }))]);
  /** @type {Map<string, Promise<Completion[]>>} */
  const columns = new Map();

  /** @param {Completion} table */
  function loadColumns({ sql }) {
    const words =
      columns.get(sql) ??
      selectRows(`DESCRIBE SELECT * FROM ${sql} LIMIT 0`, [], signal).then(
        (rows) => rows.map((row) => toCompletion(row.column_name, row.column_type.toLowerCase())),
        () => [],
      );
    columns.set(sql, words);
    return words;
  }

  /** @param {string} prefix @param {string} query the columns of its tables are candidates */
  return async (prefix, query) => {
    const mentioned = new Set(query.toLowerCase().match(/system\.\w+|[\w-]+/g));
    const all = [
      ...(await Promise.all((await tables).filter(({ name }) => mentioned.has(name)).map(loadColumns))).flat(),
      ...(await tables),
      ...KEYWORDS.map((name) => ({ name, sql: `${name} `, kind: "keyword" })),
      ...FUNCTIONS.map((name) => ({ name, sql: `${name}(`, kind: "function" })),
    ];
    const searchText = prefix.toLowerCase();
    const matching = all.filter(
      ({ name }) => name.toLowerCase().startsWith(searchText) && name.length > searchText.length,
    );
    return [...new Map(matching.map((word) => [word.name, word])).values()].slice(0, MAX_COMPLETIONS);
  };
}

/** @param {string} name @param {string} kind @returns {Completion} */
const toCompletion = (name, kind) => ({ name, kind, sql: /^[a-z_]\w*$/i.test(name) ? name : quoteIdentifier(name) });
