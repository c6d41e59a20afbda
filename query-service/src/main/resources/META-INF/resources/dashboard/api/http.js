// HTTP requests to the server, with this tab's token.

const TOKEN_KEY = "freshet.token";

/** @type {(reason: string) => void} */
let unauthenticatedListener = () => {};

/** A failed request. Its message is shown to the user. */
export class ApiError extends Error {
  /** @param {string} code @param {string} detail */
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
}

/** @param {(reason: string) => void} listener */
export function onUnauthenticated(listener) {
  unauthenticatedListener = listener;
}

export const hasToken = () => sessionStorage.getItem(TOKEN_KEY) !== null;

/** @param {string} token */
export const storeToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);

export const clearToken = () => sessionStorage.removeItem(TOKEN_KEY);

/**
 * A GET, or with a body a POST. The path is relative, so a proxy may serve Freshet under a prefix.
 * @param {string} path under /v1/
 * @param {{body?: object, accept?: string, signal?: AbortSignal}} request
 */
export async function sendRequest(path, { body, accept = "application/json", signal }) {
  const headers = new Headers({ Accept: accept, "Content-Type": "application/json" });
  const token = sessionStorage.getItem(TOKEN_KEY);
  if (token) headers.set("Authorization", `Bearer ${token}`);
  const method = body ? "POST" : "GET";
  const response = await fetch(`v1/${path}`, { method, headers, body: JSON.stringify(body), signal }).catch((cause) => {
    throw signal?.aborted ? cause : new ApiError("unreachable", "The server does not answer. Is Freshet running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  signal?.throwIfAborted();
  if (response.status === 401) {
    clearToken();
    unauthenticatedListener(token ? problem.detail : "");
  }
  throw new ApiError(problem.code, problem.detail);
}

/** @param {string} path @param {AbortSignal} signal @returns {Promise<any>} */
export const getJson = async (path, signal) => (await sendRequest(path, { signal })).json();

/** @param {string} path @param {object} body @param {AbortSignal} [signal] @returns {Promise<any>} */
export const postJson = async (path, body, signal) => (await sendRequest(path, { body, signal })).json();

/**
 * A template for paths, which escapes each value.
 * @param {TemplateStringsArray} parts
 * @param {(string | number)[]} values
 */
export const encodePath = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** The lines of a body, as they arrive. Leaving the loop closes the connection. @param {Response} response */
export async function* readLines(response) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  try {
    let partialLine = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const parts = (partialLine + chunk.value).split("\n");
      partialLine = parts.pop() ?? "";
      yield* parts;
    }
    if (partialLine) yield partialLine;
  } finally {
    reader.cancel().catch(() => {});
  }
}
