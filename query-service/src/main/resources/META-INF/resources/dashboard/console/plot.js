// Selects a chart type for a result from its column types.
import { COLOURS, renderChart } from "../ui/chart.js";
import { h } from "../ui/dom.js";
import { formatCompact, formatCount } from "../ui/format.js";
import { isNumber } from "../ui/grid.js";
import { renderEmptyState, renderMuted } from "../ui/widgets.js";

const MAX_BARS = 60;
const GAP_FACTOR = 3.5;
const CHART_OPTIONS = { label: "The answer as a chart", format: formatCompact, height: 340 };

/** @param {unknown} value */
const isTime = (value) => typeof value === "string" && /^\d{4}-\d\d-\d\d(T[\d:.]+Z)?$/.test(value);

/** @param {unknown} value */
const toChartValue = (value) => (isNumber(value) ? Number(value) : null);

/** @param {Row[]} rows @param {string[]} names */
export function renderResultChart(rows, names) {
  const findColumns = (/** @type {(value: unknown) => boolean} */ test) =>
    names.filter((name) => rows.some((row) => test(row[name])));
  const [time] = findColumns(isTime);
  const numbers = findColumns(isNumber);
  const labels = names.filter((name) => name !== time && !numbers.includes(name));
  if (time && numbers.length)
    return renderTimeChart(
      rows.filter((row) => isTime(row[time])),
      time,
      labels,
      numbers,
    );
  const category = labels[0] ?? numbers.shift();
  if (!numbers.length) return renderEmptyState("Nothing to chart", "Select a time or a label, and a number.");
  const shown = rows.slice(0, MAX_BARS);
  // A numeric group key usually precedes the measure.
  const measure = numbers[numbers.length - 1];
  const series = [{ label: measure, values: shown.map((row) => toChartValue(row[measure])) }];
  return [
    renderChart({ ...CHART_OPTIONS, x: shown.map((row) => String(row[category])), series, bars: true }),
    rows.length > MAX_BARS && renderFootnote(`The first ${MAX_BARS} of ${formatCount(rows.length)} rows.`),
  ];
}

/**
 * A line for each number; or, where there are labels, the first number with a line for each label.
 * @param {Row[]} rows @param {string} time @param {string[]} labels @param {string[]} numbers
 */
function renderTimeChart(rows, time, labels, numbers) {
  const times = [...new Set(rows.map((row) => Date.parse(row[time])))].sort((a, b) => a - b);
  const gapTimes = findGapTimes(times);
  const x = [...times, ...gapTimes].sort((a, b) => a - b);
  /** @type {Map<string, Map<number, number | null>>} */
  const lines = new Map();
  let hasRepeatedTime = false;
  for (const row of rows) {
    for (const number of labels.length ? numbers.slice(0, 1) : numbers) {
      const label = labels.length ? labels.map((name) => String(row[name])).join(" ") : number;
      const points = lines.get(label) ?? new Map();
      const at = Date.parse(row[time]);
      hasRepeatedTime ||= points.has(at);
      lines.set(label, points.set(at, toChartValue(row[number])));
    }
  }
  const series = [...lines]
    .slice(0, COLOURS.length)
    .map(([label, points]) => ({ label, values: x.map((at) => (gapTimes.has(at) ? null : points.get(at))) }));
  return [
    renderChart({ ...CHART_OPTIONS, x, series }),
    labels.length > 0 &&
      renderFootnote(
        `${numbers[0]} by ${labels.join(" and ")}`,
        lines.size > series.length && `: the first ${series.length} of ${formatCount(lines.size)} lines.`,
      ),
    hasRepeatedTime &&
      renderFootnote("Some rows share a time, and only the last of them is drawn. Group by the time to draw them all."),
  ];
}

/** A time inside each gap that is much longer than the median interval, where lines break. @param {number[]} times */
function findGapTimes(times) {
  const intervals = times.slice(1).map((time, index) => time - times[index]);
  const median = intervals.toSorted((a, b) => a - b)[intervals.length >> 1];
  return new Set(intervals.flatMap((interval, index) => (interval > GAP_FACTOR * median ? times[index] + median : [])));
}

/** @param {Child[]} text */
const renderFootnote = (...text) => h("footer", {}, renderMuted(text));
