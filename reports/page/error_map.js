// Where an output's errors lie, and how large they are. reports/error_map.h defines the levels and the planes.

const LEVEL_LETTERS = ".abcdefghijklmnopqrstuvwxyzENU";
const LARGEST_LEVEL = 26;
const LEVELS_WITHOUT_SIZE = new Map([
  [27, { label: "inexact", name: "not exact, where it must be", colour: "var(--heat-inexact)" }],
  [28, { label: "NaN, inf", name: "NaN or infinite", colour: "var(--heat-nan)" }],
  [29, { label: "unwritten", name: "never written", colour: "var(--heat-unwritten)" }],
]);
const UNITS = {
  budget: { title: "Elements by error/bound", suffix: "× the error bound", tick: "×" },
  ulp: { title: "Elements by error, in units in the last place (ulp)", suffix: " ulp", tick: "" },
  integer: { title: "Elements by absolute error", suffix: " off", tick: "" },
};
const MOST_CELLS_RINGED = 12;

function decodeLevels(text) {
  return [...text.matchAll(/(\D)(\d*)/g)].flatMap(([, letter, run]) =>
    Array(Number(run || 1)).fill(LEVEL_LETTERS.indexOf(letter)),
  );
}

const powerText = (exponent) => `${2 ** (exponent % 10)}${["", "K", "M"][Math.floor(exponent / 10)]}`;

function levelName(level, unit) {
  if (level === 0) return "correct";
  if (level > LARGEST_LEVEL) return LEVELS_WITHOUT_SIZE.get(level).name;
  const low = withCommas(2 ** (level - 1));
  if (level === LARGEST_LEVEL) return `over ${low}${UNITS[unit].suffix}`;
  if (level === 1 && unit !== "budget") return unit === "ulp" ? "under 2 ulp" : "1 off";
  return `${low}–${withCommas(2 ** level)}${UNITS[unit].suffix}`;
}

const countAt = (map, level) => map.histogram[LEVEL_LETTERS[level]] ?? 0;

// The scale ends at the map's largest error, but is never so short that a near miss looks grave.
const topLevel = (map) =>
  Math.max(8, range(LARGEST_LEVEL + 1).findLast((level) => countAt(map, level) > 0) ?? 0);

// Lightness alone orders the scale, and the levels without a size lie across the blue-yellow axis from it.
function levelColour(level, top) {
  if (level === 0) return "var(--heat-none)";
  if (level > LARGEST_LEVEL) return LEVELS_WITHOUT_SIZE.get(level).colour;
  const along = (200 * (level - 1)) / (top - 1);
  return along <= 100
    ? `color-mix(in oklab, var(--heat-low), var(--heat-mid) ${along}%)`
    : `color-mix(in oklab, var(--heat-mid), var(--heat-high) ${along - 100}%)`;
}

// A plane with the chosen axes down and across. An axis is undefined where the map has too few.
function gridOf(map, down, across) {
  const plane = map.planes.find(({ axes }) => axes.every((axis) => axis === down || axis === across));
  const levels = decodeLevels(plane.levels);
  const [rows, columns] = [map.cells[down] ?? 1, map.cells[across] ?? 1];
  const at =
    down > across
      ? (row, column) => levels[column * rows + row]
      : (row, column) => levels[row * columns + column];
  return { down, across, rows, columns, at, wrongCells: levels.filter(Boolean).length };
}

// The plane that confines the errors best says most about them. Among equals, the finest and the innermost.
function bestAxes(map) {
  const scored = map.planes.toReversed().map(({ axes, levels }) => {
    const cells = decodeLevels(levels);
    return { axes, size: cells.length, share: Math.round((5 * cells.filter(Boolean).length) / cells.length) };
  });
  const { axes } = scored.toSorted((a, b) => a.share - b.share || b.size - a.size)[0];
  return axes.length === 2 ? axes : [undefined, axes[0]];
}

// A path for each level, the highest on top.
function drawCells(map, grid) {
  const paths = [];
  for (const row of range(grid.rows)) {
    for (const column of range(grid.columns)) {
      const level = grid.at(row, column);
      if (level > 0) paths[level] = `${paths[level] ?? ""}M${column} ${row}h1v1h-1z`;
    }
  }
  const top = topLevel(map);
  return svg(
    "svg",
    { class: "cells", viewBox: `0 0 ${grid.columns} ${grid.rows}`, preserveAspectRatio: "none" },
    paths.map((d, level) => svg("path", { d, style: `--colour: ${levelColour(level, top)}` })),
  );
}

function thumbnail(result) {
  const map = result.discrepancies?.[0]?.map;
  return (
    map &&
    element(
      "span",
      { class: "thumbnail", "aria-hidden": "true" },
      drawCells(map, gridOf(map, ...bestAxes(map))),
    )
  );
}

// Ticks fall on powers of two, as the edges of tiles do.
function axisTicks(map, shape, axis, side) {
  if (axis === undefined) return div(`ticks ${side}`);
  const [cells, step] = [map.cells[axis], map.steps[axis]];
  const most = side === "left" && shape[axis] > 9999 ? 4 : 8;
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(cells / most)));
  const centring = every * step === 1 ? 0.5 : 0;
  return div(
    `ticks ${side}`,
    range(Math.ceil(cells / every)).map((i) =>
      element(
        "span",
        { style: `${side}: ${(100 * (i * every + centring)) / cells}%` },
        String(i * every * step),
      ),
    ),
  );
}

