// Results by cause, by reason, or one by one. A view has its `content`. If it lists `results`, it has them in their
// order, and `linkTo` brings out the link to one.

const ROWS_PER_PAGE = 100;
const ROWS_PER_GROUP_PAGE = 10;
const GROUPS_PER_PAGE = 30;
const LONGEST_TITLE = 400;

function resultRow(result, state, gist) {
  return element(
    "li",
    {},
    link(
      { ...state, ...placeOf(result) },
      { class: "row" },
      resultBadge(result),
      span(
        "title",
        caseName(result.case),
        baselineFlags([result]),
        flagsOf(result).map((flag) => span("flag", flag.label)),
        span("gist one-line", gist),
      ),
      span("backend one-line", result.backend),
      ratioMeter(result),
      span("time", durationText(totalSeconds(result))),
    ),
  );
}

// A backend's message may have its point at either end.
const withoutMiddle = (text) =>
  text.length > LONGEST_TITLE ? `${text.slice(0, LONGEST_TITLE / 2)} … ${text.slice(-LONGEST_TITLE / 2)}` : text;

// A group has a `title` and `results`. One of failures may also have the other keys of the JSON's `groups`.
function groupCard({ title, convention, results, ...group }, state) {
  const note = (label, text) => text && span("common", `${label}: ${text}`);
  const [first] = results;
  const ops = namesText([...new Set(results.map((result) => result.op))]);
  const summary = element(
    "summary",
    {},
    span(`size ${isUnexpected(first) ? "fail" : first.status}`, withCommas(results.length)),
    span(
      "title",
      span("headline", withoutMiddle(title)),
      note("Occurs", group.in_common),
      note("This run cannot tell", group.undecided),
      note("Also seen", group.other_symptoms),
      convention && span("common", element("strong", {}, "Only a convention: "), WORDS.convention),
      note("Passes", group.near_passes),
      baselineReasons(results),
      span(
        "where",
        resultBadge(first),
        `${ops} on ${first.backend}`,
        baselineFlags(results),
        link({ ...state, ...placeOf(first) }, { class: "example one-line" }, first.case),
      ),
    ),
    thumbnail(first),
  );
  const card = element("details", { class: "group", ontoggle: addRows }, summary);
  let rows;
  function addRows() {
    if (rows) return;
    const row = (result) => resultRow(result, state, result.message !== title && firstLine(result.message));
    rows = paged(element("ul", { class: "rows" }), results, row, ROWS_PER_GROUP_PAGE);
    card.append(...rows.nodes);
  }
  card.linkTo = (result) => {
    if (result === first && !card.open) return summary.querySelector(".example");
    card.open = true;
    addRows();
    return rows.nodeOf(result)?.firstChild ?? summary;
  };
  return card;
}

// The run's own groups of results with this status, cut down to those shown.
function groupsByCause(run, shown, status) {
  const chosen = new Set(shown);
  return ((status === "inconclusive" ? run.inconclusive_groups : run.groups) ?? [])
    .map((group) => ({
      ...group,
      results: group.results
        .map((index) => run.results[index])
        .filter((result) => result.status === status && chosen.has(result)),
    }))
    .filter((group) => group.results.length > 0);
}

function groupsByTitle(results, titleOf) {
  return [
    ...groupBy(results, (result) =>
      JSON.stringify([result.backend, result.status, titleOf(result)]),
    ).values(),
  ]
    .map((members) => ({ title: titleOf(members[0]), results: members }))
    .sort((a, b) => b.results.length - a.results.length);
}

function groupedView(groups, state) {
  const inOrder = groups.map((group) => ({ ...group, results: ordered(group.results, state.order) }));
  const cards = paged(div("panel groups"), inOrder, (group) => groupCard(group, state), GROUPS_PER_PAGE);
  return {
    content: cards.nodes,
    results: inOrder.flatMap((group) => group.results),
    linkTo: (result) => cards.nodeOf(inOrder.find((group) => group.results.includes(result)))?.linkTo(result),
  };
}

function listView(run, shown, state) {
  const results = ordered(shown, state.order);
  const row = (result) => resultRow(result, state, firstLine(result.cause ?? result.message));
  const rows = paged(element("ul", { class: "panel rows" }), results, row, ROWS_PER_PAGE);
  const ratios = ratiosOfPasses(results);
  const title = `Worst error/bound of ${withCommas(ratios.length)} passing cases`;
  const chart =
    ratios.length > 1 &&
    element("figure", { class: "panel ratios" }, element("figcaption", {}, element("h4", {}, title)), ratioHistogram(ratios));
  return { content: [chart, rows.nodes], results, linkTo: (result) => rows.nodeOf(result)?.firstChild };
}

function failuresView(run, shown, state) {
  const others = shown.filter((result) => result.status !== "fail");
  return groupedView([...groupsByCause(run, shown, "fail"), ...groupsByTitle(others, outcomeText)], state);
}

function inconclusiveView(run, shown, state) {
  const view = groupedView(groupsByCause(run, shown, "inconclusive"), state);
  return { ...view, content: [paragraph("explanation faint", WORDS.inconclusive), view.content] };
}

const knownFailuresView = (run, shown, state) => groupedView(groupsByCause(run, shown, "xfail"), state);

const unsupportedView = (run, shown, state) =>
  groupedView(groupsByTitle(shown, (result) => result.message ?? "No reason was given"), state);
