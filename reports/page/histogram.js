// Bar charts of counts. Heights are logarithmic, so a count of one shows beside a million.

// Each bin has a `count`, a `colour` and a `name`; optionally a `tick` at its left edge, or a `label` under it.
function histogram(bins, noun) {
  const tallest = Math.log1p(largest(bins.map((bin) => bin.count)));
  const describe = (bin) => `${bin.name}: ${counted(bin.count, noun)}`;
  const readout = paragraph("readout", "Heights are logarithmic.");
  const column = (bin) =>
    element(
      "div",
      {
        class: bin.label ? "bin apart" : "bin",
        style: `--colour: ${bin.colour}`,
        onpointerenter: () => fill(readout, describe(bin)),
      },
      div(
        "plot",
        bin.count &&
          element(
            "div",
            { class: "bar", style: `height: ${(100 * Math.log1p(bin.count)) / tallest}%` },
            (bin.label || bins.length <= 12) && span("count", shortCount(bin.count)),
          ),
      ),
      div("swatch"),
      span("tick", bin.label ?? bin.tick),
    );
  const label = bins
    .filter((bin) => bin.count)
    .map(describe)
    .join("; ");
  return [
    element("div", { class: "histogram", role: "img", "aria-label": label }, bins.map(column)),
    readout,
  ];
}

const shortCount = (count) => count.toLocaleString("en-US", { notation: "compact" });

function ratioHistogram(ratios) {
  const tenths = groupBy(ratios, (ratio) => Math.min(Math.floor(ratio * 10), 9));
  const binOf = (tenth) => ({
    count: tenths.get(tenth)?.length ?? 0,
    colour: "var(--pass-fill)",
    name: `error/bound ${tenth / 10}–${(tenth + 1) / 10}`,
    tick: String(tenth / 10),
  });
  return histogram(range(10).map(binOf), "result");
}