// "[:, 3, 64:128]", as NumPy would slice the cell's elements.
function sliceText(map, shape, cellByAxis) {
  return listText(
    shape.map((size, axis) => {
      if (!cellByAxis.has(axis)) return size === 1 ? "0" : ":";
      const first = cellByAxis.get(axis) * map.steps[axis];
      const end = Math.min(first + map.steps[axis], size);
      return end - first === 1 ? first : `${first}:${end}`;
    }),
  );
}

// The plot, with a cursor that starts on the worst element and follows the pointer and the arrow keys.
function heatMap({ map, shape, worst, output }, grid) {
  const { down, across, rows, columns } = grid;
  const boxAt = (row, column) =>
    `top: ${(100 * row) / rows}%; left: ${(100 * column) / columns}%; height: ${100 / rows}%; width: ${100 / columns}%`;
  const rings =
    grid.wrongCells <= MOST_CELLS_RINGED &&
    Math.max(rows, columns) > 32 &&
    range(rows).map((row) =>
      range(columns)
        .filter((column) => grid.at(row, column))
        .map((column) => element("span", { class: "ring", style: boxAt(row, column) })),
    );
  const cursor = span("cursor");
  const readout = element("p", { class: "readout", role: "status" });
  let current;
  function moveTo(row, column) {
    current = [Math.min(Math.max(row, 0), rows - 1), Math.min(Math.max(column, 0), columns - 1)];
    cursor.style = boxAt(...current);
    const slice = sliceText(
      map,
      shape,
      new Map([
        [down, current[0]],
        [across, current[1]],
      ]),
    );
    const level = grid.at(...current);
    fill(
      readout,
      span("id", output, slice),
      " · ",
      level && slice.includes(":") && "at worst ",
      levelName(level, map.unit),
    );
  }
  function follow(event) {
    const box = event.currentTarget.getBoundingClientRect();
    moveTo(
      Math.floor(((event.clientY - box.top) / box.height) * rows),
      Math.floor(((event.clientX - box.left) / box.width) * columns),
    );
  }
  function steer(event) {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    moveTo(current[0] + arrow[0], current[1] + arrow[1]);
  }
  moveTo(...[down, across].map((axis) => Math.floor(worst[0]?.index[axis] / map.steps[axis]) || 0));
  const plot = element(
    "div",
    {
      class: "plot",
      tabindex: 0,
      role: "application",
      "aria-label": "Heat map. The arrow keys move between cells.",
      style: `height: ${Math.min(Math.max(rows * 28, 44), 256)}px`,
      onpointermove: follow,
      onpointerdown: follow,
      onkeydown: steer,
    },
    drawCells(map, grid),
    rings,
    cursor,
  );
  return [
    div("heat-map", axisTicks(map, shape, down, "top"), plot, axisTicks(map, shape, across, "left")),
    readout,
  ];
}

function heatMapWithChoice(discrepancy) {
  const { map, shape } = discrepancy;
  const choices = range(shape.length).filter((axis) => map.cells[axis] > 1);
  const picture = element("div");
  let axes = bestAxes(map);
  const selects = ["Rows", "Columns"].map((name, side) =>
    element(
      "select",
      { name: name.toLowerCase(), onchange: (event) => choose(side, Number(event.target.value)) },
      choices.map((axis) => element("option", { value: axis }, `axis ${axis} (${withCommas(shape[axis])})`)),
    ),
  );
  function choose(side, axis) {
    axes = axis === axes[1 - side] ? axes.toReversed() : axes.with(side, axis);
    draw();
  }
  function draw() {
    selects.forEach((select, side) => {
      select.value = axes[side];
    });
    fill(picture, heatMap(discrepancy, gridOf(map, ...axes)));
  }
  draw();
  const controls =
    choices.length > 1
      ? [element("label", {}, "Rows ", selects[0]), element("label", {}, "Columns ", selects[1])]
      : choices.map((axis) => `Along axis ${axis}`);
  return element(
    "figure",
    {},
    element("figcaption", {}, element("h4", {}, "Where the errors are"), span("axes", controls)),
    picture,
  );
}

// Its colours are the heat map's, so it is that map's legend too.
function errorHistogram(map) {
  const top = topLevel(map);
  const binOf = (level) => ({
    count: countAt(map, level),
    colour: levelColour(level, top),
    name: levelName(level, map.unit),
  });
  const every = top > 16 ? 5 : 2;
  const sized = range(top).map((i) => ({
    ...binOf(i + 1),
    tick: i % every === 0 && powerText(i) + UNITS[map.unit].tick,
  }));
  const unsized = [...LEVELS_WITHOUT_SIZE].map(([level, { label }]) => ({ ...binOf(level), label }));
  const bins = [
    { ...binOf(0), colour: "var(--heat-right)", label: "correct" },
    ...(sized.some((bin) => bin.count) ? sized : []),
    ...unsized.filter((bin) => bin.count),
  ];
  return element(
    "figure",
    {},
    element("figcaption", {}, element("h4", {}, UNITS[map.unit].title)),
    histogram(bins, "element"),
  );
}
