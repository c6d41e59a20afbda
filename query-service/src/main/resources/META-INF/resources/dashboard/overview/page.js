// The overview: problems, then every table.
import { readWarehouse } from "../api/health.js";
import { h } from "../ui/dom.js";
import { formatBytes, formatCompact, formatCount, formatPlural } from "../ui/format.js";
import { createLiveView } from "../ui/live.js";
import { renderCode, renderEmptyState, renderHeading, renderPanel, renderTiles } from "../ui/widgets.js";
import { renderActivityPanel } from "./activity.js";
import { renderAttentionPanel } from "./attention.js";
import { createTableList, missesTarget } from "./tables.js";
import { renderTracksPanel } from "./tracks.js";

/** @param {PageContext} visit */
export function renderOverviewPage({ options, signal }) {
  const list = createTableList(options);
  const top = createLiveView(
    signal,
    () => readWarehouse(signal),
    (warehouse) => {
      list.show(warehouse);
      rest.hidden = !warehouse.tables.length;
      return warehouse.tables.length || warehouse.problems.length
        ? [renderSummary(warehouse), renderAttentionPanel(warehouse, options.has("everything"))]
        : renderNoTables();
    },
  );
  const rest = h(
    "div.with-side",
    {},
    list.element,
    h("div.stack", {}, renderTracksPanel(signal), renderActivityPanel(signal)),
  );
  return [renderHeading("Overview", "What needs attention, and how fresh every table is."), top.element, rest];
}

export const renderNoTables = () =>
  renderPanel(
    "Getting started",
    null,
    renderEmptyState(
      "This warehouse has no tables yet",
      ["Propose one from sample files with ", renderCode("freshet init DIR FILE…"), ", or write one in "],
      [renderCode("tables/"), ". It shows here as soon as it is saved."],
    ),
  );

/** @param {import("../api/health.js").WarehouseHealth} warehouse */
function renderSummary({ tables, alerts }) {
  const countInState = (/** @type {string} */ state) => tables.filter((table) => table.state === state).length;
  const sumTables = (/** @type {"rows" | "bytes"} */ key) => tables.reduce((sum, table) => sum + table[key], 0);
  const targeted = tables.filter((table) => table.target && table.state !== "paused");
  const missing = targeted.filter(missesTarget).length;
  return renderTiles([
    {
      label: "Current",
      value: `${formatCount(countInState("current"))} of ${formatCount(tables.length)}`,
      note: `${formatCount(countInState("stale"))} stale, ${formatCount(countInState("paused"))} paused`,
    },
    {
      label: "Failing",
      value: formatCount(countInState("failing")),
      note: "tables",
      tone: countInState("failing") > 0 && "bad",
    },
    {
      label: "Alerts",
      value: alerts ? formatCount(alerts.length) : "?",
      note: "raised now",
      tone: !!alerts?.length && "warn",
    },
    {
      label: "Within target",
      value: alerts ? `${formatCount(targeted.length - missing)} of ${formatCount(targeted.length)}` : "?",
      note: "tables that have one",
      tone: missing > 0 && "bad",
    },
    {
      label: "Rows",
      value: formatCompact(sumTables("rows")),
      note: `${formatBytes(sumTables("bytes"))} in ${formatPlural(tables.length, "table")}`,
    },
  ]);
}
