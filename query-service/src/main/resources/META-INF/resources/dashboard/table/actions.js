// What an operator can do to a table.
import { encodePath, postJson } from "../api/http.js";
import { renderConfirmButton } from "../ui/dialog.js";

/** @param {TableStatus} table @param {() => void} onDone */
export function renderRebuildButton({ name, kind }, onDone) {
  const consequence =
    kind === "raw"
      ? "Every file that remains is read again, and those that failed are retried. Dependents follow where rows differ."
      : "All its rows are computed again, while the present ones go on answering. Frozen ranges keep their rows.";
  return renderConfirmButton("Rebuild", name, consequence, () =>
    postJson(encodePath`tables/${name}/rebuild`, {}).then(onDone),
  );
}

/** @param {TableStatus} table @param {() => void} onDone */
export function renderPauseButton({ name, state }, onDone) {
  const [verb, consequence] =
    state === "paused"
      ? ["Resume", "It catches up with what has arrived meanwhile, and its dependents follow."]
      : ["Pause", "It takes no new data until it is resumed, so its dependents get none from it. Queries go on."];
  return renderConfirmButton(verb, name, consequence, () =>
    postJson(encodePath`tables/${name}/${verb.toLowerCase()}`, {}).then(onDone),
  );
}
