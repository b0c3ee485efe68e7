// Choosing and ordering results.

const SELECT_FIELDS = new Map([
  ["backend", "Any backend"],
  ["op", "Any operator"],
  ["dtype", "Any dtype"],
  ["status", "Any status"],
  ["kind", "Any failure"],
]);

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

function testOfWord(word) {
  const flag = FLAGS.find((candidate) => candidate.word === word);
  if (flag) return flag.applies;
  if (word.startsWith("is:"))
    return (result) => [result.status, result.baseline?.outcome].includes(word.slice("is:".length));
  if (word.startsWith("tag:"))
    return (result) => result.tags?.some((tag) => `tag:${tag.toLowerCase()}` === word);
  return (result) => (result.searchable ??= searchableText(result)).includes(word);
}

// Quotation marks keep words together.
const wordsOf = (search) =>
  [...search.toLowerCase().matchAll(/"([^"]+)"(?!\S)|\S+/g)].map(([word, quoted]) => quoted ?? word);

function matching(results, filters) {
  const tests = [
    ...[...SELECT_FIELDS.keys()]
      .filter((field) => filters[field])
      .map((field) => (result) => result[field] === filters[field]),
    ...wordsOf(filters.search ?? "").map(testOfWord),
  ];
  return results.filter((result) => tests.every((test) => test(result)));
}

function ordered(results, order) {
  const key = SORT_KEYS.get(order);
  return key ? results.toSorted((a, b) => key(b) - key(a)) : results;
}
