import { clearToken, hasToken } from "../api/http.js";
import { h } from "../ui/dom.js";
import { buildUrl } from "./url.js";
import { openTableFinder } from "./table-finder.js";
import { SECTIONS } from "./sections.js";
import { openShortcuts } from "./shortcuts.js";
import { switchTheme } from "./theme.js";

/** @param {string} current the page that is showing */
export function renderSidebar(current) {
  const pages = SECTIONS.map(({ page, title, icon: path }) =>
    h("a", { href: buildUrl([page]), "aria-current": page === current && "page" }, renderIcon(path), title),
  );
  return [
    h("a.brand", { href: buildUrl([]) }, h("img", { src: "dashboard/logo.svg", alt: "" }), "Freshet"),
    h("button.jump", { onclick: openTableFinder }, "Find a table", h("kbd", {}, "t")),
    h("nav", { "aria-label": "Pages" }, pages),
    h(
      "footer",
      {},
      h("button", { onclick: switchTheme }, renderIcon("M20 14A8 8 0 1 1 10 4a7 7 0 0 0 10 10z"), "Switch theme"),
      h(
        "button",
        { onclick: openShortcuts },
        renderIcon("M3 6h18v12H3zM7 10h.1M12 10h.1M17 10h.1M8 14h8"),
        "Shortcuts",
      ),
      hasToken() && h("button", { onclick: signOut }, renderIcon("M10 4H4v16h6M9 12h12M17 8l4 4-4 4"), "Sign out"),
    ),
  ];
}

/** @param {string} d */
const renderIcon = (d) => h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d }));

function signOut() {
  clearToken();
  location.reload();
}
