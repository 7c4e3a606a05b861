// What can be done with a result: its command, and the forms that rename, extend and delete it.

import { discard, post, runPath } from "../api.js";
import { announce, button, commandLine, h, revisit } from "../dom.js";
import { field, numberInput, submitting, textOf, wholeNumber } from "../form.js";
import { sentence } from "../words.js";

/** @typedef {import("../api.js").Run} Run */

/** @type {Record<string, string | undefined>} */
const EXTENTS = {
  games: "Games",
  rounds: "Games per pairing",
  max_games: "Most games of a stage",
  positions: "Positions",
};

/** @param {Run} run */
export function isActive({ state }) {
  return ["queued", "running", "analysing"].includes(state);
}

/**
 * Shows the page afresh, or that of a result's new name if it was the old one's.
 * @param {string} from
 * @param {string | null} to Nothing if the result has gone.
 */
function moveOn(from, to) {
  if (!location.hash.split("?")[0].endsWith(`/${runPath(from)}`)) revisit();
  else location.hash = to === null ? "/" : `/${runPath(to)}`;
}

/**
 * @param {string} id
 * @param {string} name
 */
async function rename(id, name) {
  /** @type {Run} */
  const renamed = await post(`${runPath(id)}/rename`, { name });
  moveOn(id, renamed.id);
  return renamed.id;
}

/** @param {Run} run */
function renameForm({ id }) {
  const name = id.split("/").pop() ?? id;
  const onsubmit = submitting(async (form) => {
    const renamed = await rename(id, textOf(form, "name"));
    if (renamed !== id) announce(`${id} is now ${renamed}.`, () => rename(renamed, name));
  });

  const input = h("input", { name: "name", value: name, autocomplete: "off" });
  return h("form", { class: "row entry", onsubmit }, field("Name", input), h("button", { class: "button" }, "Rename"));
}

/** @param {Run} run */
function extendForm({ id, kind, extent, hindrance }) {
  if (kind === "guide") return null;
  if (["analysis", "PGN file"].includes(kind))
    return h("p", { class: "muted" }, "Games that are added to its file count at once.");
  if (!extent || hindrance) return h("p", { class: "muted" }, sentence(`it is extended from a shell: ${hindrance}`));
  if (extent.value === null) return null;

  // A match is begun in games, and stored in rounds.
  const step = extent.games_each ?? 1;
  const now = extent.value * step;
  const onsubmit = submitting(async (form) => {
    await post(`${runPath(id)}/extend`, { to: Math.ceil(wholeNumber(form, "to", now + 1) / step) });
    revisit();
  });

  const label = `${EXTENTS[extent.key] ?? extent.key}, now ${now.toLocaleString("en")}`;
  const input = numberInput("to", 2 * now);
  return h("form", { class: "row entry", onsubmit }, field(label, input), h("button", { class: "button" }, "Extend"));
}

/** @param {Run} run */
async function remove({ id }) {
  await discard(runPath(id), id);
  moveOn(id, null);
}

/** @param {Run} run */
export function management(run) {
  const command = run.command ? commandLine(run.command) : h("p", { class: "muted" }, "Its command was not recorded.");
  if (isActive(run)) return [command];

  const deletion = h(
    "div",
    { class: "row" },
    button("Delete", () => remove(run)),
  );
  return [command, renameForm(run), extendForm(run), deletion];
}

/** @param {Run} run */
export function managementPanel(run) {
  return h("details", { class: "panel manage" }, h("summary", {}, "Command, rename, extend, delete"), management(run));
}
