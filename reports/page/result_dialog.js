// The panel that shows one result, and steps through the others of its list.

class ResultDialog {
  result; // The last that was shown. Undefined if the run has none by the name asked for.
  #dialog = byId("result");
  #byCase;
  #listed = [];

  constructor(run, { step, close }) {
    this.#byCase = groupBy(run.results, (result) => result.case);
    const stepBy = (by) => {
      const position = this.#listed.indexOf(this.result);
      if (position >= 0 && this.#listed[position + by]) step(this.#listed[position + by]);
    };
    byId("previous").addEventListener("click", () => stepBy(-1));
    byId("next").addEventListener("click", () => stepBy(1));
    byId("close").addEventListener("click", close);
    this.#dialog.addEventListener("cancel", close);
    // Only the backdrop belongs to the dialog itself.
    this.#dialog.addEventListener("pointerdown", (event) => event.target === this.#dialog && close());
    this.#dialog.addEventListener("keydown", (event) => {
      if (isShortcut(event, "j")) stepBy(1);
      if (isShortcut(event, "k")) stepBy(-1);
    });
  }

  show(state, listed) {
    const { case: id, on } = state;
    const peers = this.#byCase.get(id) ?? [];
    this.result = on
      ? peers.find((peer) => peer.backend === on)
      : (peers.find(isUnexpected) ?? peers.find(needsAttention) ?? peers[0]);
    this.#listed = listed;
    fill(
      byId("details"),
      this.result
        ? renderDetails(this.result, peers, state)
        : element("h2", { id: "result-title" }, `This run has no result for ${id}${on ? ` on ${on}` : ""}.`),
    );
    const position = listed.indexOf(this.result);
    fill(byId("position"), position >= 0 && `${withCommas(position + 1)} of ${withCommas(listed.length)}`);
    byId("previous").disabled = position <= 0;
    byId("next").disabled = position < 0 || position + 1 === listed.length;
    if (!this.#dialog.open) this.#dialog.showModal();
    byId("details").scrollTop = 0;
    byId("details").focus();
  }

  hide() {
    this.#dialog.close();
  }
}
