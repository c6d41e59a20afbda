// Renders a failure's tableau as sentences.
import { buildUrl } from "../shell/url.js";
import { h } from "../ui/dom.js";
import { formatCount, formatPercent, formatPlural, formatRanges } from "../ui/format.js";
import { isNumber } from "../ui/grid.js";
import { renderCode, renderLink, renderMeter, renderMuted } from "../ui/widgets.js";

/** @param {string} table @param {string} check @param {CheckResult} result */
export function renderTableau(table, check, result) {
  const patterns = result.tableau?.patterns ?? [];
  if (!patterns.length) return h("p.padded", {}, result.message);
  const unit = result.kind === "group" ? "group" : "row";
  const span = { from: result.ranges.at(0)?.start ?? "", to: result.ranges.at(-1)?.end ?? "" };
  const sentences = patterns.map(({ values, units, violations }) =>
    h(
      "li",
      {},
      h(
        "span",
        {},
        renderPattern(values),
        ", ",
        h("strong", {}, `${formatCount(violations)} of ${formatPlural(units, unit)}`),
        violations === 1 ? " fails." : " fail.",
      ),
      h(
        "span.bad",
        { title: `${formatPercent(violations / result.violations)} of all failures` },
        renderMeter(violations / result.violations),
      ),
      renderLink(
        buildUrl(["quality", table, check], { pattern: JSON.stringify(values), ...span }),
        `Show the ${unit}s`,
      ),
    ),
  );
  return [
    h("ul.sentences", {}, sentences),
    h(
      "footer",
      {},
      renderMuted(
        `Evaluated ${formatPlural(result.units, unit)}, ${formatRanges(result.ranges)}. ${formatPercent(result.confidence)} hold, and ${formatPercent(result.threshold)} must.`,
        !result.tableau?.complete && " Other failures follow no pattern.",
      ),
    ),
  ];
}

/** @param {Record<string, unknown>} values of a pattern @returns {Child} */
export function renderPattern(values) {
  const terms = Object.entries(values).map(([attribute, value], index) => [
    index ? " and " : "Where ",
    renderCode(attribute),
    renderTerm(value),
  ]);
  return terms.length ? terms : "Across the evaluated rows";
}

/** @param {unknown} value */
function renderTerm(value) {
  const renderConstant = (/** @type {unknown} */ constant) =>
    h("mark", {}, constant === "" ? "empty text" : String(constant));
  if (value === null) return " is NULL";
  if (typeof value !== "object" || isNumber(value)) return [" is ", renderConstant(value)];
  return "from" in value && "to" in value
    ? [" is from ", renderConstant(value.from), " to ", renderConstant(value.to)]
    : [" is ", renderConstant(JSON.stringify(value))];
}
