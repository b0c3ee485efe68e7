// The tab that says what was not checked, and how to run it.

const OPERATORS_PER_PAGE = 100;
const WHAT_TESTED_MEANS = "An operator counts as tested only if a case failed, or passed with some values compared.";

const shellWord = (text) => (/^[\w./][\w./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

// The huge tier has a command of its own, since few machines have the memory for it.
function commandsToRun(run, exclusions, op) {
  const runnable = run.base_commands ? exclusions.filter((exclusion) => exclusion.reason !== "tolerance") : [];
  const byNeed = groupBy(runnable, (exclusion) => exclusion.tier === "huge");
  return [false, true]
    .filter((isHuge) => byNeed.has(isHuge))
    .map((isHuge) => {
      const options = (op ? ` --op ${shellWord(op)}` : "") + (isHuge ? " --tier huge" : "");
      return [
        paragraph("faint", `To include ${exclusionsText(byNeed.get(isHuge))}${isHuge ? " of the huge tier" : ""}:`),
        copyBox(run.base_commands.map((command) => command + options).join("\n"), "the command"),
      ];
    });
}

// "--tier smoke excluded 12 cases", for each reason.
const exclusionSentences = (run, exclusions) =>
  [...groupBy(exclusions, (exclusion) => exclusion.reason)].map(([reason, members]) =>
    reason === "tolerance"
      ? `this --tolerance makes ${exclusionsText(members)} inconclusive`
      : `${excludingOptions(run, members)} excluded ${exclusionsText(members)}`,
  );

// [text, filters] for each kind of result that checked no value.
function idleResults(results) {
  const kinds = [
    [hasStatus("unsupported"), "unsupported", { status: "unsupported" }],
    [hasStatus("inconclusive"), "inconclusive", { status: "inconclusive" }],
    [isRefusalPass, "only rejected an invalid call", { search: "is:refusal" }],
    [isEmptyPass, "had only empty outputs", { search: "is:empty" }],
  ];
  return kinds.flatMap(([applies, words, filters]) => {
    const count = results.filter(applies).length;
    return count ? [[`${withCommas(count)} ${words}`, filters]] : [];
  });
}

function operatorCard(run, { op, results, exclusions, untestedOn }) {
  const idle = idleResults(results);
  const tested = results.filter(testsOperator).length;
  const where = untestedOn.length < run.backends.length && ` on ${namesText(untestedOn)}`;
  const parts = [
    tested && `${withCommas(tested)} checked`,
    ...idle.map(([text]) => text),
    ...exclusionSentences(run, exclusions),
  ];
  const links = idle.map(([text, filters]) => link({ op, ...filters }, {}, text));
  return element(
    "details",
    { class: "group operator" },
    element(
      "summary",
      {},
      span(
        "title",
        span("headline", span("name", op), " ", untestedOn.length > 0 && span("flag", "not tested", where)),
        span("common", separated(parts, " · ")),
      ),
    ),
    div("block", links.length > 0 && paragraph("", separated(links, " · ")), commandsToRun(run, exclusions, op)),
  );
}

function unfinishedBlock(run, { notRun }) {
  // A merged run has several commands.
  const resumes = run.interrupted && run.command && !run.command.includes("; ");
  return (
    notRun > 0 &&
    block(
      `${counted(notRun, "selected case")} did not run`,
      run.stopped_early && paragraph("", `The run ended early: ${run.stopped_early}.`),
      resumes && [
        paragraph("faint", "To continue from its journal:"),
        copyBox(run.command + (/ --resume\b/.test(run.command) ? "" : " --resume"), "the command"),
      ],
    )
  );
}

const shardsBlock = ({ shard }, { inOtherShards }) =>
  inOtherShards > 0 &&
  block(
    `${counted(inOtherShards, "case")} in other shards`,
    paragraph(
      "",
      `This page has only shard ${shard.index} of ${shard.count}. `,
      element("code", {}, "conform report"),
      " merges the results files of them all, and gives the run's verdict.",
    ),
  );

function exclusionsBlock(run, { excluded, variedCalls, mixesSelections }) {
  if (mixesSelections) {
    const why = "The merged runs selected different cases. Each one's own report says what it excluded.";
    return block("Excluded cases", paragraph("", why));
  }
  return (
    excluded + variedCalls > 0 &&
    block(
      `Excluded: ${excludedText(excluded, variedCalls)}`,
      run.exclusions
        ? commandsToRun(run, run.exclusions)
        : paragraph("", "--tier, filters or tags left them out. This results file does not say which they are."),
    )
  );
}

// The operators that were not tested come first.
function uncheckedView(run, shown, filters) {
  const gaps = gapsOf(run);
  const hasGap = ({ results, exclusions, untestedOn }) =>
    untestedOn.length + exclusions.length + idleResults(results).length > 0;
  const operators = gaps.operators
    .filter((operator) => (filters.op ? operator.op === filters.op : hasGap(operator)))
    .sort((a, b) => b.untestedOn.length - a.untestedOn.length);
  const blocks = [unfinishedBlock, shardsBlock, exclusionsBlock].map((make) => make(run, gaps)).filter(Boolean);
  return {
    content: [
      blocks.length > 0 && div("panel whole-run", blocks),
      operators.length > 0 && [
        paragraph("explanation faint", WHAT_TESTED_MEANS),
        paged(div("panel groups"), operators, (operator) => operatorCard(run, operator), OPERATORS_PER_PAGE).nodes,
      ],
    ],
  };
}
