// A row for each operator, and under each backend a column for each dtype.

const DTYPE_ORDER = ["f16", "bf16", "f32", "f64", "s8", "u8", "s32", "s64", "bool"];
const MOST_ROWS_UNFOLDED = 8;

// A link to its results, unless it is given something else to do.
function matrixCell(results, filters, onclick) {
  if (results.length === 0) return element("span", { class: "none", title: "No case" }, "·");
  const counts = statusCounts(results);
  const ratios = ratiosOfPasses(results);
  const label =
    `${Object.values(filters).join(" ")}: ` +
    counts.map(([status, count]) => `${withCommas(count)} ${labelOf("status", status)}`).join(", ") +
    (ratios.length ? `. Worst passing error/bound: ${ratioText(largest(ratios))}` : "");
  const tone = results.some(isUnexpected)
    ? "fail"
    : ["inconclusive", "xfail", "pass", "unsupported"].find((status) => results.some(hasStatus(status)));
  return link(
    filters,
    { class: `cell ${tone}`, title: visible(label), "aria-label": label, tabindex: -1, onclick },
    counts.map(([status, count]) => span(status, `${MARKS[status]}${withCommas(count)}`)),
  );
}

// The matrix is one stop for Tab, and the arrow keys move inside it.
function moveInMatrix(event) {
  const arrow = ARROWS[event.key];
  const from = event.target.closest("th, td");
  if (!arrow || !from) return;
  event.preventDefault();
  const { rows } = event.currentTarget;
  let [row, column] = [from.parentNode.sectionRowIndex, from.cellIndex];
  for (let cell = from; cell; cell = rows[(row += arrow[0])]?.cells[(column += arrow[1])]) {
    const target = cell !== from && cell.querySelector("a, button");
    if (!target) continue;
    [event.target.tabIndex, target.tabIndex] = [-1, 0];
    target.focus();
    return;
  }
}

// Operators that need attention come first. Past a few rows the others share one, which leaves room for the causes.
function splitOperators(results) {
  const all = [...new Set(results.map((result) => result.op))].sort();
  const broken = new Set(results.filter(needsAttention).map((result) => result.op));
  const [first, rest] = [all.filter((op) => broken.has(op)), all.filter((op) => !broken.has(op))];
  const folds = first.length > 0 && rest.length > 1 && all.length > MOST_ROWS_UNFOLDED;
  return folds ? { shown: first, folded: rest } : { shown: [...first, ...rest], folded: [] };
}

function renderMatrix(run) {
  if (run.results.length === 0) return paragraph("faint", "No case ran.");
  const distinct = (field) => [...new Set(run.results.map((result) => result[field]))];
  const dtypes = distinct("dtype").sort((a, b) => DTYPE_ORDER.indexOf(a) - DTYPE_ORDER.indexOf(b));
  const backends = [...new Set([...run.backends.map((backend) => backend.label), ...distinct("backend")])];
  const columns = backends.flatMap((backend) => dtypes.map((dtype) => ({ dtype, backend })));
  const keyOf = ({ op, dtype, backend }) => JSON.stringify([op, dtype, backend]);
  const cells = groupBy(run.results, keyOf);

  const heading = (attributes, text) => element("th", attributes, text);
  const head = element(
    "thead",
    {},
    element(
      "tr",
      {},
      element("td", { rowspan: 2 }),
      backends.map((backend) =>
        heading({ scope: "colgroup", colspan: dtypes.length }, link({ backend }, {}, backend)),
      ),
    ),
    element(
      "tr",
      {},
      columns.map(({ dtype }) => heading({ scope: "col" }, dtype)),
    ),
  );
  const rowOf = (title, cellAt) =>
    element(
      "tr",
      {},
      heading({ scope: "row" }, title),
      columns.map((column) =>
        element("td", { class: column.dtype === dtypes[0] ? "first" : undefined }, cellAt(column)),
      ),
    );
  const operatorRow = (op) =>
    rowOf(link({ op }, { tabindex: -1, title: WORDS.operators }, op), (column) =>
      matrixCell(cells.get(keyOf({ op, ...column })) ?? [], { op, ...column }),
    );

  const { shown, folded } = splitOperators(run.results);
  const foldedRow =
    folded.length > 0 &&
    rowOf(button({ onclick: unfold }, `${folded.length} other operators`), (column) =>
      matrixCell(
        folded.flatMap((op) => cells.get(keyOf({ op, ...column })) ?? []),
        column,
        unfold,
      ),
    );
  function unfold(event) {
    event.preventDefault();
    const rows = folded.map(operatorRow);
    foldedRow.replaceWith(...rows);
    const first = rows[0].querySelector("a");
    first.tabIndex = 0;
    first.focus();
  }
  const body = element("tbody", { onkeydown: moveInMatrix }, shown.map(operatorRow), foldedRow);
  body.querySelector("a").tabIndex = 0;
  return element(
    "table",
    { class: "matrix" },
    element("colgroup"),
    backends.map(() => element("colgroup", { span: dtypes.length })),
    head,
    body,
  );
}
