// Too many tables for a graph: a mark for each, by its distance from the feeds.
import { buildUrl } from "../shell/url.js";
import { h } from "../ui/dom.js";
import { formatPlural } from "../ui/format.js";
import { renderMuted } from "../ui/widgets.js";
import { buildCurvePath } from "./graph.js";

/** @import {TableHealth} from "../api/health.js" */

/** A level with more tables than this labels only those with a problem. */
const MAX_LABELLED_TABLES = 40;

/** @param {TableHealth[]} tables all, with sources ahead of their dependents @param {TableHealth[]} shown */
export function renderLevelMap(tables, shown) {
  /** @type {Map<string, number>} */
  const depths = new Map();
  for (const { name, sources } of tables) {
    depths.set(name, Math.max(-1, ...sources.map((source) => depths.get(source) ?? -1)) + 1);
  }
  const levels = Array.from({ length: Math.max(...depths.values()) + 1 }, (_, depth) =>
    shown.filter(({ name }) => depths.get(name) === depth),
  );
  const onmouseover = (/** @type {MouseEvent} */ event) => highlightEdges(event, tables);
  const lines = h("svg", { model: null, "aria-hidden": true }, h("path"));
  return h("div.canvas", {}, h("div.levels", { onmouseover }, lines, levels.map(renderLevel)));
}

/**
 * Joins the table under the pointer to its sources and dependents. All the lines at once would hide the marks.
 * @param {MouseEvent} event
 * @param {TableHealth[]} tables
 */
function highlightEdges({ target, currentTarget }, tables) {
  const map = /** @type {HTMLElement} */ (currentTarget);
  const table = tables.find(({ name }) => name === /** @type {HTMLElement} */ (target).dataset.table);
  const marks = new Map([...map.querySelectorAll("a")].map((mark) => [mark.dataset.table, mark]));
  const origin = map.getBoundingClientRect();
  const buildEdgePath = (/** @type {string} */ source, /** @type {string} */ dependent) => {
    const [from, to] = [source, dependent].map((name) => marks.get(name)?.getBoundingClientRect());
    if (!from || !to) return "";
    return buildCurvePath([
      { x: from.right - origin.x, y: from.y + from.height / 2 - origin.y },
      { x: to.left - origin.x, y: to.y + to.height / 2 - origin.y },
    ]);
  };
  const lines = table
    ? [
        ...table.sources.map((name) => buildEdgePath(name, table.name)),
        ...table.dependents.map((name) => buildEdgePath(table.name, name)),
      ]
    : [];
  map.querySelector("path")?.setAttribute("d", lines.join(""));
}

/** @param {TableHealth[]} tables @param {number} depth */
function renderLevel(tables, depth) {
  const named = new Set(
    tables.length > MAX_LABELLED_TABLES
      ? tables.filter((table) => table.troubled).slice(0, MAX_LABELLED_TABLES)
      : tables,
  );
  const getLinkAttributes = (/** @type {TableHealth} */ { name }) => ({
    href: buildUrl(["lineage", name]),
    "data-table": name,
  });
  return h(
    "div",
    {},
    h("h3", {}, depth ? `Level ${depth} ` : "Feeds ", renderMuted(formatPlural(tables.length, "table"))),
    [...named].map((table) =>
      h(`a.chip.${table.tone}`, { ...getLinkAttributes(table), title: table.word }, table.name),
    ),
    h(
      "div.marks",
      {},
      tables
        .filter((table) => !named.has(table))
        // The search box is the keyboard's way to these; a thousand tab stops would be none.
        .map((table) =>
          h(`a.${table.tone}`, { ...getLinkAttributes(table), tabindex: -1, title: `${table.name}: ${table.word}` }),
        ),
    ),
  );
}
