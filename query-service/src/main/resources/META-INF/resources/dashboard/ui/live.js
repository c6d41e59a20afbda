// Views that poll the server.
import { h, patchChildren } from "./dom.js";
import { renderError } from "./widgets.js";

const PERIOD_MS = 2000;

/** The minimum ratio of a pause to the preceding request's duration, which reduces the load on a busy server. */
const MIN_PAUSE_RATIO = 5;

/**
 * Polls while the tab is visible. After a failure, the last content remains below the error.
 * @template T
 * @param {AbortSignal} signal ends it
 * @param {() => Promise<T>} load
 * @param {(data: T) => Child} render
 * @param {number} period in milliseconds; Infinity reads once
 */
export function createLiveView(signal, load, render, period = PERIOD_MS) {
  const error = h("div.slot");
  const content = h("div.slot", {}, h("div.loading", { role: "status", "aria-label": "Loading" }));
  /** @type {{data: T} | undefined} */
  let last;
  let timer = 0;
  let latestRequestId = 0;

  const redraw = () => patchChildren(content, last && render(last.data));

  async function refresh() {
    clearTimeout(timer);
    if (signal.aborted) return;
    const requestId = ++latestRequestId;
    const startedAt = performance.now();
    try {
      const data = await load();
      if (requestId !== latestRequestId) return;
      last = { data };
      redraw();
      patchChildren(error);
    } catch (cause) {
      if (signal.aborted || requestId !== latestRequestId) return;
      patchChildren(error, renderError(cause, last && "What follows may be out of date."));
      if (!last) patchChildren(content);
    }
    if (period === Infinity) return;
    timer = setTimeout(refreshInView, Math.max(period, MIN_PAUSE_RATIO * (performance.now() - startedAt)));
  }

  function refreshInView() {
    if (!document.hidden) refresh();
  }

  if (period !== Infinity) document.addEventListener("visibilitychange", refreshInView, { signal });
  // Deferred, so that `load` and `render` may use variables that the caller declares later.
  queueMicrotask(refresh);
  return { element: h("div.slot", {}, error, content), refresh, redraw };
}

/**
 * Caches the last result of an expensive request that changes only with its key.
 * @template T
 * @returns {(key: string, load: () => Promise<T>) => Promise<T>}
 */
export function createLastValueCache() {
  /** @type {{key: string, value: T} | undefined} */
  let last;
  return async (key, load) => {
    if (last?.key !== key) last = { key, value: await load() };
    return last.value;
  };
}
