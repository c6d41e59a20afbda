// The dependency graph of the tables.
import { readWarehouse } from "../api/health.js";
import { renderNoTables } from "../overview/page.js";
import { buildUrl } from "../shell/url.js";
import { getSelectedValue, matchesSearchOption, renderSearchBox, renderSelect } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { createLiveView } from "../ui/live.js";
import {
  renderEmptyState,
  renderHeading,
  renderLegend,
  renderLink,
  renderLinkButton,
  renderPanel,
} from "../ui/widgets.js";
import { findRelatedTables } from "./related-tables.js";
import { renderGraph } from "./graph.js";
import { renderLevelMap } from "./map.js";

/** @import {TableHealth, WarehouseHealth} from "../api/health.js" */

/** A larger graph is unreadable, and is shown as a level map. */
const MAX_GRAPH_TABLES = 80;

const DISTANCE_LABELS = { "": "Any distance", one: "One step", two: "Two steps" };
/** @type {Record<string, number>} */
const MAX_DISTANCES = { "": Infinity, one: 1, two: 2 };
const ZOOM = { "": "Fit", full: "Full size" };

/** @param {PageContext} visit */
export function renderLineagePage({ path: [focus], options, signal }) {
  const view = createLiveView(signal, () => readWarehouse(signal), render);
  const matchesSearch = (/** @type {TableHealth} */ table) => matchesSearchOption(options, "q", table.name);

  /** @param {WarehouseHealth} warehouse @returns {Child} */
  function render({ tables }) {
    if (!tables.length) return renderNoTables();
    if (focus && !tables.some(({ name }) => name === focus)) {
      return renderEmptyState(`There is no table ${focus}`, renderLink(buildUrl(["lineage"]), "Show all tables"));
    }
    const related = focus
      ? findRelatedTables(tables, focus, MAX_DISTANCES[getSelectedValue(options, "reach", DISTANCE_LABELS)])
      : tables;
    if (related.length > MAX_GRAPH_TABLES) {
      const found = related.filter(matchesSearch);
      return found.length
        ? renderLevelMap(tables, found)
        : renderEmptyState("No table matches", "Try a shorter search.");
    }
    if (!hasScrolled) queueMicrotask(scrollToFocus);
    return renderGraph(related, focus, matchesSearch, !getSelectedValue(options, "zoom", ZOOM));
  }

  let hasScrolled = false;
  function scrollToFocus() {
    hasScrolled = true;
    view.element.querySelector(".box[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  const controls = [
    renderSearchBox(options, "q", "Search tables", view.redraw),
    focus && renderSelect(options, "reach", "Reach", DISTANCE_LABELS, view.redraw),
    renderSelect(options, "zoom", "Zoom", ZOOM, view.redraw),
  ];
  const keys = renderLegend([
    ["good", "current"],
    ["busy", "stale"],
    ["warn", "has an alert"],
    ["bad", "failing"],
    ["idle", "paused"],
  ]);
  return [
    focus
      ? renderHeading(
          `Lineage of ${focus}`,
          "What it is made from, and what is made from it.",
          renderLinkButton("All tables", buildUrl(["lineage"])),
          renderLinkButton("Open table", buildUrl(["tables", focus])),
        )
      : renderHeading(
          "Lineage",
          "Data flows from left to right. Choose a table to see only its ancestors and dependents.",
        ),
    renderPanel("Graph", controls, view.element, h("footer", {}, keys)),
  ];
}
