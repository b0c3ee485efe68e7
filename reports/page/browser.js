// Keeps the filters, the tabs and the open result in step with the address.

class ResultBrowser {
  #run;
  #dialog;
  #state = {};
  #listedAddress;
  #view;
  #isTyping = false;

  constructor(run) {
    this.#run = run;
    this.#dialog = new ResultDialog(run, {
      step: (result) => this.#go({ ...this.#state, ...placeOf(result) }, { replaces: true }),
      close: () => this.#close(),
    });
    setUpFilters(run, (filters, isTyped) => this.#filter(filters, isTyped));
    onLink((state) => {
      // However many results are seen in the dialog, it is one entry of the history.
      recordAddress(state, { replaces: this.#state.case && state.case });
      this.#follow(state, { isAsked: true });
    });
    addEventListener("hashchange", () => this.#follow(stateOf(location.hash)));
    this.#follow(stateOf(location.hash));
    // A notebook shows one failure in a frame, which has no address to name it by.
    if (window.name === "conform-result") this.#show(placeOf(run.results[0]));
  }

  #follow(state, { isAsked } = {}) {
    const listed = this.#listedAddress;
    const cameFromTabs = byId("tabs").contains(document.activeElement);
    this.#isTyping = false;
    showFilters(state);
    this.#show(state);
    if (state.case) return;
    if (this.#listedAddress === listed && !isAsked) {
      // Going back also scrolls back, though j and k may have led far from there.
      if (byId("listing").contains(document.activeElement)) document.activeElement.scrollIntoView({ block: "nearest" });
    } else if (this.#listedAddress !== addressOf({})) {
      if (!cameFromTabs) byId("browser").scrollIntoView();
      currentTabLink().focus({ preventScroll: true });
    }
  }

  #show(state) {
    const wasOpen = this.#state.case;
    this.#state = state;
    const filters = withoutPlace(state);
    if (addressOf(filters) !== this.#listedAddress) this.#view = showTabs(this.#run, filters);
    this.#listedAddress = addressOf(filters);
    if (state.case) return this.#dialog.show(state, this.#view.results ?? []);
    if (!wasOpen) return;
    this.#dialog.hide();
    this.#view.linkTo?.(this.#dialog.result)?.focus();
    if (!document.activeElement.closest("main")) currentTabLink().focus();
  }

  #go(state, how) {
    recordAddress(state, how);
    this.#show(state);
  }

  // What is typed at one go is one entry of the history.
  #filter(filters, isTyped) {
    if (addressOf({ ...filters, tab: this.#state.tab }) === this.#listedAddress) return;
    const tab = listsResults(this.#state.tab) ? this.#state.tab : "";
    this.#go({ ...filters, tab }, { replaces: isTyped && this.#isTyping });
    this.#isTyping = isTyped;
  }

  // Takes back the entry that opening added.
  #close() {
    if (!this.#state.case) return;
    const list = withoutPlace(this.#state);
    if (isPreviousEntry(list)) history.back();
    else recordAddress(list, { replaces: true });
    this.#show(list);
  }
}
