// How regularly a feed's files arrive.
import { selectRows } from "../api/query.js";
import { renderChart } from "../ui/chart.js";
import { formatDuration } from "../ui/format.js";
import { createLiveView } from "../ui/live.js";
import { renderEmptyState, renderMuted, renderPanel } from "../ui/widgets.js";

const MAX_DELIVERIES = 120;

/** Files that land closer together than this are one delivery. */
const DELIVERY_GAP_MS = 2000;

const SQL = `SELECT landed_at, epoch_ms(landed_at) - epoch_ms(lag(landed_at) OVER (ORDER BY landed_at)) AS gap
  FROM system.files WHERE table_name = ? QUALIFY gap > ${DELIVERY_GAP_MS} ORDER BY landed_at DESC LIMIT ${MAX_DELIVERIES}`;

/** @param {string} name @param {AbortSignal} signal */
export const renderArrivalPanel = (name, signal) =>
  renderPanel(
    "Arrival rhythm",
    renderMuted("the wait before each delivery"),
    createLiveView(signal, () => selectRows(SQL, [name], signal), render).element,
  );

/** @param {Row[]} newestFirst */
function render(newestFirst) {
  if (newestFirst.length < 2)
    return renderEmptyState("No rhythm yet", "It shows once files have arrived at three different times.");
  const deliveries = newestFirst.toReversed();
  const gaps = deliveries.map(({ gap }) => gap);
  const medianGap = gaps.toSorted((a, b) => a - b)[gaps.length >> 1];
  return renderChart({
    label: `Files arrive about every ${formatDuration(medianGap)}`,
    x: deliveries.map((delivery) => Date.parse(delivery.landed_at)),
    series: [
      { label: "Wait", values: gaps },
      { label: `Usual (${formatDuration(medianGap)})`, values: gaps.map(() => medianGap), dashed: true },
    ],
    format: formatDuration,
  });
}
