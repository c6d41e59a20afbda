// The warehouse's events. EventSource cannot send a token, so this reads the stream itself.
import { readLines, sendRequest } from "./http.js";

const RETRY_MS = 3000;
const DATA_PREFIX = "data: ";

/**
 * Listens only while the tab is visible, because all tabs share six connections to the server.
 * @param {string[]} types without their prefix
 * @param {AbortSignal} signal
 * @param {(event: WarehouseEvent) => void} listener
 */
export async function listenToEvents(types, signal, listener) {
  const path = `events?${new URLSearchParams(types.map((type) => ["type", `dev.freshet.${type}`]))}`;
  let connection = new AbortController();
  document.addEventListener("visibilitychange", () => connection.abort(), { signal });
  while (!signal.aborted) {
    connection = new AbortController();
    const request = { accept: "text/event-stream", signal: AbortSignal.any([signal, connection.signal]) };
    try {
      for await (const line of document.hidden ? [] : readLines(await sendRequest(path, request))) {
        if (line.startsWith(DATA_PREFIX)) listener(JSON.parse(line.slice(DATA_PREFIX.length)));
      }
    } catch {
      // The other panels report the outage.
    }
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}
