// The widgets that all pages use.
import { buildUrl } from "../shell/url.js";
import { h } from "./dom.js";
import { formatAge, formatInstant } from "./format.js";

/** @param {string} title @param {Child} subtitle @param {Child[]} actions */
export const renderHeading = (title, subtitle, ...actions) =>
  h("header.heading", {}, h("div", {}, h("h1", {}, title), h("p.muted", {}, subtitle)), h("div.actions", {}, actions));

/** @param {string} title @param {Child} aside stands beside the title @param {Child[]} content */
export const renderPanel = (title, aside, ...content) =>
  h(
    "section.panel",
    { "aria-label": title },
    h("header", {}, h("h2", {}, title), h("div.actions", {}, aside)),
    content,
  );

/** @param {Child[]} panels side by side, where there is room */
export const renderColumns = (...panels) => h("div.columns", {}, panels);

/** @param {string} href @param {Child[]} content */
export const renderLink = (href, ...content) => h("a", { href }, content);

/** @param {string} name */
export const renderTableLink = (name) => h("a.name", { href: buildUrl(["tables", name]) }, name);

/** @param {string} label @param {() => void} onclick */
export const renderButton = (label, onclick) => h("button.button", { type: "button", onclick }, label);

/** @param {string} label @param {string} href */
export const renderLinkButton = (label, href) => h("a.button", { href }, label);

/** @param {Tone} tone @param {string} text */
export const renderBadge = (tone, text) => h(`span.badge.${tone}`, {}, text);

/** @param {Child[]} content */
export const renderMuted = (...content) => h("span.muted", {}, content);

/** @param {Child} content */
export const renderCode = (content) => h("code", {}, content);

/** @param {string | null} time */
export const renderAge = (time) =>
  h("time", { datetime: time, title: time && `${formatInstant(time)} UTC` }, formatAge(time));

/** @param {string} title @param {Child[]} advice */
export const renderEmptyState = (title, ...advice) => h("div.empty", {}, h("strong", {}, title), h("p", {}, advice));

/** @param {Tone} tone @param {Child[]} content */
export const renderNotice = (tone, ...content) => h(`div.notice.${tone}`, {}, content);

/** @param {unknown} cause @param {Child} [more] */
export const renderError = (cause, more) =>
  h("div.notice.bad.failure", { role: "alert" }, cause instanceof Error ? cause.message : String(cause), " ", more);

/** @param {number} ratio from 0 to 1 */
export const renderMeter = (ratio) =>
  h("span.meter", {}, h("span", { style: `width: ${100 * Math.min(1, ratio || 0)}%` }));

/** @param {{label: string, value: Child, note?: Child, tone?: Tone | false}[]} figures */
export const renderTiles = (figures) =>
  h(
    "dl.tiles",
    {},
    figures.map(({ label, value, note, tone }) =>
      h(tone ? `div.${tone}` : "div", {}, h("dt", {}, label), h("dd.figure", {}, value), h("dd.muted", {}, note)),
    ),
  );

/** @param {[string, Child][]} entries */
export const renderFacts = (entries) =>
  h(
    "dl.facts",
    {},
    entries.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );

/** @param {[string, string][]} keys the class that colours each, and its meaning */
export const renderLegend = (keys) =>
  h(
    "div.legend",
    {},
    keys.map(([kind, meaning]) => h("span", {}, h(`i.${kind}`), meaning)),
  );
