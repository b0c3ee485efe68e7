// The tabs under the filters: results by cause, by reason, or one by one.

const ROWS_PER_PAGE = 100;
const ROWS_PER_GROUP_PAGE = 10;
const GROUPS_PER_PAGE = 30;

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
        flagsOf(result).map((flag) => span("flag", flag.label)),
        span("gist one-line", gist),
      ),
      span("backend one-line", result.backend),
      ratioMeter(result),
      span("time", durationText(totalSeconds(result))),
    ),
  );
}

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
      span("headline", title),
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
  function addRows() {
    if (card.children.length > 1) return;
    const row = (result) => resultRow(result, state, result.message !== title && firstLine(result.message));
    card.append(...paged(element("ul", { class: "rows" }), results, row, ROWS_PER_GROUP_PAGE));
  }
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

// A view has the `results` that it lists, in their order, and can `render` them.
function groupedView(groups, state) {
  const inOrder = groups.map((group) => ({ ...group, results: ordered(group.results, state.order) }));
  return {
    results: inOrder.flatMap((group) => group.results),
    render: () => paged(div("panel groups"), inOrder, (group) => groupCard(group, state), GROUPS_PER_PAGE),
  };
}

function listView(shown, state) {
  const results = ordered(shown, state.order);
  const row = (result) => resultRow(result, state, firstLine(result.cause ?? result.message));
  function render() {
    const ratios = ratiosOfPasses(results);
    const title = `Worst error/bound of ${withCommas(ratios.length)} passing cases`;
    return [
      ratios.length > 1 &&
        element(
          "figure",
          { class: "panel ratios" },
          element("figcaption", {}, element("h4", {}, title)),
          ratioHistogram(ratios),
        ),
      paged(element("ul", { class: "panel rows" }), results, row, ROWS_PER_PAGE),
    ];
  }
  return { results, render };
}

function inconclusiveView(run, shown, state) {
  const { results, render } = groupedView(groupsByCause(run, shown, "inconclusive"), state);
  return { results, render: () => [paragraph("explanation faint", WORDS.inconclusive), render()] };
}

// A tab lists the results that it `takes`.
const TABS = [
  { name: "layers", title: "Layers", takes: (result) => result.model, view: (run, shown, state) => layersView(shown, state) },
  {
    name: "failures",
    title: "Failures by cause",
    takes: isUnexpected,
    view: (run, shown, state) =>
      groupedView(
        [
          ...groupsByCause(run, shown, "fail"),
          ...groupsByTitle(
            shown.filter((result) => result.status !== "fail"),
            outcomeText,
          ),
        ],
        state,
      ),
  },
  { name: "inconclusive", title: "Inconclusive", takes: hasStatus("inconclusive"), view: inconclusiveView },
  {
    name: "results",
    title: "All results",
    takes: () => true,
    view: (run, shown, state) => listView(shown, state),
  },
  {
    name: "known",
    title: "Known failures",
    takes: hasStatus("xfail"),
    view: (run, shown, state) => groupedView(groupsByCause(run, shown, "xfail"), state),
  },
  {
    name: "unsupported",
    title: "Unsupported",
    takes: hasStatus("unsupported"),
    view: (run, shown, state) =>
      groupedView(
        groupsByTitle(shown, (result) => result.message ?? "No reason was given"),
        state,
      ),
  },
];
