// Beside the verdict: what ran on what.

const TOLERANCE_KEYS =
  "The error bounds as a file for --tolerance. For each dtype, `accumulator` and `intermediate` are the lowest " +
  "precisions in which a kernel may keep sums and other partial results. `ulps` is any extra error allowed on " +
  "top of the bound, in units in the last place.";
const MOST_BACKENDS_UNFOLDED = 3;

function backendSummary(backend) {
  const options = Object.entries(backend.options ?? {}).map(([name, value]) => `${name}=${value}`);
  const name =
    `${backend.name === backend.label ? "" : (backend.name ?? "")} ${backend.version ?? ""}`.trim();
  const parts = [
    name,
    backend.device,
    backend.driver?.replace(/^\d/, "driver $&"),
    ...options,
    "cases_selected" in backend && `given ${withCommas(backend.cases_selected)} of the cases`,
    backend.unavailable && span("fail", `unavailable: ${backend.unavailable}`),
  ];
  return div("", element("strong", {}, backend.label), " ", separated(parts, " · "));
}

// A long list would push the matrix off the screen.
function backendsSummary(backends) {
  const lines = backends.map(backendSummary);
  if (lines.length <= MOST_BACKENDS_UNFOLDED) return lines;
  return element("details", { class: "repeat" }, element("summary", {}, counted(lines.length, "backend")), lines);
}

function casesSummary({ shard, cases_selected: selected, cases_excluded: excluded, tier }) {
  return separated(
    [
      `${withCommas(selected)} selected`,
      shard && `shard ${shard.index} of ${shard.count}, of ${withCommas(shard.cases_in_all)} in all`,
      excluded && link({ tab: "unchecked" }, {}, `${withCommas(excluded)} excluded`),
      tier && `--tier ${tier}`,
    ],
    " · ",
  );
}

function settingsSummary(run) {
  return separated(
    [
      run.tolerance === "budget" ? "default error bounds" : run.tolerance && `--tolerance ${run.tolerance}`,
      // JavaScript would round a 64-bit seed that it read from the JSON.
      `seed ${document.body.dataset.seed}`,
      run.single_call && "one call for each case",
      run.deterministic && "repeated calls must give the same bits",
      run.allow_inconclusive && "inconclusive results allowed",
    ],
    " · ",
  );
}

function flagLinks(results) {
  return separated(
    FLAGS.map(({ word, label, applies }) => {
      const count = results.filter(applies).length;
      return count && link({ search: word, tab: "results" }, {}, `${label} (${withCommas(count)})`);
    }),
    " · ",
  );
}

function renderRunFacts(run) {
  const passes = run.results.filter(hasStatus("pass"));
  const [[closest], [loosest]] = [ordered(passes, "budget"), ordered(passes, "loosest")];
  const started = run.started?.replace("T", " ").replace("Z", " UTC");
  return [
    facts([
      ["Backends", backendsSummary(run.backends)],
      ["Cases", casesSummary(run)],
      ["Settings", settingsSummary(run)],
      ["Baseline", run.baselines?.map(baselineSummary)],
      ["Run", separated([started, durationText(run.seconds)], " · ")],
      [
        "Worst passing error/bound",
        closest?.budget_used !== undefined && [
          link({ status: "pass", order: "budget" }, {}, `${ratioText(toNumber(closest.budget_used))}, in ${closest.op}`),
          div("faint", WORDS.ratio),
        ],
      ],
      [
        "Least sensitive passing case",
        loosest?.sharpness_text && link({ status: "pass", order: "loosest" }, {}, loosest.sharpness_text),
      ],
      ["Caveats", flagLinks(run.results)],
    ]),
    element(
      "details",
      { class: "repeat" },
      element("summary", {}, "Repeat this run"),
      run.command && copyBox(run.command, "the run's command"),
      facts([
        ["Version", run.conform_version],
        ["Hash of the cases", run.suite_hash && span("id", run.suite_hash)],
        ["Timeout", run.timeout && `${valueText(run.timeout)} s`],
        ["Watched for out-of-bounds writes", run.guard_bytes && `${counted(run.guard_bytes, "byte")} each side`],
      ]),
      run.tolerances && run.tolerance !== "budget" && [paragraph("faint", TOLERANCE_KEYS), copyBox(run.tolerances, "the tolerances")],
    ),
  ];
}
