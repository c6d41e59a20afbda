// One feed: its arrival intervals, its files and their errors.
import { encodePath, getJson, postJson } from "../api/http.js";
import { selectRows } from "../api/query.js";
import { buildUrl } from "../shell/url.js";
import { renderRebuildButton } from "../table/actions.js";
import { getSelectedValue, renderSearchBox, renderSelect } from "../ui/controls.js";
import { renderConfirmButton } from "../ui/dialog.js";
import { h, patchChildren } from "../ui/dom.js";
import { formatCount, formatPlural } from "../ui/format.js";
import { renderGrid, renderPagedGrid, renderValue } from "../ui/grid.js";
import { createLiveView } from "../ui/live.js";
import {
  renderAge,
  renderColumns,
  renderEmptyState,
  renderHeading,
  renderLink,
  renderLinkButton,
  renderMuted,
  renderNotice,
  renderPanel,
  renderTiles,
} from "../ui/widgets.js";
import { FILE_COLUMNS, HAS_PROBLEM_SQL } from "./files.js";
import { renderArrivalPanel } from "./arrivals.js";

const FILE_FILTERS = { "": "All files", trouble: "With trouble" };
const MAX_FILES = 800;
const MAX_REJECTS = 10;

/** @param {PageContext} visit */
export function renderFeedPage({ path: [name], options, signal }) {
  const [actions, body] = [h("div.slot"), h("div.slot")];
  const status = createLiveView(signal, () => getJson(encodePath`tables/${name}`, signal), render);

  /** @param {TableDetail} table @returns {Child} */
  function render(table) {
    patchChildren(
      actions,
      renderLinkButton("Open table", buildUrl(["tables", name])),
      (table.files || table.topic) && renderRebuildButton(table, status.refresh),
    );
    if (table.topic) {
      if (!body.hasChildNodes()) patchChildren(body, renderRejectsPanel(table.name, signal));
      return [renderTopic(table, table.topic), table.error && renderNotice("bad", table.error)];
    }
    if (!table.files) return renderEmptyState(`${name} has no feed`, "It is made from other tables.");
    if (!body.hasChildNodes()) {
      patchChildren(
        body,
        renderColumns(renderArrivalPanel(table.name, signal), renderDriftPanel(table.name, options, signal)),
        renderRejectsPanel(table.name, signal),
        renderFilesPanel(table.name, options, signal),
      );
    }
    const { loaded, failed, retracted, rejectedRows, lateRows } = table.files;
    return [
      renderTiles([
        { label: "Files loaded", value: formatCount(loaded), note: `${formatCount(retracted)} retracted` },
        {
          label: "Files failed",
          value: formatCount(failed),
          note: "tried again when they change",
          tone: failed > 0 && "bad",
        },
        {
          label: "Rejected rows",
          value: formatCount(rejectedRows),
          note: `${formatCount(table.rows)} kept`,
          tone: rejectedRows > 0 && "warn",
        },
        { label: "Late rows", value: formatCount(lateRows), note: "behind the safe edge" },
        { label: "Newest row", value: renderAge(table.freshness) },
      ]),
      table.error && renderNotice("bad", table.error),
    ];
  }

  return [
    renderHeading(`Feed of ${name}`, renderLink(buildUrl(["feeds"]), "All feeds"), actions),
    status.element,
    body,
  ];
}

/** @param {string} name @param {URLSearchParams} options @param {AbortSignal} signal */
function renderDriftPanel(name, options, signal) {
  const sql = `SELECT change, count(*) AS files, max(landed_at) AS latest
    FROM (SELECT unnest(drift) AS change, landed_at FROM system.files WHERE table_name = ?)
    GROUP BY change ORDER BY latest DESC, change`;
  /** @type {(changes: Row[]) => Child} */
  const render = (changes) =>
    changes.length
      ? renderPagedGrid(
          changes,
          [
            { title: "Difference", cell: (row) => renderValue(row.change) },
            { title: "Files", numeric: true, cell: (row) => formatCount(row.files) },
            { title: "Last seen", cell: (row) => renderAge(row.latest) },
          ],
          options,
          view.redraw,
        )
      : renderEmptyState("No drift", "Every loaded file has had the columns that the definition names.");
  const view = createLiveView(signal, () => selectRows(sql, [name], signal), render);
  return renderPanel("Drift", null, view.element);
}

