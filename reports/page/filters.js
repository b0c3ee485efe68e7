// The search box and the menus beside it.

const filterControls = () => byId("filters").querySelectorAll("[name]");

// A link from another run's page may ask for a value that this run lacks, and the filter must still show.
function showFilters(state) {
  for (const control of filterControls()) {
    const value = state[control.name] ?? "";
    control.value = value;
    if (control.value !== value && control.options) control.add(new Option(visible(value), value, false, true));
  }
}

// `onEdit` gets the filters, and whether the change was typed.
function setUpFilters(run, onEdit) {
  const form = byId("filters");
  for (const [name, { any, valuesOf }] of FILTERS) {
    const values = [...new Set(run.results.flatMap(valuesOf))].filter(Boolean).sort();
    fill(
      form.elements[name],
      element("option", { value: "" }, any),
      values.map((value) => element("option", { value }, labelOf(name, value))),
    );
  }
  const apply = ({ target }) => onEdit(Object.fromEntries(new FormData(form)), target === form.elements.search);
  form.addEventListener("input", apply);
  form.addEventListener("change", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("clear").addEventListener("click", (event) => {
    form.reset();
    apply(event);
  });
  document.addEventListener("keydown", (event) => {
    if (!isShortcut(event, "/") || byId("result").open || event.target === form.elements.search) return;
    event.preventDefault();
    form.elements.search.focus();
  });
}
