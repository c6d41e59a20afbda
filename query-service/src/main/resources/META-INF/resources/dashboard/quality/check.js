// One check: its confidence over time, where it fails, and the rows that break it.
import { encodePath, getJson, postJson } from "../api/http.js";
import { requestExactJson } from "../api/query.js";
import { buildUrl } from "../shell/url.js";
import { renderChart } from "../ui/chart.js";
import { renderConfirmButton } from "../ui/dialog.js";
import { h, patchChildren } from "../ui/dom.js";
import { formatCount, formatPercent, formatRanges } from "../ui/format.js";
import { renderPagedGrid } from "../ui/grid.js";
import { createLiveView } from "../ui/live.js";
import {
  renderAge,
  renderBadge,
  renderEmptyState,
  renderHeading,
  renderLink,
  renderLinkButton,
  renderMuted,
  renderPanel,
  renderTableLink,
} from "../ui/widgets.js";
import { renderViolationsPanel } from "./violations.js";
import { renderTableau } from "./tableau.js";

/** Of the states of checks, and those of their results. @type {Record<string, Tone>} */
export const CHECK_TONES = {
  waiting: "idle",
  empty: "idle",
  passing: "good",
  passed: "good",
  failing: "bad",
  failed: "bad",
  holding: "bad",
  error: "warn",
};

/** @type {Column<CheckResult>[]} */
const COLUMNS = [
  { title: "Checked", cell: (result) => renderAge(result.checkedAt) },
  { title: "Result", cell: ({ state }) => renderBadge(CHECK_TONES[state], state) },
  { title: "Time range", cell: (result) => formatRanges(result.ranges) },
  { title: "Evaluated", numeric: true, cell: (result) => formatCount(result.units) },
  { title: "Violations", numeric: true, cell: (result) => formatCount(result.violations) },
  { title: "Confidence", numeric: true, cell: (result) => formatPercent(result.confidence) },
];

/** @param {PageContext} visit */
export function renderCheckPage({ path: [table, name], options, signal }) {
  const [state, actions] = [h("span"), h("div.slot")];
  /** @returns {Promise<[{checks: CheckStatus[]}, {results: CheckResult[]}]>} */
  const load = () =>
    Promise.all([
      requestExactJson(encodePath`quality/checks?table=${table}`, { signal }),
      getJson(encodePath`quality/results?table=${table}&check=${name}&limit=200`, signal),
    ]);

  /** @type {ReturnType<typeof createLiveView>} */
  const view = createLiveView(signal, load, ([{ checks }, { results }]) => {
    const check = checks.find((candidate) => candidate.check === name);
    if (!check)
      return renderEmptyState(`${table} has no check ${name}`, renderLink(buildUrl(["quality"]), "Show all checks"));
    patchChildren(state, renderBadge(CHECK_TONES[check.state], check.state));
    patchChildren(actions, check.state === "holding" && renderReleaseButton(table, view.refresh));
    const failures = check.failures.toReversed();
    return [
      h(
        "div.slot",
        {},
        failures.map((failure) =>
          renderPanel("Where it fails", renderMuted(renderAge(failure.checkedAt)), renderTableau(table, name, failure)),
        ),
      ),
      renderPanel("Confidence", renderMuted("of the range that each run evaluated"), renderConfidenceChart(results)),
      results.length > 0 && renderPanel("Results", null, renderPagedGrid(results, COLUMNS, options, view.redraw)),
    ];
  });
  return [
    renderHeading(
      name,
      [state, " A check on ", renderTableLink(table)],
      actions,
      renderLinkButton("Definition", buildUrl(["tables", table], { tab: "definition" })),
    ),
    options.has("pattern") && renderViolationsPanel(table, name, options, signal),
    view.element,
  ];
}

/** @param {string} table @param {() => void} onDone @returns {Child} */
function renderReleaseButton(table, onDone) {
  const consequence = "Readers and dependents will see the rows that failed the check.";
  return renderConfirmButton("Release", table, consequence, () => postJson("quality/release", { table }).then(onDone));
}

/** @param {CheckResult[]} newestFirst */
function renderConfidenceChart(newestFirst) {
  const results = newestFirst.filter(({ confidence }) => confidence !== null).reverse();
  if (results.length < 2)
    return renderEmptyState("Too few results for a chart", "The check runs again whenever the table changes.");
  return renderChart({
    label: "Confidence over time",
    x: results.map(({ checkedAt }) => Date.parse(checkedAt)),
    series: [
      { label: "Confidence", values: results.map(({ confidence }) => confidence) },
      { label: "Needed", values: results.map(({ threshold }) => threshold), dashed: true },
    ],
    format: (ratio) => (ratio > 1 ? "" : formatPercent(ratio)),
    zoomed: true,
  });
}
