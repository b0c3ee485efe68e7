// Start-up. Until it has succeeded, the page holds the summary that was written into it.

// The text of the results file. reports/html.cc packs a large one.
async function resultsText() {
  const { type, textContent } = byId("results");
  if (type === "application/json") return textContent;
  const letters = atob(textContent);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = letters.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

async function saveResults() {
  const href = URL.createObjectURL(new Blob([await resultsText()], { type: "application/json" }));
  element("a", { href, download: "results.json" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function start() {
  setUpTheme();
  const run = JSON.parse(await resultsText());
  byId("reasons").append(...firstWrongLayers(run));
  fill(byId("tally"), renderTally(run));
  fill(byId("run"), renderRunFacts(run));
  fill(byId("matrix"), renderMatrix(run));
  byId("save").addEventListener("click", saveResults);
  document.documentElement.className = "ready";
  new ResultBrowser(run);
}

start().catch((error) => {
  document.documentElement.className = "";
  throw error;
});
