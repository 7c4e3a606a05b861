// The server's API. /api/openapi.json describes it.

import { FieldError, announce, revisit, withdrawComplaint } from "./dom.js";

/** @typedef {{ name: string, description: string, classic: boolean, usual: boolean }} Feature */
/** @typedef {{ name: string, description: string, rules: string[], saved: string | null }} Variant */
/** @typedef {{ stage: string, done: number, total: number, games_per_second?: number | null, steps?: string[] }} Progress */
/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string} kind
 * @property {string} state
 * @property {string | null} error
 * @property {string | null} title
 * @property {Progress | null} progress
 * @property {Progress | null} played
 * @property {number | null} changed
 * @property {string | null} command
 * @property {boolean} is_own
 * @property {boolean} has_games
 * @property {boolean} is_comparable
 * @property {{ key: string, value: number | null, games_each?: number } | null} extent
 * @property {string | null} hindrance
 * @property {import("./runs/duel.js").Duel | null} match
 * @property {boolean} [was_complete]
 * @property {string[]} [files]
 */

/**
 * @param {string} path
 * @param {RequestInit} init
 */
export async function send(path, init = {}) {
  const began = performance.now();
  const response = await fetch(path, init).catch((error) => {
    throw init.signal?.aborted ? error : new Error("The lab does not answer. Is assay serve still running?");
  });

  if (!response.ok) {
    const { error, field, problem } = await response.json().catch(() => ({}));
    init.signal?.throwIfAborted();
    throw field ? new FieldError(field, problem) : new Error(error ?? response.statusText);
  }
  if (init.method === "POST") withdrawComplaint(began);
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
 * @template T
 * @param {string} path
 * @param {unknown} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function post(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return (await send(`/api/${path}`, { method: "POST", headers, body: JSON.stringify(body), signal })).json();
}

/**
 * Deletes a run or a variant, and offers to undo that.
 * @param {string} path
 * @param {string} name
 */
export async function discard(path, name) {
  /** @type {{ undo: string }} */
  const { undo } = await post(`${path}/delete`, {});
  announce(`${name} is deleted.`, () => post(`undo/${undo}`, {}).then(revisit));
}

/** @param {string} id */
export function runPath(id) {
  return `runs/${encodeURIComponent(id)}`;
}

/** @param {string} name */
export function variantPath(name) {
  return `variants/${encodeURIComponent(name)}`;
}

/**
 * Starts a run that belongs to the server, and goes to its page.
 * @param {string} route
 * @param {unknown} request
 */
export async function startRun(route, request) {
  /** @type {Run} */
  const run = await post(route, request);
  if (run.was_complete)
    announce(`Nothing was played: ${run.id} has all these games already. Another “Seed” gives new ones.`);
  location.hash = `/${runPath(run.id)}`;
}
