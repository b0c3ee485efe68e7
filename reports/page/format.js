// Numbers and statuses as text.

// The labels and sentences that all reports share. reports/html.cc writes them.
const WORDS = JSON.parse(byId("words").textContent);
const labelOf = (field, name) => WORDS[field]?.find(([known]) => known === name)?.[1] ?? name;

// In the order of their importance. Each status has a mark, so that colour never speaks alone. None may read as
// part of the count that follows it.
const MARKS = { fail: "✕", xpass: "!", inconclusive: "?", xfail: "⚑", unsupported: "○", pass: "✓" };

const withCommas = (count) => count.toLocaleString("en-US");
const counted = (count, noun) => `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
const listText = (numbers) => `[${numbers.join(", ")}]`;
const namesText = (names) =>
  names.length > 3 ? `${names[0]} and ${names.length - 1} more` : names.join(", ");
const firstLine = (text) => text?.split("\n", 1)[0];
const range = (count) => Array.from({ length: count }, (_, i) => i);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);

// The results spell the numbers that JSON lacks as "nan", "inf" and "-inf".
const toNumber = (value) => (typeof value === "string" ? Number(value.replace("inf", "Infinity")) : value);

function valueText(value, digits = 9) {
  if (typeof value === "string") return value;
  if (Object.is(value, -0)) return "-0";
  const whole = Number.isInteger(value) && Math.abs(value) < 1e10;
  const rounded = whole ? value : Number(value.toPrecision(digits));
  return !whole && rounded !== 0 && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e10)
    ? rounded.toExponential()
    : String(rounded);
}

// Rounds up, so nothing above the bound reads as 1.00.
function ratioText(ratio) {
  if (!Number.isFinite(ratio)) return "∞";
  if (ratio >= 10) return ratio < 1e6 ? withCommas(Math.round(ratio)) : ratio.toExponential(1);
  if (ratio > 0 && ratio < 0.01) return "<0.01";
  const rounded = Math.round(ratio * 100) / 100;
  return (rounded < ratio ? rounded + 0.01 : rounded).toFixed(2);
}

function durationText(seconds) {
  if (seconds < 1) return `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

const hasStatus = (status) => (result) => result.status === status;
const hasOutcome = (outcome) => (result) => result.baseline?.outcome === outcome;
const totalSeconds = (result) => sum(Object.values(result.seconds));

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// [status, count] for each status that occurs, the most important first.
function statusCounts(results) {
  const byStatus = groupBy(results, (result) => result.status);
  return Object.keys(MARKS)
    .filter((status) => byStatus.has(status))
    .map((status) => [status, byStatus.get(status).length]);
}

const ratiosOfPasses = (results) =>
  results
    .filter((result) => result.status === "pass" && "budget_used" in result && !isEmptyPass(result))
    .map((result) => toNumber(result.budget_used));

const resultBadge = ({ status, kind }) =>
  span(
    `badge ${status}`,
    `${MARKS[status]} ${status === "fail" ? labelOf("kind", kind) : labelOf("status", status)}`,
  );

function caseName(id) {
  const at = id.indexOf("@");
  return at < 0 ? span("id", id) : span("id", id.slice(0, at), span("faint", id.slice(at)));
}

function ratioMeter(result) {
  if (isEmptyPass(result)) return span("ratio", span("amount", "empty"));
  if (!("budget_used" in result)) {
    const instead = result.checks.includes("exact")
      ? "exact"
      : result.checks.includes("refusal") && "rightly rejected";
    return span("ratio", span("amount", result.status === "pass" && instead));
  }
  const ratio = toNumber(result.budget_used);
  const bar = element("span", { style: `width: ${ratio <= 1 ? ratio * 100 : 100}%` });
  const attributes = { class: ratio <= 1 ? "ratio" : "ratio over", title: WORDS.ratio };
  return element("span", attributes, span("meter", bar), span("amount", ratioText(ratio)));
}
