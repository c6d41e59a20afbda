// The health of each table, derived from its state and its alerts.
import { buildUrl } from "../shell/url.js";
import { getJson } from "./http.js";

/**
 * @typedef {TableStatus & {alerts: Alert[], tone: Tone, word: string, troubled: boolean}} TableHealth
 * @typedef {{tables: TableHealth[], alerts: Alert[] | null, problems: DefinitionProblem[]}} WarehouseHealth
 */

/** @type {Record<TableStatus["state"], Tone>} */
export const STATE_TONES = { current: "good", stale: "busy", failing: "bad", paused: "idle" };

/**
 * The raised alerts, or null if the scheduler does not respond. Tables can be read without it.
 * @param {AbortSignal} signal
 */
export const readAlerts = (signal) =>
  getJson("alerts", signal).then(
    (/** @type {{alerts: Alert[]}} */ { alerts }) => alerts.filter(({ state }) => state === "raised"),
    () => null,
  );

/** @param {AbortSignal} signal @returns {Promise<WarehouseHealth>} */
export async function readWarehouse(signal) {
  /** @type {[TableListing, Alert[] | null]} */
  const [listing, alerts] = await Promise.all([getJson("tables", signal), readAlerts(signal)]);
  const tables = listing.tables.map((table) =>
    deriveHealth(table, alerts?.filter(({ table: name }) => name === table.name) ?? []),
  );
  return { tables, alerts, problems: listing.problems };
}

/** The URL of an alert's details, unless that is the table's page. @param {Alert} alert */
export function getAlertDetailsUrl({ kind, table, subject }) {
  if (table && kind.startsWith("feed_")) return buildUrl(["feeds", table]);
  if (table && subject && kind.startsWith("check_")) return buildUrl(["quality", table, subject]);
  return undefined;
}

/** @param {TableStatus} table @param {Alert[]} alerts @returns {TableHealth} */
function deriveHealth(table, alerts) {
  const troubled = table.state === "failing" || alerts.length > 0;
  return table.state !== "failing" && table.state !== "paused" && troubled
    ? { ...table, alerts, troubled, tone: "warn", word: "alert" }
    : { ...table, alerts, troubled, tone: STATE_TONES[table.state], word: table.state };
}
