// Building elements. Strings only ever become text nodes, so no result can inject markup.

// Each key's step in rows and columns.
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const isShortcut = (event, key) => event.key === key && !event.ctrlKey && !event.metaKey && !event.altKey;
const MOST_PAGES_AT_ONCE = 20;

function configured(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  fill(node, children);
  return node;
}

const element = (tag, attributes = {}, ...children) =>
  configured(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  configured(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Replaces a node's children. Lists are flattened, and absent children (false, null, 0, "") are skipped.
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity).filter(Boolean)) {
    node.append(child instanceof Node ? child : visible(String(child)));
  }
}

// Spells out the characters that are invisible or that reorder their neighbours.
function visible(text) {
  const hidden = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]/g;
  return text.replace(hidden, (letter) => "\\u" + letter.charCodeAt(0).toString(16).padStart(4, "0"));
}

const byId = (id) => document.getElementById(id);
const span = (className, ...children) => element("span", { class: className }, children);
const div = (className, ...children) => element("div", { class: className }, children);
const paragraph = (className, ...children) => element("p", { class: className }, children);
const button = (attributes, ...children) => element("button", { type: "button", ...attributes }, children);
const block = (title, ...children) =>
  element("section", { class: "block" }, element("h3", {}, title), children);
const separated = (items, separator) => items.filter(Boolean).map((item, i) => [i > 0 && separator, item]);

// An address from a user's file is a link only if it leads to the web.
function webLink(address) {
  if (!/^https?:\/\/\S+$/i.test(address)) return address;
  return element("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, address);
}

function table(className, headings, rows) {
  const head = element(
    "tr",
    {},
    headings.map((heading) => element("th", { scope: "col" }, heading)),
  );
  return div(
    "scrolls",
    element("table", { class: className }, element("thead", {}, head), element("tbody", {}, rows)),
  );
}

const tableRow = (cells, className) =>
  element(
    "tr",
    { class: className },
    cells.map((cell) => element("td", {}, cell)),
  );

// A definition list of [label, value] pairs, without those that have no value.
function facts(pairs) {
  const present = pairs.filter(([, value]) => value && value.length !== 0);
  return element(
    "dl",
    {},
    present.map(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]),
  );
}

function copyBox(text, what) {
  const code = element("pre", {}, text.trimEnd());
  const copier = button({ "aria-label": `Copy ${what}`, "aria-live": "polite", onclick: copy }, "Copy");
  async function copy() {
    let copied = true;
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // Plain HTTP and sandboxed frames have no clipboard API.
      getSelection().selectAllChildren(code);
      copied = document.execCommand("copy");
    }
    fill(copier, copied ? "Copied" : "Selected");
    setTimeout(() => fill(copier, "Copy"), 1500);
  }
  return div("copyable", code, copier);
}

// Fills `list` a page at a time, so that a run of any size stays quick. Returns the `nodes`, which are the list and
// its button for more, and `nodeOf`, which adds pages as far as an item unless that is very far.
function paged(list, items, render, pageSize) {
  let shown = 0;
  const more = button({ class: "more", onclick: () => addPage().querySelector("a, summary")?.focus() });
  function addPage() {
    const page = items.slice(shown, shown + pageSize).map(render);
    list.append(...page);
    shown += page.length;
    const left = items.length - shown;
    more.hidden = left === 0;
    fill(more, left > pageSize ? `Show ${pageSize} more of ${withCommas(left)}` : `Show the other ${left}`);
    return page[0];
  }
  function nodeOf(item) {
    const index = items.indexOf(item);
    while (shown <= index && index < shown + MOST_PAGES_AT_ONCE * pageSize) addPage();
    return list.children[index];
  }
  addPage();
  return { nodes: [list, more], nodeOf };
}
