// Light or dark. The system chooses until the reader does, whose choice the browser keeps where it may.

const THEME_KEY = "conform-theme";

function inStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // A sandboxed page has no storage.
  }
}

function switchTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (style.colorScheme || system) === "dark" ? "light" : "dark";
  style.colorScheme = chosen === system ? "" : chosen;
  inStorage((storage) => (chosen === system ? storage.removeItem(THEME_KEY) : storage.setItem(THEME_KEY, chosen)));
}

function setUpTheme() {
  document.documentElement.style.colorScheme = inStorage((storage) => storage.getItem(THEME_KEY)) ?? "";
  byId("theme").addEventListener("click", switchTheme);
}
