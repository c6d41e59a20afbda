// Where the boxes and lines of a graph go.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number, corners: Point[], lines: Point[][]}} Layout */

export const BOX = { width: 184, height: 70 };

/** States change every few seconds and the shape seldom. @type {{key: string, layout: Layout} | undefined} */
let cached;

/**
 * The top left corner of each box and the points of each line, in the order given. Boxes go by number, as dagre takes
 * names such as `length` for properties of its own.
 * @param {number} boxCount how many
 * @param {[number, number][]} edges
 */
export function layOut(boxCount, edges) {
  const key = JSON.stringify([boxCount, edges]);
  if (cached?.key !== key) cached = { key, layout: computeLayout(boxCount, edges) };
  return cached.layout;
}

/** @param {number} boxCount @param {[number, number][]} edges @returns {Layout} */
function computeLayout(boxCount, edges) {
  const ids = Array.from({ length: boxCount }, (_, index) => `${index}`);
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 30, ranksep: 48, marginx: 20, marginy: 28 });
  ids.forEach((id) => graph.setNode(id, { ...BOX }));
  edges.forEach(([from, to]) => graph.setEdge(ids[from], ids[to], {}));
  dagre.layout(graph);

  const getLeftAnchor = (/** @type {Point} */ { x, y }) => ({ x: x - BOX.width / 2, y });
  const getRightAnchor = (/** @type {Point} */ { x, y }) => ({ x: x + BOX.width / 2, y });
  const lines = edges.map(([from, to]) => {
    // Every other point lies in a column of boxes, which the line must cross level to miss them.
    const crossings = graph
      .edge(ids[from], ids[to])
      .points.slice(1, -1)
      .filter((_, index) => index % 2);
    return [
      getRightAnchor(graph.node(ids[from])),
      ...crossings.flatMap((point) => [getLeftAnchor(point), getRightAnchor(point)]),
      getLeftAnchor(graph.node(ids[to])),
    ];
  });
  const corners = ids.map((id) => getLeftAnchor(graph.node(id))).map(({ x, y }) => ({ x, y: y - BOX.height / 2 }));
  return { ...graph.graph(), corners, lines };
}
