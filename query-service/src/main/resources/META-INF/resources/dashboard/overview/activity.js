// What happens while the page is open. Routine loads share one line, so that they do not push the rest out.
import { listenToEvents } from "../api/events.js";
import { h, patchChildren } from "../ui/dom.js";
import { formatInstant, formatPlural, formatRanges } from "../ui/format.js";
import { renderEmptyState, renderMuted, renderPanel, renderTableLink } from "../ui/widgets.js";

const MAX_ITEMS = 7;

/** @type {Record<string, (data: Row) => [Tone, string]>} */
const EVENT_FORMATTERS = {
  "file.loaded": ({ path, rows, rejected, late }) => {
    const file = path.split("/").pop();
    if (rejected) return ["warn", `rejected ${formatPlural(rejected, "row")} of ${file}`];
    return late
      ? ["busy", `loaded ${formatPlural(late, "late row")} from ${file}`]
      : ["good", `loaded ${formatPlural(rows, "row")}`];
  },
  "file.failed": ({ path }) => ["bad", `could not load ${path}`],
  "table.revised": (data) => ["busy", `revised ${formatRanges(data.ranges)}`],
  "alert.raised": ({ kind, subject }) => ["warn", `raised ${kind} ${subject ?? ""}`],
  "alert.cleared": ({ kind, subject }) => ["idle", `cleared ${kind} ${subject ?? ""}`],
};

/** @param {AbortSignal} signal */
export function renderActivityPanel(signal) {
  const body = h(
    "div.slot",
    {},
    renderEmptyState("Listening", "Loads, repairs of history and alerts show here as they happen."),
  );
  /** @type {{tone: Tone, text: string, event: WarehouseEvent}[]} */
  let items = [];
  let frame = 0;
  listenToEvents(Object.keys(EVENT_FORMATTERS), signal, (event) => {
    const formatEvent = EVENT_FORMATTERS[event.type?.replace("dev.freshet.", "")];
    if (!formatEvent) return;
    const [tone, text] = formatEvent(event.data);
    items = [{ tone, text, event }, ...items.filter((item) => tone !== "good" || item.tone !== "good")].slice(
      0,
      MAX_ITEMS,
    );
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => patchChildren(body, h("ul.activity", {}, items.map(renderItem))));
  });
  return renderPanel("Activity", null, body);
}

/** @param {{tone: Tone, text: string, event: WarehouseEvent}} item */
const renderItem = ({ tone, text, event }) =>
  h(
    `li.${tone}`,
    {},
    h("span", {}, event.subject !== "*" && renderTableLink(event.subject), " ", text),
    renderMuted(formatInstant(event.time).slice(11)),
  );
