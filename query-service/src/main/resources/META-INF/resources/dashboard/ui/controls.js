// Controls whose value is an option in the URL, so that a link carries it.
import { updateUrlOptions } from "../shell/url.js";
import { h } from "./dom.js";

/**
 * @param {URLSearchParams} options
 * @param {string} name of the option
 * @param {string} label
 * @param {() => void} onChange
 */
export function renderSearchBox(options, name, label, onChange) {
  return h("input.search", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    value: options.get(name),
    oninput: createChangeHandler(options, name, onChange),
  });
}

/**
 * @param {URLSearchParams} options
 * @param {string} name of the option
 * @param {string} label
 * @param {Record<string, string>} choices labels by value
 * @param {() => void} onChange
 */
export function renderSelect(options, name, label, choices, onChange) {
  const selected = getSelectedValue(options, name, choices);
  return h(
    "select",
    { "aria-label": label, onchange: createChangeHandler(options, name, onChange) },
    Object.entries(choices).map(([value, text]) => h("option", { value, selected: value === selected }, text)),
  );
}

/**
 * The option's value if it is among the choices, and otherwise the first of them.
 * @param {URLSearchParams} options
 * @param {string} name
 * @param {Record<string, unknown>} choices
 */
export function getSelectedValue(options, name, choices) {
  const values = Object.keys(choices);
  return values.find((value) => value === options.get(name)) ?? values[0];
}

/** @param {URLSearchParams} options @param {string} name @param {string[]} texts */
export function matchesSearchOption(options, name, ...texts) {
  const searchText = (options.get(name) ?? "").trim().toLowerCase();
  return texts.some((text) => text.toLowerCase().includes(searchText));
}

/** @param {URLSearchParams} options @param {string} name @param {() => void} onChange */
function createChangeHandler(options, name, onChange) {
  return (/** @type {{target: HTMLInputElement}} */ { target }) => {
    updateUrlOptions(options, { [name]: target.value, rows: "" });
    onChange();
  };
}
