// The SQL console: an editor and the query's result.
import { sendRequest } from "../api/http.js";
import { MAX_ROWS, runQuery } from "../api/query.js";
import { updateUrlOptions } from "../shell/url.js";
import { getSelectedValue, renderSelect } from "../ui/controls.js";
import { h, patchChildren } from "../ui/dom.js";
import { formatCount, formatDuration, formatPlural } from "../ui/format.js";
import { inferColumns, renderPagedGrid } from "../ui/grid.js";
import {
  renderButton,
  renderCode,
  renderEmptyState,
  renderError,
  renderHeading,
  renderMuted,
  renderPanel,
} from "../ui/widgets.js";
import { createEditor } from "./editor.js";
import { renderResultChart } from "./plot.js";

const EDGES = {
  leading: "Leading edge: every row",
  trailing: "Trailing edge: as far as all tables reach",
  safe: "Safe edge: only what is final",
};
const VIEWS = { "": "Table", chart: "Chart" };
const DOWNLOADS = [
  { label: "CSV", file: "freshet.csv", accept: "text/csv;escape=formulas" },
  { label: "Parquet", file: "freshet.parquet", accept: "application/vnd.apache.parquet" },
];
const DRAFT_KEY = "freshet.draft";
const DEFAULT_QUERY = "SELECT table_name, state, rows, freshness\nFROM system.tables\nORDER BY rows DESC";

/** @param {PageContext} visit */
export function renderConsolePage({ options, signal }) {
  const editor = createEditor(
    options.get("sql") ?? sessionStorage.getItem(DRAFT_KEY) ?? DEFAULT_QUERY,
    executeQuery,
    signal,
  );
  editor.element.addEventListener("input", () => sessionStorage.setItem(DRAFT_KEY, editor.value()));
  const output = h(
    "div.slot",
    {},
    renderEmptyState(
      "Run a query",
      "Press ",
      renderCode("Ctrl+Enter"),
      ". The page's address then holds the query, to share.",
    ),
  );
  const errorSlot = h("div.slot");
  let running = new AbortController();

  async function executeQuery() {
    running.abort();
    const attempt = (running = new AbortController());
    const query = { sql: editor.value(), edge: getSelectedValue(options, "edge", EDGES) };
    updateUrlOptions(options, { sql: query.sql, rows: "" });
    patchChildren(errorSlot);
    patchChildren(
      output,
      h("div.notice.busy.spread", { role: "status" }, "Running…", renderButton("Cancel", cancelQuery)),
    );
    const startedAt = performance.now();
    try {
      showResult(
        query,
        await runQuery(query, AbortSignal.any([signal, attempt.signal])),
        performance.now() - startedAt,
      );
    } catch (cause) {
      if (!attempt.signal.aborted) patchChildren(output, renderError(cause));
    }
  }

  function cancelQuery() {
    running.abort();
    patchChildren(output, renderEmptyState("Cancelled"));
  }

  /** @param {object} query @param {Awaited<ReturnType<typeof runQuery>>} result @param {number} elapsed */
  function showResult(query, result, elapsed) {
    const { names, rows, cut, headers } = result;
    const redraw = () => showResult(query, result, elapsed);
    const edge = headers.get("Freshet-Edge");
    const summary = renderMuted(
      cut
        ? `The first ${formatCount(MAX_ROWS)} rows; a download has all`
        : `${formatPlural(rows.length, "row")} in ${formatDuration(elapsed)}`,
      ` · ${headers.get("Freshet-Objects-Read")} of ${headers.get("Freshet-Objects-Total")} objects read`,
      edge && ` · edge at ${edge}`,
    );
    const downloads = DOWNLOADS.map((format) =>
      renderButton(`Download ${format.label}`, () => downloadResult(query, format)),
    );
    const renderContent = () =>
      getSelectedValue(options, "view", VIEWS)
        ? renderResultChart(rows, names)
        : renderPagedGrid(rows, inferColumns(rows, names), options, redraw);
    patchChildren(
      output,
      renderPanel(
        "Answer",
        [summary, renderSelect(options, "view", "View", VIEWS, redraw), downloads],
        rows.length ? renderContent() : renderEmptyState("No rows"),
      ),
    );
  }

  /** @param {object} query @param {{file: string, accept: string}} format */
  async function downloadResult(query, { file, accept }) {
    patchChildren(errorSlot);
    try {
      const href = URL.createObjectURL(await (await sendRequest("query", { body: query, accept, signal })).blob());
      h("a", { href, download: file }).click();
      signal.addEventListener("abort", () => URL.revokeObjectURL(href));
    } catch (cause) {
      patchChildren(errorSlot, renderError(cause, "Nothing was downloaded."));
    }
  }

  if (options.has("sql")) executeQuery();
  return [
    renderHeading("SQL", "One read-only query, over the warehouse's tables and the system tables."),
    h(
      "section.panel.console",
      {},
      editor.element,
      h(
        "footer",
        {},
        renderSelect(options, "edge", "Edge", EDGES, executeQuery),
        h("button.button.primary", { onclick: executeQuery, title: "Ctrl+Enter" }, "Run"),
      ),
    ),
    errorSlot,
    output,
  ];
}
