import { storeToken } from "../api/http.js";
import { h } from "../ui/dom.js";
import { renderCode, renderError } from "../ui/widgets.js";

/**
 * @param {string} rejectionMessage why the last token was rejected, if one was sent
 * @param {() => void} proceed shows the page that was asked for
 */
export function renderSignInPage(rejectionMessage, proceed) {
  const token = /** @type {HTMLInputElement} */ (
    h("input", {
      type: "password",
      required: true,
      autofocus: true,
      autocomplete: "off",
      pattern: "\\s*[!-~]+\\s*",
      title: "A token is one word of ASCII characters.",
    })
  );
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    storeToken(token.value.trim());
    proceed();
  };
  return h(
    "form.panel.sign-in",
    { onsubmit },
    h("h1", {}, "Sign in"),
    h(
      "p.muted",
      {},
      ["Use a token from ", renderCode("FRESHET_TOKENS_READER"), " or ", renderCode("FRESHET_TOKENS_ADMIN")],
      ", or an access token of your identity provider. This tab keeps it until it closes.",
    ),
    rejectionMessage && renderError(rejectionMessage),
    h("label", {}, "Token", token),
    h("button.button.primary", {}, "Sign in"),
  );
}
