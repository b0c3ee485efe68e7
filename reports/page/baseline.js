// What a baseline made of the results, and the state of its entries.

const ENTRIES_PER_PAGE = 100;

const isUnexpected = (result) =>
  result.status === "fail" || result.status === "xpass" || result.baseline?.outcome === "lost_support";
const needsAttention = (result) =>
  isUnexpected(result) ||
  (result.status === "inconclusive" && result.baseline?.outcome !== "known_inconclusive");
const outcomeText = (result) =>
  result.baseline ? labelOf("outcome", result.baseline.outcome) : labelOf("status", result.status);

// What the entry says, as far as it says anything.
const entryParts = ({ reason, link: address, expires }) => [
  reason,
  address && webLink(address),
  expires && `expires ${expires}`,
];

function baselineNotice(result) {
  if (!result.baseline) return null;
  const { message, source } = result.baseline;
  const entry = separated([...entryParts(result.baseline), source && span("id", source)], " · ");
  return div(
    "notice",
    element("strong", {}, outcomeText(result)),
    message && paragraph("", message),
    entry.length > 0 && paragraph("", entry),
  );
}

// Why failures fail the run in spite of the baseline.
function baselineFlags(results) {
  const barred = results.filter((result) => result.status === "fail" && result.baseline);
  return [...groupBy(barred, outcomeText)].map(([text, members]) =>
    span("flag", results.length > 1 ? `${text} (${withCommas(members.length)})` : text),
  );
}

// The first of the different reasons that a baseline gives for these results.
function baselineReasons(results) {
  const given = results.map((result) => result.baseline).filter((match) => match?.reason || match?.link);
  const reasons = [...groupBy(given, (match) => JSON.stringify([match.reason, match.link])).values()];
  const others = reasons.length > 1 && `and ${counted(reasons.length - 1, "other reason")}`;
  return reasons.length > 0 && span("common", separated([...entryParts(reasons[0][0]), others], " · "));
}

function entryList(title, explanation, entries = []) {
  const row = (entry) =>
    element(
      "li",
      {},
      span("id", entry.text),
      " ",
      span("faint", entry.source),
      paragraph("", separated(entryParts(entry), " · ")),
    );
  return (
    entries.length > 0 &&
    block(
      [title, " ", span("faint", withCommas(entries.length))],
      paragraph("faint", explanation),
      paged(element("ul", { class: "entries" }), entries, row, ENTRIES_PER_PAGE).nodes,
    )
  );
}

// Those that the suite has lost are listed apart.
function merelyUnmatched({ unmatched = [], lost = [] }) {
  const texts = new Set(lost.map((entry) => entry.text));
  return unmatched.filter((entry) => !texts.has(entry.text));
}

function renderBaseline(baseline, results) {
  const judged = results.filter((result) => result.baseline && baseline.backends.includes(result.backend));
  const outcomes = [...groupBy(judged, (result) => result.baseline.outcome)].map(([outcome, members]) => [
    outcomeText(members[0]),
    link({ search: `is:${outcome}`, tab: "results" }, {}, counted(members.length, "result")),
  ]);
  return div(
    "panel whole-run baseline",
    block(
      span("id", baseline.path),
      facts([
        ["Backends", baseline.backends.join(", ")],
        ...outcomes,
        [
          "Ran, but not yet listed as supported",
          baseline.newly_supported && counted(baseline.newly_supported, "case"),
        ],
        ["Backends with no list of supported cases", baseline.unrecorded_backends?.join(", ")],
        ["Hash", baseline.hash],
      ]),
    ),
    entryList("Expired entries", "Each fails the run.", baseline.expired),
    entryList("No longer in the suite", "The baseline lists these, but the suite has no such cases, selected or not.", baseline.lost),
    entryList(
      "Entries that match no case",
      "They are out of date, or name cases that were not selected.",
      merelyUnmatched(baseline),
    ),
  );
}

const baselinesView = (run) => ({ content: run.baselines.map((baseline) => renderBaseline(baseline, run.results)) });

function baselineSummary(baseline) {
  const { path, expired = [], lost = [] } = baseline;
  const unmatched = merelyUnmatched(baseline);
  return div(
    "",
    separated(
      [
        link({ tab: "baseline" }, {}, path),
        expired.length && span("fail", `${withCommas(expired.length)} expired`),
        lost.length && `${withCommas(lost.length)} no longer in the suite`,
        unmatched.length && `${withCommas(unmatched.length)} matched no case`,
      ],
      " · ",
    ),
  );
}
