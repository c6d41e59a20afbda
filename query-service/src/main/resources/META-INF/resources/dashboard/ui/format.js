// Numbers and times as people read them. Times are in UTC, as in SQL.

export const NONE = "–";

/** @type {Record<string, number>} */
const UNITS = { d: 864e5, h: 36e5, m: 6e4, s: 1e3, ms: 1, us: 1e-3 };
const GROUPED = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 2 });

/** @param {number} value */
export const formatCount = (value) => GROUPED.format(value);

/** @param {number} value */
export const formatCompact = (value) => COMPACT.format(value);

/** @param {number} value @param {string} noun */
export const formatPlural = (value, noun) => `${formatCount(value)} ${noun}${value === 1 ? "" : "s"}`;

/** Only exactly 1 is shown as 100%. @param {number | null} ratio */
export const formatPercent = (ratio) =>
  ratio === null ? NONE : PERCENT.format(ratio < 1 ? Math.min(ratio, 0.9999) : ratio);

/** @param {string} name in snake case */
export const formatSnakeCase = (name) => name.replaceAll("_", " ");

/** @param {number} value */
export function formatBytes(value) {
  const power = Math.min(5, Math.floor(Math.log10(Math.max(1, Math.abs(value))) / 3));
  return `${Number((value / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB", "PB"][power]}`;
}

/** @param {number} length in milliseconds */
export function formatDuration(length) {
  if (length === 0) return "0";
  const unit = ["d", "h", "m", "s"].find((name) => length >= UNITS[name] * (name === "s" ? 1 : 2)) ?? "ms";
  const value = length / UNITS[unit];
  return `${value < 10 ? Number(value.toFixed(1)) : formatCount(value)}${unit}`;
}

/** @param {string} text a duration as definitions write it, such as `5m` */
export const parseDuration = (text) => parseInt(text, 10) * UNITS[text.replace(/^-?\d+/, "")];

/** @param {string | null} time */
export function formatAge(time) {
  if (!time) return NONE;
  const age = Date.now() - Date.parse(time);
  const length = formatDuration(Math.max(1, Math.round(Math.abs(age) / 1000)) * 1000);
  return age < -1000 ? `in ${length}` : `${length} ago`;
}

/** @param {string | number | null} time */
export const formatInstant = (time) =>
  time === null ? NONE : new Date(time).toISOString().slice(0, 19).replace("T", " ");

/** Its ends in milliseconds, infinite where it has no limit. @param {Span} span */
export function getBounds({ start, end }) {
  return {
    from: !start || start.startsWith("0001-") ? -Infinity : Date.parse(start),
    to: !end || end.startsWith("9999-") ? Infinity : Date.parse(end),
  };
}

/** @param {Span} span */
export function formatRange(span) {
  const { from, to } = getBounds(span);
  if (from === -Infinity) return to === Infinity ? "all time" : `before ${formatInstant(to)}`;
  if (to === Infinity) return `from ${formatInstant(from)}`;
  const [first, last] = [formatInstant(from), formatInstant(to)];
  return `${first} to ${last.replace(first.slice(0, 11), "")}`;
}

/** @param {Span[]} spans in order */
export function formatRanges(spans) {
  if (spans.length < 2) return spans.length ? formatRange(spans[0]) : NONE;
  return `${spans.length} ranges in ${formatRange({ start: spans[0].start, end: spans[spans.length - 1].end })}`;
}
