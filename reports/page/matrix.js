// A row for each operator. One backend has a column for each dtype. Several have a column each, and their rows
// open into one for each dtype.

const DTYPE_ORDER = ["f16", "bf16", "f32", "f64", "s8", "u8", "s32", "s64", "bool"];
const MOST_ROWS_UNFOLDED = 8;
const MOST_DTYPE_ROWS_OPEN = 16;
const MOST_BACKENDS_ON_ONE_LINE = 4;

const distinctIn = (results, field) => [...new Set(results.map((result) => result[field]))];

function dtypesOf(results) {
  const present = distinctIn(results, "dtype");
  const others = present.filter((dtype) => !DTYPE_ORDER.includes(dtype));
  return [...DTYPE_ORDER.filter((dtype) => present.includes(dtype)), ...others.sort()];
}

// The matrix is one stop for Tab, and the arrow keys move inside it.
function moveTabStop(target) {
  for (const stop of target.closest("tbody").querySelectorAll("[tabindex='0']")) stop.tabIndex = -1;
  target.tabIndex = 0;
  target.focus();
}

function moveInMatrix(event) {
  const arrow = ARROWS[event.key];
  const from = event.target.closest("th, td");
  if (!arrow || !from) return;
  event.preventDefault();
  const { rows } = event.currentTarget;
  let [row, column] = [from.parentNode.sectionRowIndex, from.cellIndex];
  for (let cell = from; cell; cell = rows[(row += arrow[0])]?.cells[(column += arrow[1])]) {
    const target = cell !== from && cell.querySelector("a, button");
    if (target) return moveTabStop(target);
  }
}

