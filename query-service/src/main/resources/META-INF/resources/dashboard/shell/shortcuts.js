import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { renderFacts } from "../ui/widgets.js";
import { buildUrl } from "./url.js";
import { openTableFinder } from "./table-finder.js";
import { SECTIONS } from "./sections.js";

/** @type {Record<string, {does: string, act: () => void}>} */
const SHORTCUTS = {
  t: { does: "Find a table", act: openTableFinder },
  "/": { does: "Search this page", act: focusSearch },
  "?": { does: "Show these shortcuts", act: openShortcuts },
};

export function listenForShortcuts() {
  let previous = "";
  addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const section = previous === "g" && SECTIONS.find(({ key }) => key === event.key);
    previous = event.key;
    if (section) {
      location.hash = buildUrl([section.page]);
    } else if (event.key in SHORTCUTS) {
      event.preventDefault();
      SHORTCUTS[event.key].act();
    }
  });
}

export function openShortcuts() {
  const keys = [
    ...SECTIONS.map(({ title, key }) => [title, `g ${key}`]),
    ...Object.entries(SHORTCUTS).map(([key, { does }]) => [does, key]),
    ["Run the query", "Ctrl Enter"],
    ["Complete a name", "Ctrl Space"],
    ["Close", "Esc"],
  ];
  const renderKeys = (/** @type {string} */ pressed) => pressed.split(" ").map((key) => h("kbd", {}, key));
  openDialog("Shortcuts", renderFacts(keys.map(([does, pressed]) => [does, renderKeys(pressed)])));
}

function focusSearch() {
  const box = document.querySelector("main input.search");
  if (box instanceof HTMLElement) box.focus();
  else openTableFinder();
}
