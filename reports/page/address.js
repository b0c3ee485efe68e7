// The address's fragment holds the filters, the tab and the open result, so every view has a link. Each entry of the
// history is another view than the one before it, so Back always does something.

const ADDRESS_KEYS = "search backend op dtype tag status kind order tab case on".split(" ");

const stateOf = (fragment) => Object.fromEntries(new URLSearchParams(fragment.slice(1)));

function addressOf(state) {
  const query = String(new URLSearchParams(ADDRESS_KEYS.filter((key) => state[key]).map((key) => [key, state[key]])));
  // An id's own punctuation stays readable. A bare "#" would scroll to the top.
  return `#${query.replace(/%(2F|40|3D|2C|3A)/g, decodeURIComponent) || "all"}`;
}

const link = (state, attributes, ...children) =>
  element("a", { href: addressOf(state), ...attributes }, children);
const placeOf = (result) => ({ case: result.case, on: result.backend });
const withoutPlace = (state) => ({ ...state, case: "", on: "" });

const isPreviousEntry = (state) => history.state?.previous === addressOf(state);

// Adds an entry to the history, unless the state `replaces` the current one.
function recordAddress(state, { replaces }) {
  const [address, current] = [addressOf(state), addressOf(stateOf(location.hash))];
  if (address === current) return;
  try {
    if (replaces && !isPreviousEntry(state)) history.replaceState(history.state, "", address);
    else history.pushState({ previous: current }, "", address);
  } catch {
    // A sandboxed frame may not change its address; the page works without it.
  }
}

// Gives the state of each link to this page that is followed in this tab.
function onLink(follow) {
  document.addEventListener("click", (event) => {
    const address = event.target.closest("a[href^='#']")?.getAttribute("href");
    if (!address || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    follow(stateOf(address));
  });
}
