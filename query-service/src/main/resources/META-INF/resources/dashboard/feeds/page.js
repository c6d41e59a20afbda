// Every feed, and the files that had problems.
import { readWarehouse } from "../api/health.js";
import { selectRows } from "../api/query.js";
import { buildUrl } from "../shell/url.js";
import { matchesSearchOption, renderSearchBox } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { formatCount } from "../ui/format.js";
import { renderGrid, renderPagedGrid } from "../ui/grid.js";
import { createLiveView } from "../ui/live.js";
import {
  renderAge,
  renderBadge,
  renderCode,
  renderEmptyState,
  renderHeading,
  renderMuted,
  renderPanel,
} from "../ui/widgets.js";
import { FILE_COLUMNS, HAS_PROBLEM_SQL } from "./files.js";

/** @import {TableHealth, WarehouseHealth} from "../api/health.js" */

/** Scanning the records of all files is expensive. */
const PROBLEM_FILES_PERIOD_MS = 10_000;

/** @param {string} name */
const renderFeedLink = (name) => h("a.name", { href: buildUrl(["feeds", name]) }, name);

/** @param {string} title @param {keyof NonNullable<TableStatus["files"]>} key @param {Tone} tone @returns {Column<TableHealth>} */
const createCountColumn = (title, key, tone) => ({
  title,
  numeric: true,
  cell: ({ files }) => (files?.[key] ? renderBadge(tone, formatCount(files[key])) : renderMuted(0)),
});

/** @type {Column<TableHealth>[]} */
const COLUMNS = [
  { title: "Feed", cell: (feed) => renderFeedLink(feed.name) },
  { title: "State", cell: (feed) => renderBadge(feed.tone, feed.word) },
  { title: "Newest row", cell: (feed) => renderAge(feed.freshness) },
  { title: "Files", numeric: true, cell: ({ files }) => formatCount(files?.loaded ?? 0) },
  { title: "Topic lag", numeric: true, cell: ({ topic }) => (topic ? formatCount(topic.lag) : "") },
  createCountColumn("Failed files", "failed", "bad"),
  createCountColumn("Rejected rows", "rejectedRows", "warn"),
  createCountColumn("Late rows", "lateRows", "busy"),
];

/** @param {PageContext} visit */
export function renderFeedsPage({ options, signal }) {
  const list = createLiveView(signal, () => readWarehouse(signal), render);
  const problemFiles = createLiveView(
    signal,
    () =>
      selectRows(`SELECT * FROM system.files WHERE ${HAS_PROBLEM_SQL} ORDER BY landed_at DESC LIMIT 20`, [], signal),
    (files) =>
      files.length
        ? renderGrid(files, [{ title: "Feed", cell: (file) => renderFeedLink(file.table_name) }, ...FILE_COLUMNS])
        : renderEmptyState(
            "No file has had trouble",
            "Files that fail, come late, drift or have rejected rows are listed here.",
          ),
    PROBLEM_FILES_PERIOD_MS,
  );

  /** @param {WarehouseHealth} warehouse @returns {Child} */
  function render({ tables }) {
    const isHealthy = (/** @type {TableHealth} */ feed) => Number(!feed.troubled && !feed.files?.failed);
    const feeds = tables
      .filter((table) => (table.files || table.topic) && matchesSearchOption(options, "q", table.name))
      .sort((a, b) => isHealthy(a) - isHealthy(b));
    return feeds.length
      ? renderPagedGrid(feeds, COLUMNS, options, list.redraw)
      : renderEmptyState("No feed to show", "A feed is a table whose definition has ", renderCode("files"), " or a topic.");
  }

  return [
    renderHeading("Feeds", "The files or the topic behind each raw table."),
    renderPanel("Feeds", renderSearchBox(options, "q", "Search feeds", list.redraw), list.element),
    renderPanel("Latest trouble", null, problemFiles.element),
  ];
}
