// Everything known about one result.

const STAGES = { generate: "making inputs", reference: "reference", backend: "backend", compare: "comparing" };

// `allowed` counts the final rounding and error/bound does not, so both together would give two sizes of error.
function sizeText({ allowed, budget_used: ratio }) {
  if (allowed === 0) return ratio === undefined ? "0 (exact)" : "must be exact";
  return ratio === undefined ? valueText(allowed, 3) : ratioText(toNumber(ratio));
}

function worstRow(wrong, dtype) {
  const { index, expected, actual, expected_bits, actual_bits, unwritten } = wrong;
  // A JSON number rounds an s64, and its bits do not.
  const inBits = dtype === "s64" && [expected_bits, actual_bits].every((bits) => /^0x[0-9a-f]{16}$/.test(bits));
  const whole = (bits) => BigInt.asIntN(64, BigInt(bits));
  const withBits = (value, bits) =>
    inBits ? String(whole(bits)) : [valueText(value, dtype === "f64" ? 17 : undefined), bits && span("faint", ` ${bits}`)];
  const error = Math.abs(inBits ? Number(whole(actual_bits) - whole(expected_bits)) : toNumber(actual) - toNumber(expected));
  return tableRow([
    listText(index),
    withBits(expected, expected_bits),
    span("fail", unwritten ? "not written" : withBits(actual, actual_bits)),
    !unwritten && Number.isFinite(error) && valueText(error, 3),
    sizeText(wrong),
  ]);
}

function discrepancyBlock(discrepancy) {
  const { output, dtype, shape, wrong, worst, map } = discrepancy;
  const elements = shape.reduce((product, size) => product * size, 1);
  return block(
    [
      span("id", `${output}: ${dtype}${listText(shape)}`),
      " · ",
      span("faint", `${withCommas(wrong)} of ${counted(elements, "element")} wrong`),
    ],
    map && elements > 1 && div("figures", heatMapWithChoice(discrepancy), errorHistogram(map)),
    worst.length > 0 &&
      table(
        "grid numbers",
        ["Worst elements", "Expected", "Actual", "Error", "budget_used" in worst[0] ? "Error/bound" : "Allowed error"],
        worst.map((element) => worstRow(element, dtype)),
      ),
  );
}

function resultFacts(result) {
  const times = Object.entries(STAGES).map(([key, stage]) => `${stage} ${durationText(result.seconds[key])}`);
  const compared = `${counted(result.elements_compared, "element")} in ${counted(result.outputs_compared, "output")}`;
  const tagLink = (tag) =>
    link({ search: /\s/.test(tag) ? `"tag:${tag}"` : `tag:${tag}`, tab: "results" }, {}, tag);
  return facts([
    ["Worst error/bound", "budget_used" in result && ratioMeter(result)],
    ["Sensitivity", result.sharpness_text && `This case ${result.sharpness_text}`],
    ["Compared", result.outputs_compared ? compared : "nothing was compared"],
    ["Tested whether", result.checks.map((check) => div("", labelOf("check", check)))],
    ["First wrong node", result.node],
    ["Kernel", result.note],
    ["Tags", separated((result.tags ?? []).map(tagLink), ", ")],
    ["Defined in", result.source],
    ["Time", times.join(" · ")],
    ["Link", link(placeOf(result), {}, "This result, without the filters")],
  ]);
}

const labelled = (className, label, ...text) => paragraph(className, element("strong", {}, label), " ", text);

// `peers` are the results of the same case on every backend.
function renderDetails(result, peers, state) {
  const peerLink = (peer) =>
    link(
      { ...state, ...placeOf(peer) },
      {
        class: `peer ${peer.status}`,
        "aria-current": peer === result ? "true" : undefined,
        title: labelOf("status", peer.status),
      },
      `${MARKS[peer.status]} ${peer.backend}`,
    );
  return [
    element(
      "header",
      {},
      element("h2", { id: "result-title" }, caseName(result.case)),
      result.about && paragraph("faint", result.about),
      paragraph("peers", resultBadge(result), "on", peers.map(peerLink)),
    ),
    result.status === "inconclusive" && paragraph("notice", WORDS.inconclusive),
    result.cause && labelled("cause", "Cause", result.cause),
    result.cause_line && block("Reference line", element("pre", {}, result.cause_line)),
    result.message && paragraph("message", result.message),
    baselineNotice(result),
    result.tolerance_override && labelled("notice", "Custom tolerance", result.tolerance_override),
    result.remarks?.map((remark) => labelled("notice", "Warning", remark)),
    result.discrepancies?.map(discrepancyBlock),
    result.plan && planBlock(result.plan, result.node),
    result.problem && block("Call", element("pre", {}, result.problem.join("\n"))),
    result.log && block("Backend log", element("pre", {}, result.log)),
    result.rerun && block("Rerun", copyBox(result.rerun, "the command")),
    result.yaml && block("As a case file", copyBox(result.yaml, "the case file")),
    block("Details", resultFacts(result)),
  ];
}
