// Rows and columns.
import { ExactNumber } from "../api/query.js";
import { updateUrlOptions } from "../shell/url.js";
import { h } from "./dom.js";
import { formatCount } from "./format.js";
import { renderButton, renderMuted } from "./widgets.js";

const PAGE_SIZE = 50;
const MAX_CELL_LENGTH = 2000;

/** @template T @param {T[]} rows @param {Column<T>[]} columns */
export function renderGrid(rows, columns) {
  /** @param {string} tag @param {Column<T>} column @param {Child} content */
  const renderCell = (tag, column, content) => h(column.numeric ? `${tag}.numeric` : tag, {}, content);
  const head = columns.map((column) => renderCell("th", column, column.title));
  const body = rows.map((row) => columns.map((column) => renderCell("td", column, column.cell(row))));
  const lines = body.map((cells) => h("tr", {}, cells));
  return h("div.grid", {}, h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, lines)));
}

/**
 * The first rows of many, with a button for more.
 * @template T
 * @param {T[]} rows
 * @param {Column<T>[]} columns
 * @param {URLSearchParams} options
 * @param {() => void} redraw
 */
export function renderPagedGrid(rows, columns, options, redraw) {
  const shown = Math.max(PAGE_SIZE, Number(options.get("rows")) || 0);
  const showMore = () => {
    updateUrlOptions(options, { rows: String(shown * 4) });
    redraw();
  };
  return [
    renderGrid(rows.slice(0, shown), columns),
    rows.length > shown &&
      h(
        "footer",
        {},
        renderMuted(`${formatCount(shown)} of ${formatCount(rows.length)}`),
        renderButton("Show more", showMore),
      ),
  ];
}

/** @param {unknown} value */
export const isNumber = (value) => typeof value === "number" || value instanceof ExactNumber;

/** The grid columns of a query result. @param {Row[]} rows @param {string[]} names @returns {Column<Row>[]} */
export function inferColumns(rows, names = Object.keys(rows[0] ?? {})) {
  return names.map((title) => ({
    title,
    numeric: rows.some((row) => isNumber(row[title])),
    cell: (row) => renderValue(row[title]),
  }));
}

/** @param {Row[]} rows */
export const renderDataGrid = (rows) => renderGrid(rows, inferColumns(rows));

/** A value from a table, as text. @param {unknown} value */
export function renderValue(value) {
  if (value === null) return h("span.null", {}, "NULL");
  const text = typeof value === "object" && !isNumber(value) ? JSON.stringify(value) : String(value);
  return h("span.datum", {}, text.length > MAX_CELL_LENGTH ? `${text.slice(0, MAX_CELL_LENGTH)}…` : text);
}
