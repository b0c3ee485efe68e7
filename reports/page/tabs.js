// The tabs under the filters, and which of them is shown.

const hasFailure = (run) => run.results.some(hasStatus("fail"));
const onlyBreaksBaseline = (run) => !hasFailure(run) && run.results.some(isUnexpected);

// A tab lists the results that it `takes`, or else describes the run. It is shown if it `applies`, which by default
// is if it takes any.
const TABS = [
  { name: "layers", title: "Layers", takes: (result) => result.model, view: (run, shown, state) => layersView(shown, state) },
  { name: "failures", title: "Failures by cause", takes: isUnexpected, applies: hasFailure, view: failuresView },
  { name: "failures", title: "Not as in the baseline", takes: isUnexpected, applies: onlyBreaksBaseline, view: failuresView },
  { name: "inconclusive", title: "Inconclusive", takes: hasStatus("inconclusive"), view: inconclusiveView },
  { name: "results", title: "All results", takes: () => true, applies: () => true, view: listView },
  { name: "known", title: "Known failures", takes: hasStatus("xfail"), view: knownFailuresView },
  { name: "unsupported", title: "Unsupported", takes: hasStatus("unsupported"), view: unsupportedView },
  { name: "unchecked", title: "Not checked", applies: (run) => gapsOf(run).any, view: uncheckedView },
  { name: "baseline", title: "Baseline", applies: (run) => run.baselines?.length, view: baselinesView },
];

const listsResults = (name) => TABS.some((tab) => tab.name === name && tab.takes);
const currentTabLink = () => byId("tabs").querySelector("[aria-current]");

// The tab made for the chosen status, else the first with something in it.
function defaultTab(tabs, { status }) {
  const name = { xfail: "known", inconclusive: "inconclusive", unsupported: "unsupported" }[status];
  return tabs.find((tab) => tab.name === name) ?? tabs.find((tab) => tab.shown?.length) ?? tabs[0];
}

function emptyTab(run, tabs, filters) {
  const others = tabs.filter((tab) => tab.shown?.length);
  const toOther = (tab) => link({ ...filters, tab: tab.name }, {}, `${tab.title} (${withCommas(tab.shown.length)})`);
  if (others.length > 0)
    return paragraph("panel faint", "The matches are on other tabs: ", separated(others.map(toOther), " · "));
  if (run.results.length === 0) return paragraph("panel faint", "No case ran.");
  return div("panel faint search-help", paragraph("", "Nothing matches."), paragraph("", SEARCH_HELP));
}

// Returns the view of the current tab.
function showTabs(run, filters) {
  const shown = matching(run.results, filters);
  const tabs = TABS.filter((tab) => (tab.applies ? tab.applies(run) : run.results.some(tab.takes))).map((tab) => ({
    ...tab,
    shown: tab.takes && shown.filter(tab.takes),
  }));
  const current = tabs.find((tab) => tab.name === filters.tab) ?? defaultTab(tabs, filters);
  const tabLink = (tab) =>
    link(
      { ...filters, tab: tab.name },
      { "aria-current": tab === current ? "page" : undefined },
      tab.title,
      tab.shown && [" ", span("count", withCommas(tab.shown.length))],
    );
  fill(byId("tabs"), tabs.map(tabLink));
  fill(
    byId("shown"),
    current.shown &&
      shown.length < run.results.length &&
      `${withCommas(shown.length)} of ${counted(run.results.length, "result")} match`,
  );
  const view =
    current.shown?.length === 0 ? { content: emptyTab(run, tabs, filters) } : current.view(run, current.shown, filters);
  fill(byId("listing"), view.content);
  return view;
}
