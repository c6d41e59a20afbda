// The load on the tracks that updates run on.
import { getJson } from "../api/http.js";
import { h } from "../ui/dom.js";
import { formatCount, formatPlural } from "../ui/format.js";
import { createLiveView } from "../ui/live.js";
import { renderEmptyState, renderMeter, renderMuted, renderPanel, renderTableLink } from "../ui/widgets.js";

const MAX_ITEMS = 8;

/** @param {AbortSignal} signal */
export const renderTracksPanel = (signal) =>
  renderPanel("Tracks", null, createLiveView(signal, () => getJson("schedule", signal), render).element);

/** @param {Schedule} schedule */
function render({ load, workers }) {
  if (!load.tracks) return renderEmptyState("No propagator is running", "Derived tables wait until one starts.");
  const jobs = workers.flatMap((worker) => worker.running);
  const lanes = Array.from({ length: Math.min(MAX_ITEMS, load.tracks) }, (_, index) => jobs.at(index));
  return h(
    "div.padded.tracks",
    {},
    h(
      "div.spread",
      {},
      h("strong.figure", {}, `${formatCount(100 * load.utilisation)}%`),
      renderMuted("busy over 5 minutes"),
    ),
    renderMeter(load.utilisation),
    lanes.map((job) =>
      job
        ? h(
            "div.track.busy",
            {},
            h("span", {}, job.table && renderTableLink(job.table)),
            renderMuted(`${job.kind}, ${job.ran}`),
          )
        : h("div.track.idle", {}, renderMuted("idle")),
    ),
    renderMuted(
      `${load.busyTracks} of ${formatPlural(load.tracks, "track")} in use. `,
      load.waiting
        ? `${formatPlural(load.waiting, "update")} queued, for up to ${load.longestWait}.`
        : "Nothing is queued.",
    ),
  );
}
