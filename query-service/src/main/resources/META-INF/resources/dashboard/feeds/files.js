// How a row of system.files is shown.
import { h } from "../ui/dom.js";
import { formatBytes, formatCount, formatPlural } from "../ui/format.js";
import { renderValue } from "../ui/grid.js";
import { renderAge, renderBadge } from "../ui/widgets.js";

/** A condition on system.files. */
export const HAS_PROBLEM_SQL = "(state NOT IN ('loaded', 'duplicate') OR rejected > 0 OR late > 0 OR len(drift) > 0)";

/** @type {Record<string, Tone>} */
const TONES = { loaded: "good", failed: "bad", retracted: "idle", duplicate: "idle", waiting: "busy" };

/** @type {Column<Row>[]} */
export const FILE_COLUMNS = [
  { title: "File", cell: (file) => renderValue(file.path) },
  { title: "State", cell: (file) => renderBadge(TONES[file.state], file.state) },
  { title: "Landed", cell: (file) => renderAge(file.landed_at) },
  { title: "Size", numeric: true, cell: (file) => formatBytes(file.bytes) },
  { title: "Rows", numeric: true, cell: (file) => formatCount(file.rows) },
  {
    title: "Notes",
    cell: ({ rejected, late, drift, error }) =>
      h(
        "span.notes",
        {},
        rejected > 0 && renderBadge("warn", `${formatPlural(rejected, "row")} rejected`),
        late > 0 && renderBadge("busy", `${formatPlural(late, "row")} late`),
        drift?.length > 0 && h("span", {}, renderBadge("idle", "drift"), " ", drift.join(" ")),
        error && h("span.bad.toned", {}, error),
      ),
  },
];
