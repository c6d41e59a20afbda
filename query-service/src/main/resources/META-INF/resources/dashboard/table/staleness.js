// The sawtooth of a table's staleness: the time now, less that of its newest row.
import { renderChart } from "../ui/chart.js";
import { formatDuration } from "../ui/format.js";
import { renderEmptyState } from "../ui/widgets.js";

/** @param {TableDetail} table @param {Commit[]} commits oldest first */
export function renderStalenessChart(table, commits) {
  // Rows that have been retracted since would otherwise count as the newest for ever.
  const ceiling = Date.parse(table.freshness ?? "");
  /** @type {[number, number][]} */
  const points = [];
  let newest = -Infinity;
  for (const commit of commits) {
    const [at, written] = [Date.parse(commit.at), Math.min(ceiling, Date.parse(commit.newestRow ?? ""))];
    if (!commit.ranges.length || !(written > newest)) continue;
    if (points.length) points.push([at, at - newest]);
    newest = written;
    points.push([at, at - newest]);
  }
  if (!points.length)
    return renderEmptyState("No recent change", "No commit that is still in the log brought newer rows.");
  points.push([Math.max(Date.now(), points[points.length - 1][0]), Date.now() - ceiling]);
  return renderChart({
    label: "Staleness over time",
    x: points.map(([at]) => at),
    series: [{ label: "Staleness", values: points.map(([, age]) => Math.max(0, age)) }],
    format: formatDuration,
  });
}
