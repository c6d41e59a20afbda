// A table's partitions along time, with the three edges.
import { h } from "../ui/dom.js";
import { formatBytes, formatInstant, formatPlural, formatRange, getBounds } from "../ui/format.js";
import { renderLegend, renderMuted } from "../ui/widgets.js";

/** @import {Window} from "./time.js" */

const MAX_CELLS = 300;
const TICKS = 5;

/**
 * @param {TableDetail} table
 * @param {{window: Window, directory: Partitions, schedule: Schedule | null, sources: TableStatus[]}} past
 */
export function renderTimeline(table, { window, directory, schedule, sources }) {
  const length = window.to - window.from;
  const toPercent = (/** @type {number} */ time) => 100 * Math.min(1, Math.max(0, (time - window.from) / length));

  /** @param {string} kind @param {Span} span @param {string} meaning @param {string} [style] */
  function renderRange(kind, span, meaning, style = "") {
    const { from, to } = getBounds(span);
    const extent = `left: ${toPercent(from)}%; width: ${toPercent(to) - toPercent(from)}%; ${style}`;
    return (
      to > window.from &&
      from < window.to &&
      h(`i.${kind}`, { style: extent, title: `${formatRange(span)}: ${meaning}` })
    );
  }

  const running = (schedule?.workers ?? [])
    .flatMap((worker) => worker.running)
    .filter((job) => job.table === table.name && job.kind === "update");
  const states = [
    directory.partitions.map((run) => renderRange("current", run, "current")),
    table.frozen.map((span) => renderRange("frozen", span, "frozen, as its sources have expired")),
    table.stale.map((span) => renderRange("stale", span, "stale")),
    running.map((job) => renderRange("running", job, `running for ${job.ran}`)),
    table.failing.map((span) => renderRange("failing", span, span.error)),
  ];
  const stamps = [...new Set(directory.partitions.map(({ stamp }) => stamp))].sort((a, b) => a - b);
  const changes = directory.partitions.map((run) => {
    const recency = (stamps.indexOf(run.stamp) + 1) / stamps.length;
    return renderRange(
      "changed",
      run,
      `last changed in version ${run.stamp}`,
      `opacity: ${0.15 + 0.85 * recency ** 2}`,
    );
  });
  const objects = directory.objects.map((object) => {
    const { from, to } = getBounds(object);
    const rolledUp = Math.floor(from / window.grain) < Math.floor((to - 1) / window.grain);
    return renderRange(
      rolledUp ? "rolled" : "object",
      object,
      `${formatPlural(object.rows, "row")} in ${formatBytes(object.bytes)}`,
    );
  });

  const marks = getEdges(table, sources);
  const cells = length / window.grain;
  const ticks = Array.from(
    { length: TICKS },
    (_, index) => window.from + Math.round((cells * index) / (TICKS - 1)) * window.grain,
  );
  return [
    h(
      "div.timeline",
      {
        role: "img",
        "aria-label": `${formatPlural(table.stale.length, "stale range")}, ${table.failing.length} failing, ${table.frozen.length} frozen`,
      },
      h(
        "div.lane-names",
        {},
        ["State", "Last change", "Objects"].map((name) => renderMuted(name)),
      ),
      h(
        "div.lanes",
        {},
        h(cells <= MAX_CELLS ? "div.lane.cells" : "div.lane", { style: `--cells: ${cells}` }, states),
        h("div.lane", {}, changes),
        h("div.lane", {}, objects),
        marks.map(({ kind, time }) => time && h(`b.edge.${kind}`, { style: `left: ${toPercent(Date.parse(time))}%` })),
        h(
          "div.spread.ticks",
          {},
          ticks.map((time) => renderMuted(formatInstant(time).slice(0, 16))),
        ),
      ),
    ),
    h(
      "footer",
      {},
      renderLegend([
        ["current", "current"],
        ["stale", "stale"],
        ["running", "running"],
        ["failing", "failing"],
        ["frozen", "frozen"],
        ["changed", "changed lately"],
        ["rolled", "rolled up"],
      ]),
      renderLegend(
        marks.map(({ kind, time }) => [`line.${kind}`, `${kind} edge ${time ? formatInstant(time) : "unknown"}`]),
      ),
      directory.truncated && renderMuted("The oldest runs and objects are left out; choose a shorter window."),
    ),
  ];
}

/** The leading and trailing edges are those of a query that reads the table with its sources. @param {TableDetail} table @param {TableStatus[]} sources */
function getEdges(table, sources) {
  const newest = [table, ...sources]
    .flatMap(({ freshness }) => freshness ?? [])
    .sort((a, b) => Date.parse(a) - Date.parse(b));
  return [
    { kind: "safe", time: table.safeEdge },
    { kind: "trailing", time: newest.at(0) },
    { kind: "leading", time: newest.at(-1) },
  ];
}
