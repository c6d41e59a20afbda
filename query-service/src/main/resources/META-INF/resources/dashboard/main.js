// Routes the URL to its page.
import { onUnauthenticated } from "./api/http.js";
import { renderConsolePage } from "./console/page.js";
import { renderFeedPage } from "./feeds/feed.js";
import { renderFeedsPage } from "./feeds/page.js";
import { renderLineagePage } from "./lineage/page.js";
import { renderOverviewPage } from "./overview/page.js";
import { renderCheckPage } from "./quality/check.js";
import { renderQualityPage } from "./quality/page.js";
import { renderResourcesPage } from "./resources/page.js";
import { buildUrl, parseCurrentUrl } from "./shell/url.js";
import { listenForShortcuts } from "./shell/shortcuts.js";
import { renderSidebar } from "./shell/sidebar.js";
import { renderSignInPage } from "./shell/sign-in.js";
import { applyTheme } from "./shell/theme.js";
import { renderTablePage } from "./table/page.js";
import { h, patchChildren } from "./ui/dom.js";
import { renderEmptyState, renderLink } from "./ui/widgets.js";

/** @type {Map<string, (context: PageContext) => Child>} */
const PAGES = new Map([
  ["", renderOverviewPage],
  ["lineage", renderLineagePage],
  ["tables", (context) => (context.path.length ? renderTablePage(context) : renderOverviewPage(context))],
  ["feeds", (context) => (context.path.length ? renderFeedPage(context) : renderFeedsPage(context))],
  ["quality", (context) => (context.path.length > 1 ? renderCheckPage(context) : renderQualityPage(context))],
  ["resources", renderResourcesPage],
  ["sql", renderConsolePage],
]);

const navigation = h("aside.sidebar");
const main = h("main", { tabindex: -1 });
let context = new AbortController();

/** @param {(context: PageContext) => Child} [pageOverride] replaces the page of the URL */
function showPage(pageOverride) {
  context.abort();
  context = new AbortController();
  const { page, path, options } = parseCurrentUrl();
  const render = pageOverride ?? PAGES.get(page) ?? renderNotFoundPage;
  patchChildren(navigation, renderSidebar(page));
  main.replaceChildren(h("div.page", {}, render({ path, options, signal: context.signal })));
  document.title = `${main.querySelector("h1")?.textContent ?? "Not found"} · Freshet`;
  const first = /** @type {HTMLElement | null} */ (main.querySelector("[autofocus]"));
  (first ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

function renderNotFoundPage() {
  return renderEmptyState("There is no such page", renderLink(buildUrl([]), "Go to the overview"));
}

applyTheme();
document.body.append(navigation, main);
onUnauthenticated((reason) => showPage(() => renderSignInPage(reason, showPage)));
addEventListener("hashchange", () => showPage());
listenForShortcuts();
showPage();
