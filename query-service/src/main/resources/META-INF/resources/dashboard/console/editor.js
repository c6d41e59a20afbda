// A text area that completes names.
import { h, patchChildren } from "../ui/dom.js";
import { renderMuted } from "../ui/widgets.js";
import { createCompleter } from "./completions.js";

/** @import {Completion} from "./completions.js" */

/** @param {string} initial @param {() => void} submit @param {AbortSignal} signal */
export function createEditor(initial, submit, signal) {
  const complete = createCompleter(signal);
  const list = h("ul.completions", { id: "completions", role: "listbox", "aria-label": "Completions" });
  const area = /** @type {HTMLTextAreaElement} */ (
    h(
      "textarea",
      {
        "aria-label": "Query",
        "aria-autocomplete": "list",
        "aria-controls": "completions",
        autofocus: true,
        spellcheck: "false",
        wrap: "off",
        oninput: () => loadCompletions(false),
        onblur: () => showCompletions([]),
        onclick: () => showCompletions([]),
        onkeydown,
      },
      initial,
    )
  );
  area.setSelectionRange(initial.length, initial.length);
  /** @type {Completion[]} */
  let completions = [];
  let selected = 0;
  let requestCount = 0;

  const getTextBeforeCaret = () => area.value.slice(0, area.selectionStart);
  const getWordPrefix = () => /(system\.)?\w*$/i.exec(getTextBeforeCaret().slice(-200))?.[0] ?? "";

  /** @param {boolean} isExplicit lists completions even for an empty prefix */
  async function loadCompletions(isExplicit) {
    showCompletions([]);
    const request = requestCount;
    const candidates = isExplicit || getWordPrefix().length > 1 ? await complete(getWordPrefix(), area.value) : [];
    if (request === requestCount) showCompletions(candidates);
  }

  /** @param {Completion[]} candidates @param {number} index */
  function showCompletions(candidates, index = 0) {
    requestCount++;
    [completions, selected] = [candidates, index];
    const lines = getTextBeforeCaret().split("\n");
    const column = lines[lines.length - 1].length - getWordPrefix().length;
    list.style.cssText = `left: calc(${column}ch - ${area.scrollLeft}px); top: calc(${lines.length}lh - ${area.scrollTop}px)`;
    area.setAttribute("aria-activedescendant", candidates.length ? `completion-${index}` : "");
    patchChildren(list, candidates.map(renderOption));
  }

  /** @param {Completion} word @param {number} index */
  function renderOption(word, index) {
    const onmousedown = (/** @type {Event} */ event) => {
      event.preventDefault();
      applyCompletion(word);
    };
    return h(
      "li",
      { id: `completion-${index}`, role: "option", "aria-selected": `${index === selected}`, onmousedown },
      word.name,
      renderMuted(word.kind),
    );
  }

  /** @param {Completion} word */
  function applyCompletion({ sql }) {
    area.setSelectionRange(area.selectionStart - getWordPrefix().length, area.selectionStart);
    // Unlike setRangeText, this keeps the undo history.
    document.execCommand("insertText", false, sql);
    showCompletions([]);
  }

  /** Tab completes only while a list is open, so the keyboard can always leave. @param {KeyboardEvent} event */
  function onkeydown(event) {
    const command = event.ctrlKey || event.metaKey;
    const step = { ArrowDown: 1, ArrowUp: completions.length - 1 }[event.key];
    if (command && event.key === "Enter") {
      showCompletions([]);
      submit();
    } else if (command && event.key === " ") loadCompletions(true);
    else if (completions.length && step !== undefined)
      showCompletions(completions, (selected + step) % completions.length);
    else if (completions.length && event.key === "Tab") applyCompletion(completions[selected]);
    else return showCompletions([]);
    event.preventDefault();
  }

  return { element: h("div.editor", {}, area, list), value: () => area.value };
}
