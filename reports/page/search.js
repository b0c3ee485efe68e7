// Choosing and ordering results.

// Each is a menu, a key of the address, and a prefix in the search.
const FILTERS = new Map([
  ["backend", { any: "Any backend", valuesOf: (result) => [result.backend] }],
  ["op", { any: "Any operator", valuesOf: (result) => [result.op] }],
  ["dtype", { any: "Any dtype", valuesOf: (result) => [result.dtype] }],
  ["tag", { any: "Any tag", valuesOf: (result) => result.tags ?? [] }],
  ["status", { any: "Any status", valuesOf: (result) => [result.status] }],
  ["kind", { any: "Any failure", valuesOf: (result) => [result.kind] }],
]);

const SEARCH_HELP =
  'Each word must start a word of the result, and "quotation marks" keep words together. After op:, dtype:, tag:, ' +
  "backend:, status: or kind:, give a whole name. The menus have those of this run.";

// Results that deserve a second look, though they may pass. A search for the word finds them.
const FLAGS = [
  { word: "is:own-tolerance", label: "custom tolerance", applies: (result) => result.tolerance_override },
  { word: "is:plan-unchecked", label: "values checked, but not which kernels were fused", applies: ({ plan }) => plan?.not_checked },
  { word: "is:remarked", label: "has a warning", applies: (result) => result.remarks?.length },
];

const flagsOf = (result) => FLAGS.filter((flag) => flag.applies(result));

const sortKey = (field) => (result) =>
  field in result ? Math.min(toNumber(result[field]), Number.MAX_VALUE) : -1;
const SORT_KEYS = new Map([
  ["budget", sortKey("budget_used")],
  ["loosest", sortKey("sharpness")],
  ["time", totalSeconds],
]);

const SEARCHED_FIELDS = "case op dtype backend kind message cause about note source remarks tags".split(" ");

function searchableText(result) {
  const { reason, link: address } = result.baseline ?? {};
  const kind = labelOf("kind", result.kind);
  const texts = [...SEARCHED_FIELDS.flatMap((field) => result[field]), kind, reason, address];
  return texts.filter(Boolean).join("\n").toLowerCase();
}

const IS_WORDS = new Map([
  ...FLAGS.map(({ word, applies }) => [word, applies]),
  ["is:refusal", isRefusalPass],
  ["is:empty", isEmptyPass],
]);

// f16 must not find bf16, nor k=1 find k=128.
function patternOfWord(word) {
  const [before, after] = [/^[a-z0-9]/.test(word) ? "(?<![a-z0-9])" : "", /\d$/.test(word) ? "(?!\\d)" : ""];
  return new RegExp(before + word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") + after);
}

function testOfWord(word) {
  if (IS_WORDS.has(word)) return IS_WORDS.get(word);
  const [, prefix, name] = word.match(/^(\w+):(.*)$/s) ?? [];
  const valuesOf = prefix === "is" ? (result) => [result.status, result.baseline?.outcome] : FILTERS.get(prefix)?.valuesOf;
  // Until the name is typed, nothing is ruled out.
  if (valuesOf) return (result) => !name || valuesOf(result).some((value) => value?.toLowerCase() === name);
  const pattern = patternOfWord(word);
  return (result) => pattern.test((result.searchable ??= searchableText(result)));
}

// Quotation marks keep words together.
const wordsOf = (search) =>
  [...search.toLowerCase().matchAll(/"([^"]+)"(?!\S)|\S+/g)].map(([word, quoted]) => quoted ?? word);

function matching(results, filters) {
  const tests = [
    ...[...FILTERS]
      .filter(([name]) => filters[name])
      .map(([name, { valuesOf }]) => (result) => valuesOf(result).includes(filters[name])),
    ...wordsOf(filters.search ?? "").map(testOfWord),
  ];
  return results.filter((result) => tests.every((test) => test(result)));
}

function ordered(results, order) {
  const key = SORT_KEYS.get(order);
  return key ? results.toSorted((a, b) => key(b) - key(a)) : results;
}