// The first column and the headings stay in place, so the browser would take a cell behind them to be in view.
function keepInView({ target, currentTarget: box }) {
  if (!target.matches("tbody :focus-visible")) return;
  const { width, height } = box.querySelector("thead td").getBoundingClientRect();
  box.style.scrollPadding = `${height}px 0 0 ${width}px`;
  target.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// Those with most that needs attention come first.
function rankedOperators(byOperator) {
  const trouble = new Map([...byOperator].map(([op, members]) => [op, members.filter(needsAttention).length]));
  return [...byOperator.keys()].sort().sort((a, b) => trouble.get(b) - trouble.get(a));
}

// Sets of operators, each with a `title` if it shares one row. That leaves room for the causes.
function foldOperators(byOperator) {
  const all = rankedOperators(byOperator);
  if (all.length <= MOST_ROWS_UNFOLDED) return [{ ops: all }];
  const has = (test) => (op) => byOperator.get(op).some(test);
  const broken = all.filter(has(needsAttention));
  const others = all.filter((op) => !broken.includes(op));
  const folded = (ops, words) => ({ ops, title: ops.length > 1 && `${ops.length} ${words}` });
  const tested = others.filter(has(testsOperator));
  return [
    { ops: broken.slice(0, MOST_ROWS_UNFOLDED) },
    folded(broken.slice(MOST_ROWS_UNFOLDED), "more with problems"),
    broken.length > 0 ? folded(tested, "other operators") : { ops: tested },
    folded(others.filter((op) => !tested.includes(op)), "not tested"),
  ];
}

// A long name may wrap after its punctuation.
const breakable = (name) => name.split(/(?<=[_,:=/])/).map((part) => [part, element("wbr")]);

function operatorLink(op, results) {
  const failed = results.filter(hasStatus("fail")).length || undefined;
  return link({ op }, { tabindex: -1, title: WORDS.operators, "data-failed": failed }, breakable(op));
}

const matrixRow = (className, title, cells) =>
  element(
    "tr",
    { class: className },
    element("th", { scope: "row" }, title),
    cells.map((cell) => element("td", {}, cell)),
  );

function matrixTable(className, corner, headings, rows) {
  const body = element("tbody", { onkeydown: moveInMatrix }, rows);
  body.querySelector("a, button").tabIndex = 0;
  const head = element(
    "tr",
    {},
    element("td", {}, corner),
    headings.map((heading) => element("th", { scope: "col" }, heading)),
  );
  const table = element("table", { class: className }, element("thead", {}, head), body);
  return element("div", { class: "scrolls", onfocusin: keepInView }, table);
}

function matrixOfDtypes(results) {
  const dtypes = dtypesOf(results);
  const byOperator = groupBy(results, (result) => result.op);
  function rowOf(title, members, filters, onclick) {
    const byDtype = groupBy(members, (result) => result.dtype);
    const cellOf = (dtype) => matrixCell(byDtype.get(dtype) ?? [], { ...filters, dtype }, { onclick });
    return matrixRow(undefined, title, dtypes.map(cellOf));
  }
  const operatorRow = (op) => rowOf(operatorLink(op, byOperator.get(op)), byOperator.get(op), { op });

  function foldedRow({ ops, title }) {
    const members = ops.flatMap((op) => byOperator.get(op));
    const row = rowOf(button({ tabindex: -1, onclick: unfold }, title), members, {}, unfold);
    function unfold(event) {
      event.preventDefault();
      const rows = ops.map(operatorRow);
      row.replaceWith(...rows);
      moveTabStop(rows[0].querySelector("a"));
    }
    return row;
  }
  const rows = foldOperators(byOperator).map((set) => (set.title ? foldedRow(set) : set.ops.map(operatorRow)));
  return matrixTable("matrix", null, dtypes, rows);
}

function matrixOfBackends(results, backends) {
  function rowOf(className, title, members, filters) {
    const byBackend = groupBy(members, (result) => result.backend);
    const options = { cases: distinctIn(members, "case").length, showsAccuracy: true };
    const cellOf = (backend) => matrixCell(byBackend.get(backend) ?? [], { ...filters, backend }, options);
    return matrixRow(className, title, backends.map(cellOf));
  }
  // A row that sums over dtypes. Theirs are in the table only while it is open.
  function sectionOf(className, title, members, filters) {
    const opener = button({ tabindex: -1, "aria-expanded": false, onclick: () => setOpen(!opened.length) }, breakable(title));
    const row = rowOf(className, opener, members, filters);
    let opened = [];
    function setOpen(isOpen) {
      for (const each of opened) each.remove();
      const byDtype = groupBy(isOpen ? members : [], (result) => result.dtype);
      const dtypeRow = (dtype) => rowOf("dtype", dtype, byDtype.get(dtype), { ...filters, dtype });
      opened = isOpen ? dtypesOf(members).map(dtypeRow) : [];
      row.after(...opened);
      opener.ariaExpanded = isOpen;
      if (!row.parentNode.querySelector("[tabindex='0']")) opener.tabIndex = 0;
    }
    return { row, setOpen, dtypes: dtypesOf(members).length };
  }

  const byOperator = groupBy(results, (result) => result.op);
  const sections = rankedOperators(byOperator).map((op) => sectionOf(undefined, op, byOperator.get(op), { op }));
  const total = sections.length > 1 && sectionOf("total", "All operators", results, {}).row;
  const openAll = () => sections.forEach((section) => section.setOpen(byDtype.checked));
  const byDtype = element("input", { type: "checkbox", onchange: openAll });
  const table = matrixTable(
    backends.length > MOST_BACKENDS_ON_ONE_LINE ? "matrix compares" : "matrix compares few",
    element("label", {}, byDtype, " by dtype"),
    backends.map((backend) => link({ backend }, {}, breakable(backend))),
    [total, sections.map((section) => section.row)],
  );
  byDtype.checked = sum(sections.map((section) => section.dtypes)) <= MOST_DTYPE_ROWS_OPEN;
  openAll();
  return table;
}

function renderMatrix(run) {
  const { results, backends } = run;
  if (results.length === 0) return paragraph("faint", "No case ran.");
  const labels = [...new Set([...backends.map((backend) => backend.label), ...distinctIn(results, "backend")])];
  const compares = labels.length > 1;
  return [matrixLegend(run, compares), compares ? matrixOfBackends(results, labels) : matrixOfDtypes(results)];
}
