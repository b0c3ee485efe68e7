// One cell of the matrix, and its legend: what a backend supports, what it passes, and how accurate it is.

// From the left of a cell's bar.
const BAR_ORDER = ["pass", "xfail", "inconclusive", "xpass", "fail", "unsupported"];

function toneOf(results, notRun) {
  if (results.some(isUnexpected)) return "fail";
  const worst = ["inconclusive", "xfail"].find((status) => results.some(hasStatus(status)));
  const untested = results.filter(hasStatus("unsupported")).length + notRun;
  return worst ?? (results.filter(isCheckedPass).length > untested ? "pass" : "unsupported");
}

// The median and the worst error/bound of the passes, if they have any.
function accuracyOf(results) {
  const ratios = ratiosOfPasses(results).sort((a, b) => a - b);
  return ratios.length > 0 && [ratios[ratios.length >> 1], ratios.at(-1)].map(ratioText);
}

const shareBar = (shares) =>
  element(
    "span",
    { class: "shares", "aria-hidden": "true" },
    shares.map(([name, count]) => count > 0 && element("span", { class: name, style: `flex-grow: ${count}` })),
  );

// A link to its results, unless it is given something else to do. `cases` is how many any backend has here.
function matrixCell(results, filters, { cases = results.length, showsAccuracy, onclick }) {
  if (results.length === 0) return element("span", { class: "none", title: cases ? "Not run" : "No case" }, "·");
  const counts = statusCounts(results);
  const notRun = cases - results.length;
  const accuracy = accuracyOf(results);
  const isExact = results.some((result) => result.status === "pass" && result.checks.includes("exact"));
  const label =
    `${Object.values(filters).join(" ")}: ` +
    counts.map(([status, count]) => `${withCommas(count)} ${labelOf("status", status)}`).join(", ") +
    (notRun ? `, ${withCommas(notRun)} not run` : "") +
    (accuracy ? `. Passing error/bound: median ${accuracy[0]}, worst ${accuracy[1]}` : "");
  const shares = counts.toSorted(([a], [b]) => BAR_ORDER.indexOf(a) - BAR_ORDER.indexOf(b));
  return link(
    filters,
    { class: `cell ${toneOf(results, notRun)}`, title: visible(label), "aria-label": label, tabindex: -1, onclick },
    span(
      "amounts",
      counts.map(([status, count]) => span(status, span("mark", MARKS[status]), withCommas(count))),
    ),
    showsAccuracy && span("accuracy", accuracy ? accuracy.join(" / ") : isExact && "exact"),
    shareBar([...shares, ["missing", notRun]]),
  );
}

function matrixLegend(run, comparesBackends) {
  const { notRun, inOtherShards } = gapsOf(run);
  const key = (name, text) => span("key", shareBar([[name, 1]]), text);
  return div(
    "matrix-legend faint",
    paragraph(
      "keys",
      statusCounts(run.results).map(([status]) => key(status, `${MARKS[status]} ${labelOf("status", status)}`)),
      comparesBackends ? key("missing", "· not run") : span("", "· no case"),
    ),
    paragraph(
      "",
      "A cell is green only if nothing failed and most of its valid calls were checked. ",
      notRun + inOtherShards > 0 && element("strong", {}, "This is part of a run: cells count only the cases that it has. "),
      comparesBackends && [
        span("accuracy", "0.10 / 0.50"),
        " is the median and the worst error/bound of its passes: 0 is correctly rounded, and over 1 fails.",
      ],
    ),
  );
}
