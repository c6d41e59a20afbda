// All about one table, under four tabs.
import { getAlertDetailsUrl, readAlerts, STATE_TONES } from "../api/health.js";
import { encodePath, getJson } from "../api/http.js";
import { quoteIdentifier } from "../api/query.js";
import { buildUrl } from "../shell/url.js";
import { getSelectedValue } from "../ui/controls.js";
import { h, patchChildren } from "../ui/dom.js";
import { formatBytes, formatCompact, formatInstant, formatPlural, formatRange } from "../ui/format.js";
import { createLiveView } from "../ui/live.js";
import {
  renderAge,
  renderBadge,
  renderHeading,
  renderLink,
  renderLinkButton,
  renderNotice,
  renderTableLink,
  renderTiles,
} from "../ui/widgets.js";
import { renderPauseButton, renderRebuildButton } from "./actions.js";
import { renderContentsTab } from "./contents.js";
import { renderDefinitionTab } from "./definition.js";
import { renderTimelineTab } from "./time.js";
import { renderUpdatesTab } from "./updates.js";

const MAX_FAILURE_NOTICES = 3;
const STATUS_ALERT_KINDS = ["table_failing", "feed_failing", "definition_invalid"];

/** @type {Record<string, {title: string, draw: (name: string, context: PageContext) => Child}>} */
const TABS = {
  "": { title: "Timeline", draw: renderTimelineTab },
  updates: { title: "Updates", draw: renderUpdatesTab },
  contents: { title: "Columns and rows", draw: renderContentsTab },
  definition: { title: "Definition", draw: renderDefinitionTab },
};

/** @param {PageContext} context */
export function renderTablePage(context) {
  const { path, options, signal } = context;
  const name = path[0].toLowerCase();
  const tab = getSelectedValue(options, "tab", TABS);
  const [subtitle, actions, body] = [h("span"), h("div.slot"), h("div.slot")];
  const tabs = Object.entries(TABS).map(([key, { title }]) =>
    h("a", { href: buildUrl(["tables", name], key ? { tab: key } : {}), "aria-current": key === tab && "page" }, title),
  );

  /** @returns {Promise<[TableDetail, Explanation | null, Alert[] | null]>} */
  const load = () =>
    Promise.all([
      getJson(encodePath`tables/${name}`, signal),
      getJson(encodePath`schedule/tables/${name}`, signal).catch(() => null),
      readAlerts(signal),
    ]);
  const status = createLiveView(signal, load, ([table, why, alerts]) => {
    patchChildren(
      subtitle,
      renderBadge(STATE_TONES[table.state], table.state),
      " ",
      table.description ?? `A ${table.kind} table.`,
    );
    patchChildren(actions, renderActions(table, status.refresh));
    // Only now, so that a table that does not exist is reported once.
    if (!body.hasChildNodes())
      patchChildren(body, h("nav.tabs", { "aria-label": "Views" }, tabs), TABS[tab].draw(name, context));
    return [
      renderFigures(table),
      renderStatusNotices(table, why),
      alerts?.filter((alert) => alert.table === name && !STATUS_ALERT_KINDS.includes(alert.kind)).map(renderAlert),
    ];
  });
  return [renderHeading(name, subtitle, actions), status.element, body];
}

/** @param {TableDetail} table @param {() => void} refresh @returns {Child} */
function renderActions(table, refresh) {
  return [
    renderLinkButton("Query", buildUrl(["sql"], { sql: `SELECT *\nFROM ${quoteIdentifier(table.name)}\nLIMIT 100` })),
    renderLinkButton("Lineage", buildUrl(["lineage", table.name])),
    table.files && renderLinkButton("Files", buildUrl(["feeds", table.name])),
    renderPauseButton(table, refresh),
    renderRebuildButton(table, refresh),
  ];
}

/** @param {TableDetail} table */
const renderFigures = (table) =>
  renderTiles([
    {
      label: "Newest row",
      value: renderAge(table.freshness),
      note: table.time ? formatInstant(table.freshness) : "no time column",
    },
    {
      label: "Safe edge",
      value: renderAge(table.safeEdge),
      note: table.safeEdge ? formatInstant(table.safeEdge) : "none promised",
    },
    { label: "Updated", value: renderAge(table.updatedAt), note: `version ${table.version}` },
    {
      label: "Rows",
      value: formatCompact(table.rows),
      note: table.oldest && `since ${formatInstant(table.oldest).slice(0, 10)}`,
    },
    { label: "Stored", value: formatBytes(table.bytes), note: formatPlural(table.objects, "object") },
    ...(table.stateBytes
      ? [
          {
            label: "Operator state",
            value: formatBytes(table.stateBytes),
            note: formatPlural(table.stateRows ?? 0, "row"),
          },
        ]
      : []),
  ]);

/** Why it is stale, or that it is not. @param {TableDetail} table @param {Explanation | null} explanation */
function renderStatusNotices(table, explanation) {
  const tone =
    explanation && table.state === "current" && explanation.waitsOn !== "nothing" ? "busy" : STATE_TONES[table.state];
  return [
    renderNotice(
      tone,
      explanation?.reason ?? table.error ?? "The scheduler does not answer, so what this table waits for is unknown.",
      explanation &&
        explanation.cause !== table.name && [" The wait begins at ", renderTableLink(explanation.cause), "."],
      explanation?.behindSince && [" The oldest file that it lacks landed ", renderAge(explanation.behindSince), "."],
      explanation?.expectedWait &&
        explanation.waitsOn !== "nothing" &&
        ` It should be current in ${explanation.expectedWait}.`,
      table.held && [" ", renderLink(buildUrl(["quality"], { q: table.name }), "See its checks.")],
      table.building &&
        table.state !== "paused" &&
        " A new revision is being built; readers see the old one until it is done.",
    ),
    table.failing
      .slice(0, MAX_FAILURE_NOTICES)
      .map((failed) => renderNotice("bad", h("strong", {}, formatRange(failed)), " ", failed.error)),
    table.failing.length > MAX_FAILURE_NOTICES &&
      renderNotice("bad", `${formatPlural(table.failing.length, "range")} fail in all; the timeline shows each.`),
    table.problems.map(({ file, line, message }) =>
      renderNotice("warn", `An edit was not applied. ${file}:${line}: ${message}`),
    ),
  ];
}

/** @param {Alert} alert */
function renderAlert(alert) {
  const details = getAlertDetailsUrl(alert);
  return renderNotice("warn", alert.message, " ", details && renderLink(details, "Details"));
}
