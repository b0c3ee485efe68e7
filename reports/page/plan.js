// Which of a graph's nodes were fused away: a drawing from left to right, and a table.

const MOST_NODES_DRAWN = 60;
const DRAWING = { letter: 7.3, height: 46, row: 62, gap: 44, margin: 4 };

const isKept = (node) => node.launched || node.scratch_bytes > 0;
const departs = (node) => "expected_kept" in node && node.expected_kept !== isKept(node);
const fateText = (kept) => (kept ? "executed" : "fused away");

function shortened(text, most) {
  const letters = [...visible(text)];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

// A box for each node, for the inputs that go to the same nodes, and for each node's unread outputs.
// Every box has a `column`, and the `sources` that lead to it.
function boxesOf(nodes) {
  const makers = new Map();
  const boxes = nodes.map((node) => {
    const sources = [...new Set(node.inputs.map((name) => makers.get(name)).filter(Boolean))];
    const box = { node, sources, column: 1 + largest(sources.map((source) => source.column)) };
    for (const name of node.outputs) makers.set(name, box);
    return box;
  });
  const read = new Set(nodes.flatMap((node) => node.inputs));
  const readersOf = (name) => boxes.filter((box) => box.node.inputs.includes(name));
  const given = [...read].filter((name) => !makers.has(name));
  const inputs = [
    ...groupBy(given, (name) => String(readersOf(name).map((box) => boxes.indexOf(box)))).values(),
  ].map((names) => {
    const readers = readersOf(names[0]);
    const box = { names, sources: [], column: Math.min(...readers.map((reader) => reader.column)) - 1 };
    for (const reader of readers) reader.sources.push(box);
    box.reader = readers.find((reader) => reader.column === box.column + 1);
    return box;
  });
  const outputs = boxes.map((box) => ({
    names: box.node.outputs.filter((name) => !read.has(name)),
    sources: [box],
    column: box.column + 1,
  }));
  return [...boxes, ...inputs, ...outputs.filter((box) => box.names.length > 0)];
}

// Gives an edge an empty box in each column that it crosses, so that it passes behind no node.
function withWaypoints(boxes) {
  const waypoints = [];
  const reach = (source, column) => {
    if (source.column >= column) return source;
    if (!source.onward) waypoints.push((source.onward = { sources: [source], column: source.column + 1 }));
    return reach(source.onward, column);
  };
  for (const box of boxes) box.sources = box.sources.map((source) => reach(source, box.column - 1));
  return [...boxes, ...waypoints];
}

function linesOf(box, wrongNode) {
  if (!box.node) return box.names ? [shortened(namesText(box.names), 22)] : [];
  const { node } = box;
  const state =
    node.name === wrongNode
      ? "✕ first wrong node"
      : departs(node)
        ? `✕ should be ${fateText(node.expected_kept)}`
        : fateText(isKept(node));
  return [shortened(node.name === node.op ? node.op : `${node.name}: ${node.op}`, 28), state];
}

// The height that crosses fewest edges: level with a box's sources, or for an input, just under its reader's others.
function pull(box) {
  if (box.sources.length > 0) return sum(box.sources.map((source) => source.y)) / box.sources.length;
  const neighbour = box.reader?.sources.find((source) => source.sources.length > 0);
  return neighbour ? pull(neighbour) + 1 : Number.MAX_SAFE_INTEGER;
}

// Sets each box's x, y and width, and returns the size of the whole.
function arrange(boxes) {
  const columns = [...groupBy(boxes, (box) => box.column)]
    .sort(([a], [b]) => a - b)
    .map(([, column]) => column);
  const height = largest(columns.map((column) => column.length)) * DRAWING.row;
  let x = DRAWING.margin;
  for (const column of columns) {
    const width =
      largest(column.flatMap((box) => box.lines.map((line) => line.length))) * DRAWING.letter + 24;
    column
      .sort((a, b) => pull(a) - pull(b))
      .forEach((box, row) => {
        Object.assign(box, { x, width, y: height / 2 + (row - (column.length - 1) / 2) * DRAWING.row });
      });
    x += width + DRAWING.gap;
  }
  return { width: x - DRAWING.gap + DRAWING.margin, height };
}

function drawEdge(from, to) {
  const [start, middle] = [from.x + from.width, to.x - DRAWING.gap / 2];
  const ending = to.lines.length ? `H${to.x - 1}m-5 -4l5 4l-5 4` : `H${to.x + to.width}`;
  return svg("path", {
    class: "edge",
    d: `M${start} ${from.y}C${middle} ${from.y} ${middle - 4} ${to.y} ${to.x - 8} ${to.y}${ending}`,
  });
}

function drawBox({ node, names, lines, x, y, width }, wrongNode) {
  const height = node ? DRAWING.height : 26;
  const kind = node
    ? `node ${isKept(node) ? "kept" : "eliminated"}${departs(node) || node.name === wrongNode ? " wrong" : ""}`
    : "tensor";
  return svg(
    "g",
    { class: kind },
    svg("title", {}, node ? `${node.name}: ${node.op}` : names.join(", ")),
    svg("rect", { x, y: y - height / 2, width, height, rx: node ? 6 : 13 }),
    lines.map((line, i) =>
      svg("text", { x: x + width / 2, y: y + 4 + 17 * (i - (lines.length - 1) / 2) }, line),
    ),
  );
}

function planDrawing(nodes, wrongNode) {
  const boxes = withWaypoints(boxesOf(nodes));
  for (const box of boxes) box.lines = linesOf(box, wrongNode);
  const { width, height } = arrange(boxes);
  const size = {
    viewBox: `0 0 ${width} ${height}`,
    style: `max-width: ${width}px; min-width: ${width * 0.75}px`,
  };
  return div(
    "scrolls",
    svg(
      "svg",
      { class: "plan", role: "img", "aria-label": "The graph. A table of it follows.", ...size },
      boxes.map((box) => box.sources.map((source) => drawEdge(source, box))),
      boxes.filter((box) => box.lines.length).map((box) => drawBox(box, wrongNode)),
    ),
  );
}

function planRow(node) {
  const launch = node.launched ? "" : "no kernel launched, but ";
  const scratch = `${launch}${counted(node.scratch_bytes, "byte")} of scratch memory`;
  return tableRow(
    [
      node.name,
      `${namesText(node.outputs)} = ${node.op}(${namesText(node.inputs)})`,
      "expected_kept" in node ? fateText(node.expected_kept) : span("faint", "either"),
      [
        departs(node) && "✕ ",
        fateText(isKept(node)),
        node.scratch_bytes > 0 && span("faint", ` (${scratch})`),
      ],
    ],
    departs(node) ? "differs" : undefined,
  );
}

function planBlock({ nodes, not_checked: notChecked }, wrongNode) {
  return block(
    "Fusion",
    nodes.length > 0 && nodes.length <= MOST_NODES_DRAWN && planDrawing(nodes, wrongNode),
    nodes.length > 0 && table("grid", ["Node", "Computes", "Expected", "Actual"], nodes.map(planRow)),
    notChecked && paragraph("notice", notChecked),
  );
}
