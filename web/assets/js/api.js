// The server's API. /api/openapi.json describes it.

/** @typedef {{ name: string, description: string, classic: boolean }} Feature */
/** @typedef {{ name: string, description: string, rules: string[] }} Variant */
/** @typedef {{ id: string, state: string, stage: string, done: number, total: number, games_per_second: number | null }} Progress */
/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string} state
 * @property {string | null} error
 * @property {string | null} title
 * @property {{ variant: string, design: string } | null} config
 * @property {number | null} changed
 * @property {string[]} [files]
 */

/** A browser opens only a few connections to one server, and pages need some of them. */
const MAX_FOLLOWED = 3;

/**
 * @param {string} path
 * @param {RequestInit} init
 */
export async function send(path, init = {}) {
  const response = await fetch(path, init).catch((error) => {
    throw init.signal?.aborted ? error : new Error("The lab does not answer. Is `assay serve` still running?");
  });
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
  return response;
}

/**
 * @template T
 * @param {string} path
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function get(path, signal) {
  return (await send(`/api/${path}`, { signal })).json();
}

/**
 * @param {unknown} body
 * @param {AbortSignal} [signal]
 * @returns {RequestInit}
 */
function asJson(body, signal) {
  return { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal };
}

/**
 * @template T
 * @param {string} path
 * @param {unknown} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function post(path, body, signal) {
  return (await send(`/api/${path}`, asJson(body, signal))).json();
}

/** @param {string} id */
export function runPath(id) {
  return `runs/${encodeURIComponent(id)}`;
}

/**
 * Starts a run, and gives its name, which its first event has.
 * @param {unknown} config
 * @returns {Promise<string>}
 */
export async function startRun(config) {
  const response = await send("/api/tournament?results=false", asJson(config));
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  while (reader && !text.includes("\n\n")) {
    const { done, value } = await reader.read();
    if (done) break;
    text += value;
  }
  await reader?.cancel();
  return JSON.parse(
    text
      .split("\n")
      .find((line) => line.startsWith("data:"))
      ?.slice(5) ?? "",
  ).id;
}

/** @type {Map<string, EventSource>} */
const followed = new Map();

/**
 * The events of a run. The tab goes on listening on its other pages, since a run that nobody follows stops.
 * @param {string} id
 */
export function follow(id) {
  const known = followed.get(id);
  if (known && known.readyState !== EventSource.CLOSED) return known;
  const source = new EventSource(`/api/${runPath(id)}/events?results=false`);
  for (const kind of ["complete", "stopped", "error"]) {
    // An error without data is a lost connection, which the browser mends.
    source.addEventListener(kind, (event) => event instanceof MessageEvent && source.close());
  }
  followed.set(id, source);
  const open = Array.from(followed.values()).filter((other) => other.readyState !== EventSource.CLOSED);
  open.slice(0, -MAX_FOLLOWED).forEach((oldest) => oldest.close());
  return source;
}
