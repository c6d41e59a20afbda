// A table's definition, and its inferred bounds.
import { encodePath, getJson } from "../api/http.js";
import { h } from "../ui/dom.js";
import { NONE } from "../ui/format.js";
import { renderGrid } from "../ui/grid.js";
import { createLiveView } from "../ui/live.js";
import { renderBadge, renderColumns, renderFacts, renderMuted, renderPanel, renderTableLink } from "../ui/widgets.js";

/** @param {string} name @param {PageContext} visit */
export const renderDefinitionTab = (name, { signal }) =>
  createLiveView(signal, () => getJson(encodePath`tables/${name}`, signal), render).element;

/** @param {TableDetail} table */
function render(table) {
  const settings = renderFacts([
    ["Kind", table.kind],
    ["Time column", table.time ?? NONE],
    ["Partition", table.partition ?? NONE],
    ["Keeps", table.keep ?? "everything"],
    ["Priority", table.priority],
    ["Target", table.target ?? NONE],
    [
      "Read by",
      table.dependents.length ? table.dependents.map((dependent) => [renderTableLink(dependent), " "]) : NONE,
    ],
  ]);
  return renderColumns(
    renderPanel(
      "Definition",
      renderMuted(`revision ${table.revision}`),
      h("pre.source", {}, highlightYaml(table.definition)),
    ),
    h(
      "div.stack",
      {},
      table.sources.length > 0 && renderBounds(table),
      renderPanel("Settings", null, h("div.padded", {}, settings)),
    ),
  );
}

/** @param {TableDetail} table */
function renderBounds({ reads, unboundedBy }) {
  const renderBound = (/** @type {string} */ bound) => (bound === "all" ? renderBadge("warn", "all") : bound);
  return renderPanel(
    "Bounds",
    renderMuted("how far from its own time a row reads"),
    renderGrid(Object.entries(reads), [
      { title: "Source", cell: ([source]) => renderTableLink(source) },
      { title: "Before", cell: ([, { before }]) => renderBound(before) },
      { title: "After", cell: ([, { after }]) => renderBound(after) },
      {
        title: "Unbounded by",
        cell: ([source]) => renderMuted(Object.hasOwn(unboundedBy, source) ? unboundedBy[source] : NONE),
      },
    ]),
  );
}

/** Marks the keys that begin a line. @param {string} yaml */
const highlightYaml = (yaml) =>
  yaml.split(/^( *[\w-]+:)(?=\s)/m).map((part, index) => (index % 2 ? h("span.key", {}, part) : part));
