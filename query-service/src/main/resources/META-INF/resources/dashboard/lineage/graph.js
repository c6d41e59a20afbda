// Tables as boxes, joined by lines.
import { buildUrl } from "../shell/url.js";
import { h } from "../ui/dom.js";
import { formatAge, formatCompact } from "../ui/format.js";
import { BOX, layOut } from "./layout.js";

/** @import {TableHealth} from "../api/health.js" */
/** @import {Point} from "./layout.js" */

/**
 * @param {TableHealth[]} tables
 * @param {string | undefined} focus
 * @param {(table: TableHealth) => boolean} matchesSearch the others are dimmed
 * @param {boolean} fit whether to shrink it to the page's width
 */
export function renderGraph(tables, focus, matchesSearch, fit) {
  const indexByName = new Map(tables.map(({ name }, index) => [name, index]));
  const edges = tables.flatMap((table, to) =>
    table.sources
      .flatMap((source) => indexByName.get(source) ?? [])
      .filter((from) => from !== to)
      .map((from) => /** @type {[number, number]} */ ([from, to])),
  );
  const { width, height, corners, lines } = layOut(tables.length, edges);
  const paths = lines.map((points, index) =>
    h(tables[edges[index][1]].state === "stale" ? "path.flowing" : "path", { d: buildCurvePath(points) }),
  );
  const boxes = tables.map((table, index) =>
    renderBox(table, corners[index], table.name === focus, matchesSearch(table)),
  );
  const style = `--width: ${width}; --height: ${height}`;
  const drawing = h("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true }, paths);
  return h("div.canvas", {}, h(fit ? "div.graph.fit" : "div.graph", { style }, drawing, boxes));
}

/** A line through the points that leaves and meets each level, with an arrowhead. @param {Point[]} points */
export function buildCurvePath(points) {
  const parts = points.map(({ x, y }, index) => {
    if (!index) return `M${x} ${y}`;
    const previous = points[index - 1];
    const middle = (previous.x + x) / 2;
    return `C${middle} ${previous.y} ${middle} ${y} ${x} ${y}`;
  });
  return `${parts.join("")}m-6 -4l6 4l-6 4`;
}

/** @param {TableHealth} table @param {Point} corner @param {boolean} focused @param {boolean} isMatch */
function renderBox(table, { x, y }, focused, isMatch) {
  return h(
    `a.box.${table.tone}${isMatch ? "" : ".dimmed"}`,
    {
      href: buildUrl([focused ? "tables" : "lineage", table.name]),
      "aria-current": focused,
      title: [table.name, table.description, table.error, ...table.alerts.map(({ message }) => message)]
        .filter(Boolean)
        .join("\n"),
      style: `--x: ${x}; --y: ${y}; --w: ${BOX.width}; --h: ${BOX.height}`,
    },
    h("strong", {}, table.name),
    h("span.muted", {}, `${table.kind} · ${formatCompact(table.rows)} rows`),
    h("span.spread.state", {}, h("span", {}, table.word), h("span", {}, table.freshness && formatAge(table.freshness))),
  );
}
