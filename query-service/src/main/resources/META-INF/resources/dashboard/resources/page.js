// Which tables use the storage and the tracks.
import { getJson } from "../api/http.js";
import { matchesSearchOption, renderSearchBox } from "../ui/controls.js";
import { h, patchChildren } from "../ui/dom.js";
import {
  formatBytes,
  formatCompact,
  formatCount,
  formatDuration,
  formatPercent,
  formatPlural,
  NONE,
} from "../ui/format.js";
import { renderPagedGrid } from "../ui/grid.js";
import { createLiveView } from "../ui/live.js";
import {
  renderColumns,
  renderEmptyState,
  renderHeading,
  renderMeter,
  renderMuted,
  renderPanel,
  renderTableLink,
  renderTiles,
} from "../ui/widgets.js";
import { createGrowthPanel } from "./growth.js";

const PERIOD_MS = 5000;

/** @param {PageContext} visit */
export function renderResourcesPage({ options, signal }) {
  /** @returns {Promise<[TableListing, Schedule | null]>} */
  const load = () => Promise.all([getJson("tables", signal), getJson("schedule", signal).catch(() => null)]);
  const growthPanel = createGrowthPanel(options, signal, () => view.redraw());
  const totals = h("div.slot");
  const view = createLiveView(signal, load, render, PERIOD_MS);

  /** @param {[TableListing, Schedule | null]} data @returns {Child} */
  function render([{ tables }, schedule]) {
    const sumTables = (/** @type {"rows" | "bytes" | "objects"} */ key) =>
      tables.reduce((sum, table) => sum + table[key], 0);
    const busySeconds = schedule?.tables.reduce((sum, usage) => sum + usage.busySeconds, 0) ?? 0;
    patchChildren(
      totals,
      renderTiles([
        { label: "Stored", value: formatBytes(sumTables("bytes")), note: "in current versions" },
        { label: "Rows", value: formatCompact(sumTables("rows")), note: `in ${formatPlural(tables.length, "table")}` },
        { label: "Objects", value: formatCount(sumTables("objects")), note: "Parquet files" },
        {
          label: "Busy time",
          value: schedule ? formatDuration(1000 * busySeconds) : NONE,
          note: "since the scheduler started",
        },
      ]),
    );
    return renderColumns(
      renderPanel("Storage by table", null, renderStorage(tables)),
      renderPanel("Busy time by table", null, renderBusyTime(schedule)),
    );
  }

  /** @param {TableStatus[]} tables */
  function renderStorage(tables) {
    const shown = tables
      .filter(({ name }) => matchesSearchOption(options, "q", name))
      .sort((a, b) => b.bytes - a.bytes);
    if (!shown.length) return renderEmptyState("No table to show");
    /** @type {Column<TableStatus>[]} */
    const gridColumns = [
      { title: "Table", cell: (table) => renderTableLink(table.name) },
      { title: "Share", cell: (table) => renderMeter(table.bytes / shown[0].bytes) },
      { title: "Stored", numeric: true, cell: (table) => formatBytes(table.bytes) },
      { title: "Growth", numeric: true, cell: (table) => renderMuted(growthPanel.of(table)) },
      { title: "Objects", numeric: true, cell: (table) => formatCount(table.objects) },
    ];
    return renderPagedGrid(shown, gridColumns, options, view.redraw);
  }

  /** @param {Schedule | null} schedule */
  function renderBusyTime(schedule) {
    if (!schedule) return renderEmptyState("The scheduler does not answer", "It keeps the account of busy time.");
    const shown = schedule.tables
      .filter(({ table }) => matchesSearchOption(options, "q", table))
      .sort((a, b) => b.busySeconds - a.busySeconds);
    if (!shown.length)
      return renderEmptyState("No update has run", "Updates of derived tables, and upkeep, are counted here.");
    /** @type {Column<Schedule["tables"][number]>[]} */
    const gridColumns = [
      { title: "Table", cell: (usage) => renderTableLink(usage.table) },
      { title: "Share", cell: (usage) => h("span.warn", {}, renderMeter(usage.busySeconds / shown[0].busySeconds)) },
      { title: "Busy", numeric: true, cell: (usage) => formatDuration(1000 * usage.busySeconds) },
      { title: "Of a track, lately", numeric: true, cell: (usage) => renderMuted(formatPercent(usage.tracks)) },
    ];
    return renderPagedGrid(shown, gridColumns, options, view.redraw);
  }

  return [
    renderHeading(
      "Resources",
      "What each table stores, and how long it keeps the tracks busy.",
      renderSearchBox(options, "q", "Search tables", view.redraw),
    ),
    totals,
    growthPanel.element,
    view.element,
  ];
}