/** @param {string} name @param {AbortSignal} signal */
function renderRejectsPanel(name, signal) {
  // A table's name has no quotes in it, and the server gave this one.
  const sql = `SELECT path, line, reason, text\nFROM system.rejects\nWHERE table_name = '${name}'\nORDER BY path DESC, line`;
  const render = (/** @type {Row[]} */ rows) =>
    rows.length
      ? renderGrid(rows, [
          { title: "File", cell: (row) => renderValue(row.path) },
          { title: "Line", numeric: true, cell: (row) => row.line },
          { title: "Reason", cell: (row) => h("span.notes", {}, row.reason) },
          { title: "Text", cell: (row) => renderValue(row.text) },
        ])
      : renderEmptyState("No row has been rejected");
  const view = createLiveView(signal, () => selectRows(`${sql} LIMIT ${MAX_REJECTS}`, [], signal), render);
  return renderPanel(
    "Rejected rows",
    renderLink(buildUrl(["sql"], { sql }), `The first ${MAX_REJECTS}; query or download all`),
    view.element,
  );
}

/** @param {string} name @param {URLSearchParams} options @param {AbortSignal} signal */
function renderFilesPanel(name, options, signal) {
  const load = () =>
    selectRows(
      `SELECT * FROM system.files WHERE table_name = ? AND contains(lower(path), lower(?))
       AND ${getSelectedValue(options, "show", FILE_FILTERS) ? HAS_PROBLEM_SQL : "true"} ORDER BY landed_at DESC, path DESC LIMIT ${MAX_FILES}`,
      [name, options.get("q") ?? ""],
      signal,
    );
  const view = createLiveView(signal, load, render);

  /** @param {Row} file */
  const renderRetractButton = ({ path, rows, state }) =>
    state === "loaded" &&
    renderConfirmButton(
      "Retract",
      path,
      `Its ${formatPlural(rows, "row")} will leave ${name}, and the tables made from it will follow. They return only if the file's content changes.`,
      () => postJson(encodePath`feeds/${name}/retract`, { path }).then(view.refresh),
    );

  /** @param {Row[]} rows @returns {Child} */
  function render(rows) {
    return rows.length
      ? renderPagedGrid(
          rows,
          [...FILE_COLUMNS, { title: "Action", numeric: true, cell: renderRetractButton }],
          options,
          view.redraw,
        )
      : renderEmptyState(
          "No file to show",
          "Files must match the pattern in the ",
          renderLink(buildUrl(["tables", name], { tab: "definition" }), "definition"),
          ", and the search.",
        );
  }

  const controls = [
    renderMuted("newest first"),
    renderSearchBox(options, "q", "Search paths", view.refresh),
    renderSelect(options, "show", "Show", FILE_FILTERS, view.refresh),
  ];
  return renderPanel("Files", controls, view.element);
}

/** @param {TableDetail} table @param {NonNullable<TableStatus["topic"]>} topic @returns {Child} */
function renderTopic(table, topic) {
  return [
    renderTiles([
      { label: "Topic", value: topic.name, note: formatPlural(topic.partitions.length, "partition") },
      { label: "Lag", value: formatCount(topic.lag), note: "offsets not yet loaded", tone: topic.lag > 0 && "warn" },
      { label: "Rows", value: formatCount(table.rows) },
    ]),
    renderPanel(
      "Partitions",
      null,
      renderGrid(topic.partitions, [
        { title: "Partition", cell: (row) => formatCount(row.partition) },
        { title: "Next offset", numeric: true, cell: (row) => formatCount(row.nextOffset) },
        { title: "Lag", numeric: true, cell: (row) => formatCount(row.lag) },
      ]),
    ),
  ];
}
