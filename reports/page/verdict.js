// Under the verdict's headline: where the failures are, the counts, and what was not checked.

const MOST_OPERATORS_NAMED = 4;

// Why a result that a baseline judged fails the run, where its status does not say.
const OUTCOME_WORDS = {
  new_failure: "new",
  worse: "worse",
  changed_kind: "in a new way",
  expired: "expired",
  lost_support: "used to run",
};

function worstOperators(run) {
  // A model has its first wrong layer instead, and no operator is to blame for a backend that did not load.
  const unavailable = run.backends.filter((backend) => backend.unavailable).map((backend) => backend.label);
  const failures = run.results.filter(
    ({ status, model, backend }) => status === "fail" && !model && !unavailable.includes(backend),
  );
  const ranked = [...groupBy(failures, ({ op, backend }) => JSON.stringify([op, backend])).values()].sort(
    (a, b) => b.length - a.length,
  );
  if (ranked.length === 0) return null;
  const name = ([{ op, backend }]) =>
    run.backends.length > 1 ? link({ op, backend }, {}, `${op} on ${backend}`) : link({ op }, {}, op);
  const [worst, ...others] = ranked.slice(0, MOST_OPERATORS_NAMED);
  const isNew = worst.every(hasOutcome("new_failure"));
  const unnamed = ranked.length - MOST_OPERATORS_NAMED;
  return paragraph(
    "lead",
    ["Worst operator: ", element("strong", {}, name(worst))],
    `, with ${counted(worst.length, isNew ? "new failure" : "failure")}.`,
    others.length > 0 && [
      " Then ",
      separated(others.map((members) => [name(members), ` (${withCommas(members.length)})`]), ", "),
      unnamed > 0 && ` and ${unnamed} more`,
      ".",
    ],
  );
}

// The headline is as red for these as for a failure.
const onlyUnexpectedPasses = ({ results }) =>
  results.some(hasStatus("xpass")) &&
  !results.some(hasStatus("fail")) &&
  paragraph("lead", "There is no new failure. ", element("code", {}, "--write-baseline"), " removes the entries of those that now pass.");

function allowedInconclusive(run) {
  const count = run.results.filter((result) => result.status === "inconclusive" && needsAttention(result)).length;
  const words = ` let through ${counted(count, "case")} that checked nothing.`;
  return run.allow_inconclusive && count > 0 && paragraph("lead", element("code", {}, "--allow-inconclusive"), words);
}

function statusCount(results, status) {
  const members = results.filter(hasStatus(status));
  const outcomes = Object.entries(OUTCOME_WORDS).map(([outcome, words]) => {
    const count = members.filter(hasOutcome(outcome)).length;
    return count && link({ search: `is:${outcome}` }, { class: "fail" }, `${withCommas(count)} ${words}`);
  });
  const amount = element("strong", {}, withCommas(members.length));
  return span(
    status,
    link({ status }, { class: status }, MARKS[status], " ", amount, " ", labelOf("status", status)),
    outcomes.some(Boolean) && [" (", separated(outcomes, ", "), ")"],
  );
}

function idlePasses({ refusals, empty }) {
  const part = (count, search, words) => count && link({ search }, {}, `${withCommas(count)} ${words}`);
  const parts = [
    part(refusals, "is:refusal", "only rejected an invalid call"),
    part(empty, "is:empty", "had only empty outputs"),
  ];
  return refusals + empty > 0 && paragraph("idle", "Of the passes, ", separated(parts, " and "), ".");
}

function notChecked(run, { untested, excluded, variedCalls, operators }) {
  const names = operators.filter((operator) => operator.untestedOn.length > 0).map(({ op }) => op);
  const parts = [
    untested && [
      untested > 3 ? counted(untested, "operator") : names.join(", "),
      run.backends.length > 1 && " on one backend or more",
    ],
    excluded + variedCalls > 0 && [
      excludedText(excluded, variedCalls),
      ` that ${run.exclusions ? excludingOptions(run, run.exclusions) : "--tier, filters or tags"} excluded`,
    ],
  ];
  const label = link({ tab: "unchecked" }, {}, "Not checked");
  return parts.some(Boolean) && paragraph("gaps", label, ": ", separated(parts, "; "), ".");
}

function renderTally(run) {
  const counts = statusCounts(run.results);
  const gaps = gapsOf(run);
  const absent = (count, words) =>
    count > 0 && link({ tab: "unchecked" }, { class: "faint" }, element("strong", {}, withCommas(count)), words);
  return [
    worstOperators(run),
    onlyUnexpectedPasses(run),
    allowedInconclusive(run),
    shareBar([...counts, ["missing", gaps.notRun + gaps.inOtherShards * run.backends.length]]),
    paragraph(
      "counts",
      counts.map(([status]) => statusCount(run.results, status)),
      absent(gaps.notRun, " not run"),
      absent(gaps.inOtherShards * run.backends.length, " in other shards"),
    ),
    idlePasses(gaps),
    notChecked(run, gaps),
  ];
}
