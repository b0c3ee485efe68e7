// A model's tree of modules, with each one's share of its error bound.

const CALLS_PER_PAGE = 50;

// A node has the `results` in and under it, and its `children` and own calls as `parts`, in running order.
function layerTree(results) {
  const newNode = (name) => ({ name, results: [], parts: [], children: new Map() });
  const root = newNode("");
  for (const result of results) {
    let node = root;
    for (const name of [result.model, ...(result.layer?.split(".") ?? [])]) {
      if (!node.children.has(name)) {
        node.children.set(name, newNode(name));
        node.parts.push(node.children.get(name));
      }
      node = node.children.get(name);
      node.results.push(result);
    }
    node.parts.push(result);
  }
  return root;
}

// The way to the first result that needs attention starts open.
function layerCard(node, state, first, depth) {
  const counts = statusCounts(node.results);
  const [[status]] = counts;
  const ratios = node.results.filter((each) => "budget_used" in each).map((each) => toNumber(each.budget_used));
  const countText = ([name, count]) =>
    span(name, `${withCommas(count)} ${name === "unsupported" ? "not checked" : labelOf("status", name)}`);
  const summary = element(
    "summary",
    {},
    span(`mark ${status}`, MARKS[status]),
    span("title", span("id", node.name), " ", span("gist", separated(counts.map(countText), " · "))),
    ratioMeter(ratios.length ? { budget_used: largest(ratios) } : { checks: [] }),
  );
  const card = element("details", { class: "layer", ontoggle: addParts }, summary);
  function addParts() {
    if (card.children.length > 1) return;
    const render = (part) =>
      part.parts
        ? element("li", {}, layerCard(part, state, first, depth + 1))
        : resultRow(part, state, firstLine(part.cause ?? part.message ?? part.about));
    const shown = Math.max(CALLS_PER_PAGE, node.parts.findIndex((part) => part.results?.includes(first)) + 1);
    card.append(...paged(element("ul", { class: "rows" }), node.parts, render, shown).nodes);
  }
  card.open = first ? node.results.includes(first) : depth < 3 && node.children.size > 0;
  return card;
}

// For the verdict.
function firstWrongLayers(run) {
  const wrong = run.results.filter((result) => result.model && result.status === "fail");
  return [...groupBy(wrong, (result) => result.model).values()].map(([first]) =>
    element("li", {}, "The first wrong layer is ", link(placeOf(first), {}, first.layer || first.model), "."),
  );
}

function layersView(shown, state) {
  const first = Object.keys(MARKS)
    .filter((status) => status !== "pass")
    .map((status) => shown.find(hasStatus(status)))
    .find(Boolean);
  const content = [
    paragraph("explanation faint", "Each call is judged on the inputs that it got. ", WORDS.ratio),
    div(
      "panel layers",
      layerTree(shown).parts.map((model) => layerCard(model, state, first, 0)),
    ),
  ];
  const linkTo = (result) =>
    [...byId("listing").querySelectorAll(".row")].find(
      (row) => result && row.getAttribute("href") === addressOf({ ...state, ...placeOf(result) }),
    );
  return { content, results: shown, linkTo };
}
