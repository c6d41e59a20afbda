// Every check, those that fail first, and the detected anomalies.
import { getJson } from "../api/http.js";
import { requestExactJson } from "../api/query.js";
import { buildUrl } from "../shell/url.js";
import { matchesSearchOption, renderSearchBox } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { formatCount, formatPercent, formatRange, formatSnakeCase, NONE } from "../ui/format.js";
import { renderPagedGrid } from "../ui/grid.js";
import { createLiveView } from "../ui/live.js";
import {
  renderAge,
  renderBadge,
  renderCode,
  renderEmptyState,
  renderHeading,
  renderLinkButton,
  renderMuted,
  renderPanel,
  renderTableLink,
} from "../ui/widgets.js";
import { CHECK_TONES } from "./check.js";
import { renderTableau } from "./tableau.js";

const MAX_EXPLAINED_CHECKS = 4;

const FINDINGS_PERIOD_MS = 10_000;

/** @type {Column<CheckStatus>[]} */
const CHECK_COLUMNS = [
  { title: "Check", cell: ({ table, check }) => h("a.name", { href: buildUrl(["quality", table, check]) }, check) },
  { title: "Table", cell: ({ table }) => renderTableLink(table) },
  { title: "Kind", cell: ({ kind }) => renderMuted(kind) },
  { title: "State", cell: ({ state }) => renderBadge(CHECK_TONES[state], state) },
  { title: "Latest confidence", numeric: true, cell: ({ latest }) => formatPercent(latest?.confidence ?? null) },
  { title: "Needs", numeric: true, cell: ({ latest }) => renderMuted(formatPercent(latest?.threshold ?? null)) },
  { title: "Checked", cell: ({ latest }) => renderAge(latest?.checkedAt ?? null) },
];

/** @type {Column<Finding>[]} */
const FINDING_COLUMNS = [
  { title: "Table", cell: ({ table }) => renderTableLink(table) },
  { title: "Kind", cell: ({ kind }) => renderBadge("warn", formatSnakeCase(kind)) },
  { title: "When", cell: formatRange },
  { title: "What", cell: ({ detail }) => h("span.notes", {}, detail.replace(/,$/, "")) },
  {
    title: "Sources",
    cell: ({ sources, sourceCount }) =>
      h(
        "span.notes.muted",
        {},
        sources.join("; ") || NONE,
        sourceCount > sources.length && ` and ${formatCount(sourceCount - sources.length)} more`,
      ),
  },
];

/** @param {PageContext} visit */
export function renderQualityPage({ options, signal }) {
  const checks = createLiveView(signal, () => requestExactJson("quality/checks", { signal }), renderChecks);
  const findings = createLiveView(
    signal,
    () => getJson("quality/findings", signal),
    renderFindings,
    FINDINGS_PERIOD_MS,
  );

  /** @param {{checks: CheckStatus[]}} listing @returns {Child} */
  function renderChecks(listing) {
    const shown = listing.checks
      .filter(({ table, check }) => matchesSearchOption(options, "q", table, check))
      .sort((a, b) => Math.sign(b.failures.length) - Math.sign(a.failures.length));
    const none = renderEmptyState(
      "No check to show",
      "Add one to a definition, such as ",
      renderCode('checks: {positive: {assert: "amount > 0"}}'),
      ".",
    );
    return [
      h(
        "div.slot",
        {},
        shown
          .filter(({ failures }) => failures.length)
          .slice(0, MAX_EXPLAINED_CHECKS)
          .map(renderExplanation),
      ),
      renderPanel("Checks", null, shown.length ? renderPagedGrid(shown, CHECK_COLUMNS, options, checks.redraw) : none),
    ];
  }

  /** @param {{findings: Finding[]}} listing @returns {Child} */
  function renderFindings(listing) {
    const shown = listing.findings.filter(({ table }) => matchesSearchOption(options, "q", table));
    const isStopped = (/** @type {Finding} */ { kind }) => Number(kind === "stopped_source");
    shown.sort((a, b) => isStopped(b) - isStopped(a) || (b.start ?? "").localeCompare(a.start ?? ""));
    return shown.length
      ? renderPagedGrid(shown, FINDING_COLUMNS, options, findings.redraw)
      : renderEmptyState(
          "No anomaly has been found",
          "Gaps, silent sources, repeats and unusual volumes are listed here. They need no check.",
        );
  }

  const search = renderSearchBox(options, "q", "Search checks", () =>
    [checks, findings].forEach((view) => view.redraw()),
  );
  return [
    renderHeading("Quality", "How well the data keeps its rules, and where it does not.", search),
    checks.element,
    renderPanel("Missing or extraneous data", null, findings.element),
  ];
}

/** @param {CheckStatus} status */
function renderExplanation({ table, check, state, failures }) {
  const aside = [
    renderBadge(CHECK_TONES[state], state),
    renderLinkButton("Details", buildUrl(["quality", table, check])),
  ];
  return renderPanel(`${check} on ${table}`, aside, renderTableau(table, check, failures[failures.length - 1]));
}
