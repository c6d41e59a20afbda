// The URL fragment, which holds the whole state of a page.

/** @param {string[]} path @param {Record<string, string> | URLSearchParams} options */
export function buildUrl(path, options = {}) {
  const query = String(new URLSearchParams(options));
  return `#/${path.map(encodeURIComponent).join("/")}${query && `?${query}`}`;
}

export function parseCurrentUrl() {
  const [, route, query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  // Unlike decodeURIComponent, this takes a stray % as it is.
  const decodeSegment = (/** @type {string} */ part) => new URLSearchParams(`part=${part}`).get("part") ?? "";
  const [page = "", ...path] = route.split("/").filter(Boolean).map(decodeSegment);
  return { page, path, options: new URLSearchParams(query) };
}

/**
 * Changes options of the page that is showing, without navigating. An empty value removes an option.
 * @param {URLSearchParams} options
 * @param {Record<string, string>} changes
 */
export function updateUrlOptions(options, changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) options.set(name, value);
    else options.delete(name);
  }
  const { page, path } = parseCurrentUrl();
  history.replaceState(null, "", buildUrl([page, ...path], options));
}
