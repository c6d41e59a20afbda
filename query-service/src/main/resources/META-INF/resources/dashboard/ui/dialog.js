// Modal dialogs. The browser traps the focus in them, and closes them on Escape.
import { h, patchChildren } from "./dom.js";
import { renderButton, renderError } from "./widgets.js";

/** @param {string} title @param {Child[]} content */
export function openDialog(title, ...content) {
  const header = h(
    "div.spread",
    {},
    h("h2", {}, title),
    h("button.button", { "aria-label": "Close", onclick: () => dialog.close() }, "✕"),
  );
  const dialog = /** @type {HTMLDialogElement} */ (h("dialog", { "aria-label": title }, header, content));
  const closed = new AbortController();
  addEventListener("hashchange", () => dialog.close(), { signal: closed.signal });
  dialog.addEventListener("close", () => {
    closed.abort();
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input")?.focus();
  return dialog;
}

/**
 * A button that opens a confirmation dialog. If the request fails, the dialog stays open and shows the error.
 * @param {string} verb
 * @param {string} subject
 * @param {string} consequence
 * @param {() => Promise<unknown>} action
 */
export function renderConfirmButton(verb, subject, consequence, action) {
  const element = renderButton(verb, () => {
    const error = h("div.slot");
    const confirm = h("button.button.danger", { type: "button", onclick: runAction }, verb);
    const cancel = renderButton("Cancel", () => dialog.close());
    const dialog = openDialog(
      `${verb} ${subject}?`,
      h("p", {}, consequence),
      error,
      h("div.actions", {}, cancel, confirm),
    );

    async function runAction() {
      confirm.toggleAttribute("disabled", true);
      try {
        await action();
        dialog.close();
      } catch (cause) {
        patchChildren(error, renderError(cause));
        confirm.toggleAttribute("disabled", false);
      }
    }
  });
  element.dataset.key = `${verb} ${subject}`;
  return element;
}
