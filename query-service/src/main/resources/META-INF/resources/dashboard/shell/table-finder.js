// A dialog that finds a table by a substring of its name.
import { getJson } from "../api/http.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { createLiveView } from "../ui/live.js";
import { renderMuted } from "../ui/widgets.js";
import { buildUrl } from "./url.js";

const MAX_ITEMS = 8;

export function openTableFinder() {
  const { signal } = new AbortController();
  const found = createLiveView(signal, () => getJson("tables", signal), render, Infinity);
  const input = /** @type {HTMLInputElement} */ (h("input", { "aria-label": "Table", oninput: () => found.redraw() }));
  const dialog = openDialog("Find a table", input, h("nav.found", {}, found.element));

  dialog.addEventListener("keydown", (event) => {
    const focusTargets = [input, ...dialog.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step)
      focusTargets.at((focusTargets.findIndex((stop) => stop === event.target) + step) % focusTargets.length)?.focus();
    else if (event.key === "Enter" && event.target === input) focusTargets[1]?.click();
    else return;
    event.preventDefault();
  });

  /** @param {TableListing} listing @returns {Child} */
  function render({ tables }) {
    const searchText = input.value.trim().toLowerCase();
    const links = tables
      .filter(({ name }) => name.includes(searchText))
      .sort((a, b) => a.name.indexOf(searchText) - b.name.indexOf(searchText) || a.name.length - b.name.length)
      .slice(0, MAX_ITEMS)
      .map(({ name, kind }) =>
        h("a", { href: buildUrl(["tables", name]), onclick: () => dialog.close() }, name, renderMuted(kind)),
      );
    return links.length ? links : renderMuted("No table has such a name.");
  }
}
