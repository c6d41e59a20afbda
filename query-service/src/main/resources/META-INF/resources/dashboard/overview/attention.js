// The problems of the warehouse, by severity.
import { getAlertDetailsUrl } from "../api/health.js";
import { buildUrl } from "../shell/url.js";
import { h } from "../ui/dom.js";
import { formatCount, formatPlural, formatSnakeCase } from "../ui/format.js";
import {
  renderAge,
  renderBadge,
  renderLink,
  renderMuted,
  renderNotice,
  renderPanel,
  renderTableLink,
} from "../ui/widgets.js";

const MAX_ITEMS = 6;
const CRITICAL_KINDS = ["target_missed", "table_failing", "feed_failing", "no_propagator"];

/** @typedef {{tone: Tone, kind: string, table: string | null, message: string, at?: string, more?: string}} AttentionItem */

/** @param {import("../api/health.js").WarehouseHealth} warehouse @param {boolean} showsAll or only the first few */
export function renderAttentionPanel(warehouse, showsAll) {
  const all = collectItems(warehouse).sort((a, b) => Number(b.tone === "bad") - Number(a.tone === "bad"));
  if (!all.length)
    return renderNotice(
      "good",
      h("strong", {}, "Nothing needs attention."),
      " No table is failing, and no alert is up.",
    );
  const shown = showsAll ? all : all.slice(0, MAX_ITEMS);
  const more = renderLink(buildUrl([], { everything: "yes" }), `Show all ${formatCount(all.length)}`);
  return renderPanel("Needs attention", all.length > shown.length && more, h("ul.troubles", {}, shown.map(renderItem)));
}

/** @param {import("../api/health.js").WarehouseHealth} warehouse @returns {AttentionItem[]} */
function collectItems({ tables, alerts, problems }) {
  /** @type {AttentionItem[]} */
  const found = [];
  if (!alerts) {
    found.push({
      tone: "bad",
      kind: "no scheduler",
      table: null,
      message: "The scheduler does not answer, so alerts are unknown.",
    });
  }
  for (const { name: table, state, error, files, alerts: own } of tables) {
    if (state === "failing" && !own.some(({ kind }) => kind.endsWith("_failing"))) {
      found.push({ tone: "bad", kind: "failing", table, message: error ?? "" });
    }
    if (state === "paused") {
      found.push({ tone: "idle", kind: "paused", table, message: "It and its dependents receive no new rows." });
    }
    if (files?.failed && !alerts) {
      const message = `${formatPlural(files.failed, "file")} could not be loaded.`;
      found.push({
        tone: "warn",
        kind: "failed files",
        table,
        message,
        more: buildUrl(["feeds", table], { show: "trouble" }),
      });
    }
  }
  for (const { file, line, message } of problems) {
    found.push({ tone: "warn", kind: "edit not applied", table: null, message: `${file}:${line}: ${message}` });
  }
  for (const alert of (alerts ?? []).filter(({ kind }) => kind !== "definition_invalid")) {
    const { kind, table, message, raisedAt } = alert;
    found.push({
      tone: CRITICAL_KINDS.includes(kind) ? "bad" : "warn",
      kind: formatSnakeCase(kind),
      table,
      message,
      at: raisedAt,
      more: getAlertDetailsUrl(alert),
    });
  }
  return found;
}

/** @param {AttentionItem} trouble */
const renderItem = ({ tone, kind, table, message, at, more }) =>
  h(
    "li",
    {},
    h("span", {}, renderBadge(tone, kind)),
    h("span", {}, table && [renderTableLink(table), " · "], message, " ", more && renderLink(more, "Details")),
    renderMuted(at && renderAge(at)),
  );
