// A table's latest commits, and what each cost.
import { encodePath, getJson } from "../api/http.js";
import { renderChart } from "../ui/chart.js";
import { formatCount, formatDuration, formatRanges } from "../ui/format.js";
import { renderPagedGrid } from "../ui/grid.js";
import { createLiveView } from "../ui/live.js";
import { renderAge, renderBadge, renderEmptyState, renderMuted, renderPanel } from "../ui/widgets.js";

/** @type {Record<string, Tone>} */
const TONES = { load: "good", update: "good", failure: "bad", build: "busy" };

/** @type {Column<Commit>[]} */
const COLUMNS = [
  { title: "Version", numeric: true, cell: (commit) => commit.version },
  { title: "When", cell: (commit) => renderAge(commit.at) },
  {
    title: "Kind",
    cell: ({ kind, work }) => [renderBadge(TONES[kind] ?? "idle", kind), " ", renderMuted(work?.method)],
  },
  { title: "Changed", cell: (commit) => formatRanges(commit.ranges) },
  { title: "Rows read", numeric: true, cell: ({ work }) => work && formatCount(work.rowsRead) },
  { title: "Rows written", numeric: true, cell: ({ work }) => work && formatCount(work.rowsWritten) },
  { title: "Queued", numeric: true, cell: ({ work }) => work && formatDuration(work.queuedMs) },
  { title: "Ran", numeric: true, cell: ({ work }) => work && formatDuration(work.ranMs) },
];

/** @param {string} name @param {PageContext} visit */
export function renderUpdatesTab(name, { options, signal }) {
  const view = createLiveView(signal, () => getJson(encodePath`tables/${name}/history?limit=200`, signal), render);

  /** @param {{commits: Commit[]}} history @returns {Child} */
  function render({ commits }) {
    if (!commits.length)
      return renderPanel("Commits", null, renderEmptyState("No commits yet", "Each load and update is listed here."));
    const worked = commits.flatMap(({ at, work }) => (work ? { at, ...work } : []));
    const series = [
      { label: "Ran", values: worked.map(({ ranMs }) => ranMs) },
      { label: "Queued", values: worked.map(({ queuedMs }) => queuedMs) },
    ];
    const x = worked.map(({ at }) => Date.parse(at));
    return [
      worked.length > 1 &&
        renderPanel(
          "Time taken",
          null,
          renderChart({ label: "Time taken by each commit", x, series, format: formatDuration }),
        ),
      renderPanel(
        "Commits",
        renderMuted("newest first"),
        renderPagedGrid(commits.toReversed(), COLUMNS, options, view.redraw),
      ),
    ];
  }

  return view.element;
}
