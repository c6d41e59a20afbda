// A table's columns with their statistics, and its newest rows.
import { encodePath, getJson } from "../api/http.js";
import { quoteIdentifier, selectRows } from "../api/query.js";
import { formatCompact, formatCount, formatPercent, parseDuration } from "../ui/format.js";
import { renderDataGrid, renderGrid, renderValue } from "../ui/grid.js";
import { createLiveView } from "../ui/live.js";
import { renderBadge, renderButton, renderCode, renderEmptyState, renderMuted, renderPanel } from "../ui/widgets.js";

/** Opening a page must not read a whole large table. */
const MAX_SUMMARIZED_ROWS = 100_000;
const SAMPLE_SIZE = 20;

/** @param {string} name @param {PageContext} visit */
export function renderContentsTab(name, { signal }) {
  const view = createLiveView(signal, load, render, Infinity);

  async function load() {
    /** @type {TableDetail} */
    const table = await getJson(encodePath`tables/${name}`, signal);
    const { from, params } = buildRecentRowsSource(table);
    const order = table.time ? `ORDER BY ${quoteIdentifier(table.time)} DESC` : "";
    const [summary, sample] = await Promise.all([
      selectRows(`SUMMARIZE SELECT * ${from} LIMIT ${MAX_SUMMARIZED_ROWS}`, params, signal),
      selectRows(`SELECT * ${from} ${order} LIMIT ${SAMPLE_SIZE}`, params, signal),
    ]);
    return { table, summary, sample };
  }

  /** @param {Awaited<ReturnType<typeof load>>} data @returns {Child} */
  function render({ table, summary, sample }) {
    const rows = summary[0]?.count ?? 0;
    const scope = rows < table.rows ? `of ${formatCount(rows)} recent rows` : "of all rows";
    /** @type {Column<Row>[]} */
    const statistics = [
      { title: "Least", cell: (column) => renderValue(column.min) },
      { title: "Greatest", cell: (column) => renderValue(column.max) },
      { title: "Mean", numeric: true, cell: ({ avg }) => avg !== null && !isNaN(avg) && formatCompact(Number(avg)) },
      { title: "Distinct, about", numeric: true, cell: (column) => formatCount(column.approx_unique) },
      { title: "NULL", numeric: true, cell: (column) => formatPercent(column.null_percentage / 100) },
    ];
    /** @type {Column<Row>} */
    const descriptions = {
      title: "Description",
      cell: (row) => table.columns.find((column) => column.name === row.column_name)?.description ?? "",
    };
    const columns = renderGrid(summary, [
      {
        title: "Column",
        cell: ({ column_name: column }) => [
          renderCode(column),
          " ",
          column === table.time && renderBadge("busy", "time"),
        ],
      },
      { title: "Type", cell: (column) => renderMuted(column.column_type) },
      ...(table.columns.some((column) => column.description) ? [descriptions] : []),
      ...(rows ? statistics : []),
    ]);
    return [
      renderPanel("Columns", [renderMuted(`statistics ${scope}`), renderButton("Refresh", view.refresh)], columns),
      renderPanel(
        "Sample rows",
        table.time && renderMuted("newest first"),
        sample.length ? renderDataGrid(sample) : renderEmptyState("No rows yet"),
      ),
    ];
  }

  return view.element;
}

/** The end of the table that should hold as many rows as are summarised, if rows come evenly. @param {TableDetail} table */
function buildRecentRowsSource({ name, time, rows, oldest, freshness, partition }) {
  if (rows <= MAX_SUMMARIZED_ROWS || !time || !oldest || !freshness || !partition)
    return { from: `FROM ${quoteIdentifier(name)}`, params: [] };
  const newest = Date.parse(freshness);
  const span = Math.max(parseDuration(partition), ((newest - Date.parse(oldest)) * MAX_SUMMARIZED_ROWS) / rows);
  return {
    from: `FROM ${quoteIdentifier(name)} WHERE ${quoteIdentifier(time)} >= ?::TIMESTAMP`,
    params: [new Date(newest - span).toISOString()],
  };
}
