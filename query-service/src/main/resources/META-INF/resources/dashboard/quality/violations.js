// The rows that break a check within one pattern of its tableau.
import { parseExactJson, requestExactJson } from "../api/query.js";
import { formatPlural } from "../ui/format.js";
import { inferColumns, renderPagedGrid } from "../ui/grid.js";
import { h } from "../ui/dom.js";
import { createLiveView } from "../ui/live.js";
import { renderEmptyState, renderPanel } from "../ui/widgets.js";
import { renderPattern } from "./tableau.js";

const MAX_VIOLATIONS = 200;

/** @param {string} table @param {string} check @param {URLSearchParams} options @param {AbortSignal} signal */
export function renderViolationsPanel(table, check, options, signal) {
  const view = createLiveView(signal, load, render, Infinity);

  /** @returns {Promise<{pattern: Row, rows: Row[]}>} */
  async function load() {
    const pattern = parseExactJson(options.get("pattern") ?? "");
    const [from, to] = [options.get("from") || undefined, options.get("to") || undefined];
    const body = { table, check, pattern, from, to, held: true, limit: MAX_VIOLATIONS };
    const { rows } = await requestExactJson("quality/violations", { body, signal });
    return { pattern, rows };
  }

  /** @param {{pattern: Row, rows: Row[]}} found @returns {Child} */
  function render({ pattern, rows }) {
    if (!rows.length)
      return renderEmptyState("No such row breaks the check now", "They may have been corrected or retracted.");
    return [
      h(
        "p.padded",
        {},
        renderPattern(pattern),
        `: ${rows.length === MAX_VIOLATIONS ? "the first " : ""}${formatPlural(rows.length, "offender")}.`,
      ),
      renderPagedGrid(rows, inferColumns(rows), options, view.redraw),
    ];
  }

  return renderPanel("Offending rows", null, view.element);
}
