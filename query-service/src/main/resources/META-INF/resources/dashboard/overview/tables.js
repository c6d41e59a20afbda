// Every table with its freshness, to search and filter.
import { getSelectedValue, matchesSearchOption, renderSearchBox, renderSelect } from "../ui/controls.js";
import { h, patchChildren } from "../ui/dom.js";
import { formatCompact, NONE } from "../ui/format.js";
import { renderPagedGrid } from "../ui/grid.js";
import { renderAge, renderBadge, renderEmptyState, renderMuted, renderPanel, renderTableLink } from "../ui/widgets.js";

/** @import {TableHealth, WarehouseHealth} from "../api/health.js" */

const STATES = {
  "": "Any state",
  trouble: "In trouble",
  failing: "Failing",
  stale: "Stale",
  paused: "Paused",
  current: "Current",
};
const KINDS = { "": "Any kind", raw: "Raw", derived: "Derived", merge: "Merge" };
const ORDERS = { "": "Trouble first", name: "By name", age: "Oldest first", rows: "Largest first" };

/** Stale and current have one rank, because a live table is briefly stale after each file and would keep moving. */
const RANKS = { bad: 0, warn: 1, idle: 2, busy: 3, good: 3 };

/** @type {Record<string, (a: TableHealth, b: TableHealth) => number>} */
const COMPARISONS = {
  "": (a, b) => RANKS[a.tone] - RANKS[b.tone],
  name: (a, b) => a.name.localeCompare(b.name, "en", { numeric: true }),
  age: (a, b) => (a.freshness ?? "9").localeCompare(b.freshness ?? "9"),
  rows: (a, b) => b.rows - a.rows,
};

/** @param {TableHealth} table */
export const missesTarget = (table) => table.alerts.some(({ kind }) => kind === "target_missed");

/** @param {URLSearchParams} options */
export function createTableList(options) {
  const body = h("div.slot");
  /** @type {WarehouseHealth | undefined} */
  let warehouse;

  function redraw() {
    if (!warehouse) return;
    const alertsKnown = warehouse.alerts !== null;
    const state = getSelectedValue(options, "state", STATES);
    const kind = getSelectedValue(options, "kind", KINDS);
    const shown = warehouse.tables
      .filter((table) => !state || (state === "trouble" ? table.troubled : table.state === state))
      .filter(
        (table) =>
          (!kind || table.kind === kind) && matchesSearchOption(options, "q", table.name, table.description ?? ""),
      )
      .sort(COMPARISONS[getSelectedValue(options, "order", ORDERS)]);
    /** @type {Column<TableHealth>[]} */
    const columns = [
      { title: "Table", cell: (table) => [renderTableLink(table.name), " ", renderMuted(table.kind)] },
      { title: "State", cell: (table) => renderBadge(table.tone, table.word) },
      { title: "Newest row", cell: (table) => renderAge(table.freshness) },
      { title: "Target", cell: (table) => renderTarget(table, alertsKnown) },
      { title: "Updated", cell: (table) => renderMuted(renderAge(table.updatedAt)) },
      { title: "Rows", numeric: true, cell: (table) => formatCompact(table.rows) },
    ];
    patchChildren(
      body,
      shown.length
        ? renderPagedGrid(shown, columns, options, redraw)
        : renderEmptyState("No table matches", "Try a shorter search, or another filter."),
    );
  }

  const controls = [
    renderSearchBox(options, "q", "Search tables", redraw),
    renderSelect(options, "state", "State", STATES, redraw),
    renderSelect(options, "kind", "Kind", KINDS, redraw),
    renderSelect(options, "order", "Order", ORDERS, redraw),
  ];
  return {
    element: renderPanel("Tables", controls, body),
    /** @param {WarehouseHealth} newest */
    show(newest) {
      warehouse = newest;
      redraw();
    },
  };
}

/** @param {TableHealth} table @param {boolean} alertsKnown */
function renderTarget(table, alertsKnown) {
  if (!table.target || !alertsKnown || table.state === "paused") return renderMuted(table.target ?? NONE);
  if (missesTarget(table)) return renderBadge("bad", `over ${table.target}`);
  if (table.alerts.some(({ kind }) => kind === "target_at_risk")) return renderBadge("warn", `${table.target} at risk`);
  if (table.state !== "current") return renderMuted(table.target);
  return h("span.good.toned", {}, `✓ within ${table.target}`);
}
