// What a run left unchecked, in all and by operator.

const hasPassed = (result) => result.status === "pass" || result.status === "xpass";

// As reports/tally.cc counts them. A backend that computes nothing would pass these too.
const comparedNothing = (result) => hasPassed(result) && !result.elements_compared && !result.elements_unjudged;
const isRefusalPass = (result) => comparedNothing(result) && !result.outputs_compared;
const isEmptyPass = (result) => comparedNothing(result) && result.outputs_compared > 0;
const isCheckedPass = (result) => hasPassed(result) && result.elements_compared > 0;
const testsOperator = (result) => isCheckedPass(result) || result.status === "fail" || result.status === "xfail";

const casesIn = (exclusions) => sum(exclusions.map((exclusion) => exclusion.cases));
const variedCallsIn = (exclusions) => sum(exclusions.map((exclusion) => exclusion.varied_calls ?? 0));

// Each has its `results`, its `exclusions`, and the backends that it is `untestedOn`.
function operatorsOf({ results, exclusions = [], backends }) {
  const [ran, excluded] = [results, exclusions].map((items) => groupBy(items, (item) => item.op));
  return [...new Set([...ran.keys(), ...excluded.keys()])].sort().map((op) => {
    const own = ran.get(op) ?? [];
    const tested = new Set(own.filter(testsOperator).map((result) => result.backend));
    const untestedOn = backends.map((backend) => backend.label).filter((label) => !tested.has(label));
    return { op, results: own, exclusions: excluded.get(op) ?? [], untestedOn };
  });
}

function findGaps(run) {
  const { results, shard } = run;
  const operators = operatorsOf(run);
  const gaps = {
    notRun: Math.max(sum(run.backends.map((backend) => backend.cases_selected ?? run.cases_selected)) - results.length, 0),
    inOtherShards: shard ? Math.max(shard.cases_in_all - run.cases_selected, 0) : 0,
    excluded: run.cases_excluded,
    variedCalls: variedCallsIn(run.exclusions ?? []),
    unsupported: results.filter(hasStatus("unsupported")).length,
    refusals: results.filter(isRefusalPass).length,
    empty: results.filter(isEmptyPass).length,
    untested: operators.filter((operator) => operator.untestedOn.length > 0).length,
    mixesSelections: run.suite_hash?.includes("+"),
  };
  return { ...gaps, any: Object.values(gaps).some(Boolean), operators };
}

const gapsOf = (run) => (run.gaps ??= findGaps(run));

// "--tier smoke and --op"
function excludingOptions(run, exclusions) {
  const option = (reason) => (reason === "tier" && run.tier ? `--tier ${run.tier}` : `--${reason}`);
  return [...new Set(exclusions.map((exclusion) => exclusion.reason))].map(option).join(" and ");
}

// "12 cases and the variations of 1 typical call"
const excludedText = (cases, variedCalls) =>
  [cases && counted(cases, "case"), variedCalls && `the variations of ${counted(variedCalls, "typical call")}`]
    .filter(Boolean)
    .join(" and ");
const exclusionsText = (exclusions) => excludedText(casesIn(exclusions), variedCallsIn(exclusions));
