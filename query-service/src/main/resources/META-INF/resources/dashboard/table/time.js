// A table through time: its partitions, its volume and its staleness.
import { encodePath, getJson } from "../api/http.js";
import { quoteIdentifier, selectRows } from "../api/query.js";
import { renderChart } from "../ui/chart.js";
import { getSelectedValue, renderSelect } from "../ui/controls.js";
import { formatCompact, formatDuration, formatPlural, parseDuration } from "../ui/format.js";
import { createLastValueCache, createLiveView } from "../ui/live.js";
import { renderCode, renderColumns, renderEmptyState, renderMuted, renderPanel } from "../ui/widgets.js";
import { renderStalenessChart } from "./staleness.js";
import { renderTimeline } from "./timeline.js";

/** @typedef {{from: number, to: number, grain: number}} Window */

const WINDOWS = {
  "": "Recent",
  "1h": "Last hour",
  "6h": "Last 6 hours",
  "1d": "Last day",
  "7d": "Last 7 days",
  "90d": "Last 90 days",
  all: "All time",
};
const RECENT_PARTITIONS = 96;
const MAX_BARS = 300;
const MAX_RANGES = 1000;
const MAX_SOURCES = 20;

/** @param {string} name @param {PageContext} visit */
export function renderTimelineTab(name, { options, signal }) {
  const volumes = createLastValueCache();
  const view = createLiveView(signal, load, render);

  async function load() {
    /** @type {TableDetail} */
    const table = await getJson(encodePath`tables/${name}`, signal);
    const window = computeWindow(table, getSelectedValue(options, "window", WINDOWS));
    if (!window) return { table };
    const [from, to] = [window.from, window.to].map((time) => new Date(time).toISOString());
    const [directory, history, schedule, sources, volume] = await Promise.all([
      getJson(encodePath`tables/${name}/partitions?from=${from}&to=${to}&limit=${MAX_RANGES}`, signal),
      getJson(encodePath`tables/${name}/history?limit=300`, signal),
      getJson("schedule", signal).catch(() => null),
      Promise.all(table.sources.slice(0, MAX_SOURCES).map((source) => getJson(encodePath`tables/${source}`, signal))),
      volumes(`${table.version} ${from}`, () => readVolume(table, window, signal)),
    ]);
    return { table, past: { window, directory, commits: history.commits, schedule, sources, volume } };
  }

  /** @param {Awaited<ReturnType<typeof load>>} data @returns {Child} */
  function render({ table, past }) {
    if (!past) return renderPanel("Partitions", null, renderEmptyTimeline(table));
    const { window, commits, volume } = past;
    const controls = [
      renderMuted(`${table.partition} each, in UTC`),
      renderSelect(options, "window", "Window", WINDOWS, view.refresh),
    ];
    return [
      renderPanel("Partitions", controls, renderTimeline(table, past)),
      renderColumns(
        renderPanel(
          "Volume",
          renderMuted(`rows per ${formatDuration(getBarWidth(window))}`),
          renderVolumeChart(volume),
        ),
        renderPanel(
          "Staleness",
          renderMuted(`age of the newest row, over ${formatPlural(commits.length, "commit")}`),
          renderStalenessChart(table, commits),
        ),
      ),
    ];
  }

  return view.element;
}

/**
 * Whole partitions back from the newest that has rows or waits for them, so that old data shows as well as live data.
 * @param {TableDetail} table
 * @param {string} length a key of WINDOWS
 * @returns {Window | null}
 */
function computeWindow(table, length) {
  if (!table.partition || !table.freshness || !table.oldest) return null;
  const grain = parseDuration(table.partition);
  const floorToPartition = (/** @type {number} */ time) => Math.floor(time / grain) * grain;
  const waiting = table.stale.map(({ end }) => Date.parse(end ?? "") - 1).filter((end) => end < Date.now() + grain);
  const to = floorToPartition(Math.max(Date.parse(table.freshness), ...waiting)) + grain;
  const span = length === "all" ? Infinity : length ? parseDuration(length) : RECENT_PARTITIONS * grain;
  return { from: floorToPartition(Math.max(Date.parse(table.oldest), to - span)), to, grain };
}

/** @param {Window} window */
const getBarWidth = ({ from, to, grain }) => Math.ceil((to - from) / grain / MAX_BARS) * grain;

/** @param {TableDetail} table @param {Window} window @param {AbortSignal} signal */
async function readVolume(table, window, signal) {
  const time = quoteIdentifier(table.time ?? "");
  const width = getBarWidth(window);
  const rows = await selectRows(
    `SELECT (epoch_ms(${time}::TIMESTAMP) - $1) // $2 AS bar, count(*) AS n FROM ${quoteIdentifier(table.name)} WHERE ${time} >= $3::TIMESTAMP GROUP BY 1`,
    [window.from, width, new Date(window.from).toISOString()],
    signal,
  );
  const counts = new Map(rows.map(({ bar, n }) => [bar, n]));
  const x = Array.from({ length: Math.ceil((window.to - window.from) / width) }, (_, bar) => window.from + bar * width);
  return { x, values: x.map((_, bar) => counts.get(bar) ?? 0) };
}

/** @param {{x: number[], values: number[]}} volume */
const renderVolumeChart = ({ x, values }) =>
  renderChart({ label: "Rows over time", x, series: [{ label: "Rows", values }], format: formatCompact, bars: true });

/** @param {TableDetail} table */
function renderEmptyTimeline(table) {
  if (!table.time)
    return renderEmptyState(
      "This table is one partition",
      "It has no ",
      renderCode("time"),
      " column, so it is updated whole.",
    );
  return renderEmptyState(
    "No rows yet",
    table.kind === "raw"
      ? "The timeline appears when its first file has loaded."
      : "It fills once its sources have rows.",
  );
}
