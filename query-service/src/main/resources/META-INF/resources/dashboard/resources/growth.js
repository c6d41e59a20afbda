// How storage has grown, read by time travel.
import { ApiError } from "../api/http.js";
import { runQuery } from "../api/query.js";
import { renderChart } from "../ui/chart.js";
import { getSelectedValue, renderSelect } from "../ui/controls.js";
import { formatBytes, NONE, parseDuration } from "../ui/format.js";
import { createLiveView } from "../ui/live.js";
import { renderCode, renderEmptyState, renderPanel } from "../ui/widgets.js";

/** The longest fits in the default time-travel window of one day. */
const WINDOWS = { "1h": "Last hour", "10m": "Last 10 minutes", "6h": "Last 6 hours", "23h": "Last 23 hours" };
const STEPS = 10;
const PERIOD_MS = 60_000;

/** One row, so that no limit on rows leaves a table out. */
const SQL = "SELECT list(table_name) AS names, list(bytes) AS sizes FROM system.tables";

/** @typedef {{at: number, sizes: Map<string, number>}} StorageSample */

/** @param {URLSearchParams} options @param {AbortSignal} signal @param {() => void} onChange */
export function createGrowthPanel(options, signal, onChange) {
  /** @type {StorageSample | undefined} */
  let first;
  const view = createLiveView(signal, load, render, PERIOD_MS);

  async function load() {
    const step = parseDuration(getSelectedValue(options, "window", WINDOWS)) / STEPS;
    const now = Date.now();
    /** @type {StorageSample[]} */
    const samples = [];
    // Sequential, so that the other query slots remain free for users.
    for (let back = 0; back <= STEPS; back++) {
      const at = now - back * step;
      try {
        const { rows } = await runQuery({ sql: SQL, asOf: back ? new Date(at).toISOString() : undefined }, signal);
        /** @type {Row} */
        const { names, sizes } = rows[0];
        samples.unshift({
          at,
          sizes: new Map(names?.map((/** @type {string} */ name, /** @type {number} */ index) => [name, sizes[index]])),
        });
      } catch (cause) {
        if (cause instanceof ApiError && cause.code === "version_gone") break;
        throw cause;
      }
    }
    return samples;
  }

  /** @param {StorageSample[]} samples @returns {Child} */
  function render(samples) {
    first = samples.length > 1 ? samples[0] : undefined;
    onChange();
    if (!first)
      return renderEmptyState(
        "The past is out of reach",
        "Choose a shorter window, or raise ",
        renderCode("freshet.time-travel"),
        ".",
      );
    const values = samples.map(({ sizes }) => [...sizes.values()].reduce((sum, size) => sum + size, 0));
    return renderChart({
      label: "Bytes stored over time",
      x: samples.map(({ at }) => at),
      series: [{ label: "Stored", values }],
      format: formatBytes,
    });
  }

  return {
    element: renderPanel("Growth", renderSelect(options, "window", "Window", WINDOWS, view.refresh), view.element),
    /** How much a table has grown over the chart's time. @param {TableStatus} table */
    of(table) {
      if (!first) return NONE;
      const change = table.bytes - (first.sizes.get(table.name) ?? 0);
      return `${change > 0 ? "+" : ""}${formatBytes(change)}`;
    },
  };
}
