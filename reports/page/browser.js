// Keeps the filters, the tabs and the open result in step with the address.

class ResultBrowser {
  #run;
  #byCase;
  #form = byId("filters");
  #dialog = byId("result");
  #state = {};
  #listedAddress;
  #listed = [];

  constructor(run) {
    this.#run = run;
    this.#byCase = groupBy(run.results, (result) => result.case);
    this.#setUpFilters();
    this.#setUpDialog();
    addEventListener("hashchange", () => this.#follow());
    this.#follow();
    // A notebook shows one failure in a frame, which has no address to name it by.
    if (window.name === "conform-result") this.#show(placeOf(run.results[0]));
  }

  #follow() {
    const state = stateOfAddress();
    const listed = this.#listedAddress;
    const cameFromTabs = byId("tabs").contains(document.activeElement);
    for (const control of this.#form.querySelectorAll("[name]"))
      this.#setControl(control, state[control.name] ?? "");
    this.#show(state);
    if (this.#dialog.open || this.#listedAddress === listed || this.#listedAddress === addressOf({})) return;
    if (!cameFromTabs) byId("browser").scrollIntoView();
    byId("tabs").querySelector("[aria-current]").focus({ preventScroll: true });
  }

  // A link from another run's page may ask for a value that this run lacks, and the filter must still show.
  #setControl(control, value) {
    control.value = value;
    if (control.value !== value && control.options)
      control.add(new Option(visible(value), value, false, true));
  }

  #show(state) {
    this.#state = state;
    const filters = withoutPlace(state);
    if (addressOf(filters) !== this.#listedAddress) this.#showTabs(filters);
    this.#listedAddress = addressOf(filters);
    if (state.case) this.#showResult();
    else this.#dialog.close();
  }

  #go(state) {
    rewriteAddress(state);
    this.#show(state);
  }

  #showTabs(filters) {
    const run = this.#run;
    const shown = matching(run.results, filters);
    const tabs = TABS.filter((tab) => tab.name === "results" || run.results.some(tab.takes)).map((tab) => ({
      ...tab,
      shown: shown.filter(tab.takes),
    }));
    if (run.baselines?.length) tabs.push({ name: "baseline", title: "Baseline" });
    const current = tabs.find((tab) => tab.name === filters.tab) ?? defaultTab(tabs, filters);
    fill(
      byId("tabs"),
      tabs.map((tab) =>
        link(
          { ...filters, tab: tab.name },
          { "aria-current": tab === current ? "page" : undefined },
          tab.title,
          tab.shown && [" ", span("count", withCommas(tab.shown.length))],
        ),
      ),
    );
    fill(
      byId("shown"),
      shown.length < run.results.length &&
        `${withCommas(shown.length)} of ${counted(run.results.length, "result")} match`,
    );

    const view = current.view?.(run, current.shown, filters);
    this.#listed = view?.results ?? [];
    fill(
      byId("listing"),
      !view
        ? run.baselines.map((baseline) => renderBaseline(baseline, run.results))
        : this.#listed.length
          ? view.render()
          : paragraph("panel faint", "Nothing matches."),
    );
  }

  #openResult() {
    const peers = this.#byCase.get(this.#state.case) ?? [];
    return this.#state.on
      ? peers.find((peer) => peer.backend === this.#state.on)
      : (peers.find(isUnexpected) ?? peers.find(needsAttention) ?? peers[0]);
  }

  #showResult() {
    const result = this.#openResult();
    const position = this.#listed.indexOf(result);
    const { case: id, on } = this.#state;
    fill(
      byId("details"),
      result
        ? renderDetails(result, this.#byCase.get(id), this.#state)
        : element("h2", { id: "result-title" }, `This run has no result for ${id}${on ? ` on ${on}` : ""}.`),
    );
    fill(
      byId("position"),
      position >= 0 && `${withCommas(position + 1)} of ${withCommas(this.#listed.length)}`,
    );
    byId("previous").disabled = position <= 0;
    byId("next").disabled = position < 0 || position + 1 === this.#listed.length;
    if (!this.#dialog.open) this.#dialog.showModal();
    byId("details").scrollTop = 0;
    byId("details").focus();
  }

  #step(by) {
    const position = this.#listed.indexOf(this.#openResult());
    const next = position >= 0 && this.#listed[position + by];
    if (next) this.#go({ ...this.#state, ...placeOf(next) });
  }

  #setUpFilters() {
    const form = this.#form;
    for (const [field, anyValue] of SELECT_FIELDS) {
      const values = [...new Set(this.#run.results.map((result) => result[field]))].filter(Boolean).sort();
      fill(
        form.elements[field],
        element("option", { value: "" }, anyValue),
        values.map((value) => element("option", { value }, labelOf(field, value))),
      );
    }
    const apply = () => {
      const tab = this.#state.tab === "baseline" ? "" : this.#state.tab;
      this.#go({ ...Object.fromEntries(new FormData(form)), tab });
    };
    form.addEventListener("input", apply);
    form.addEventListener("change", apply);
    form.addEventListener("submit", (event) => event.preventDefault());
    byId("clear").addEventListener("click", () => {
      form.reset();
      apply();
    });
    document.addEventListener("keydown", (event) => {
      if (!isShortcut(event, "/") || this.#dialog.open || event.target === form.elements.search) return;
      event.preventDefault();
      form.elements.search.focus();
    });
  }

  #setUpDialog() {
    const dialog = this.#dialog;
    const close = () => this.#go(withoutPlace(this.#state));
    byId("previous").addEventListener("click", () => this.#step(-1));
    byId("next").addEventListener("click", () => this.#step(1));
    byId("close").addEventListener("click", close);
    dialog.addEventListener("cancel", close);
    // Only the backdrop belongs to the dialog itself.
    dialog.addEventListener("pointerdown", (event) => event.target === dialog && close());
    dialog.addEventListener("keydown", (event) => {
      if (isShortcut(event, "j")) this.#step(1);
      if (isShortcut(event, "k")) this.#step(-1);
    });
  }
}

const isShortcut = (event, key) => event.key === key && !event.ctrlKey && !event.metaKey && !event.altKey;

// The tab made for the chosen status, else the first with something in it.
function defaultTab(tabs, { status }) {
  const name = { xfail: "known", inconclusive: "inconclusive", unsupported: "unsupported" }[status];
  return tabs.find((tab) => tab.name === name) ?? tabs.find((tab) => tab.shown?.length) ?? tabs[0];
}
