// The forms for a match, a tuning and a study.

import { get, startRun } from "../api.js";
import { variantSelect } from "../choices.js";
import { FieldError, h } from "../dom.js";
import { field, numberInput, select, submitting, textOf, wholeNumber } from "../form.js";
import { limitFields, playOf, showForm } from "./common.js";

/** @typedef {import("../dom.js").Visit} Visit */

const ENGINE_LIMITS = { depth: "8", nodes: "20000", tc: "8+0.08" };
const STUDY_LIMITS = { depth: "4", nodes: "1024", tc: "1+0.01" };
/** @type {Record<string, number[] | undefined>} */
const BOUNDS = { gain: [0, 5], simplify: [-5, 0] };
const MORE_ENGINES = "More engines are offered once the lab is started with assay serve --engine PROGRAM.";

/**
 * @param {Visit} visit
 * @param {{ title: string, about: string, own: HTMLElement[], settings: HTMLElement[] }} parts
 * @param {(form: HTMLFormElement) => Promise<void>} start
 */
async function formPage(visit, { title, about, own, settings }, start) {
  const variant = field("Variant", await variantSelect("chess", visit.signal));
  const form = h(
    "form",
    { onsubmit: submitting(start) },
    h("p", { class: "muted" }, about),
    own,
    h("div", { class: "fields" }, variant, settings, field("Seed", numberInput("seed", 1))),
    h("div", { class: "row" }, h("button", { class: "button main" }, "Start")),
  );
  showForm(visit, title, form);
}

/** @param {Visit} visit */
export async function matchPage(visit) {
  /** @type {string[]} */
  const names = await get("engines", visit.signal);
  const boxes = names.map((name, place) => {
    const box = h("input", { type: "checkbox", name: "engine", value: name, checked: place < 2 });
    return h("label", { class: "check" }, box, name);
  });
  const engines = h("fieldset", { "data-fields": "engines", tabindex: -1 }, h("legend", {}, "Engines"), boxes);

  const ends = select("sprt", [
    ["", "After its games"],
    ["gain", "At a verdict on [0, 5] Elo"],
    ["simplify", "At a verdict on [-5, 0] Elo"],
  ]);
  const settings = [
    ...limitFields("tc", ENGINE_LIMITS),
    field("Games per pairing", numberInput("games", 100)),
    field("It ends", ends),
  ];
  const about = `All play all, in pairs of games; one alone plays itself. A verdict is on the later of two against the earlier. ${MORE_ENGINES}`;

  return formPage(visit, { title: "New match", about, own: [engines], settings }, (form) => {
    const ticked = new FormData(form).getAll("engine").toReversed();
    if (ticked.length === 0) throw new FieldError("engines", "tick at least one engine");

    const engines = ticked.length === 1 ? [ticked[0], ticked[0]] : ticked;
    return startRun("matches", { engines, sprt: BOUNDS[ends.value], play: playOf(form) });
  });
}

/** @param {Visit} visit */
export async function tuningPage(visit) {
  const engine = field("Engine", select("engine", await get("engines", visit.signal)));
  const tune = field(
    "Options, parted by commas; * stands for any letters",
    h("input", { name: "tune", value: "Tune_*" }),
  );
  const settings = [
    engine,
    ...limitFields("tc", ENGINE_LIMITS),
    field("Games of the search", numberInput("games", 20000)),
  ];
  const about = `Games find the best values of an engine's numbers, and a match says what they gained. ${MORE_ENGINES}`;

  return formPage(visit, { title: "New tuning", about, own: [tune], settings }, (form) => {
    const patterns = textOf(form, "tune").split(",");
    const tune = patterns.map((pattern) => pattern.trim()).filter(Boolean);
    return startRun("tunings", { engine: textOf(form, "engine"), tune, play: playOf(form) });
  });
}

/** @param {Visit} visit */
export async function studyPage(visit) {
  const settings = [
    ...limitFields("nodes", STUDY_LIMITS),
    field("Games at each strength", numberInput("games", 400)),
    field("Games for piece values", numberInput("piece_games", 2000)),
  ];
  const about = "Is a variant fair and lively, how does it differ from its parent, and what are its pieces worth?";

  return formPage(visit, { title: "New study", about, own: [], settings }, (form) =>
    startRun("studies", { piece_games: wholeNumber(form, "piece_games"), play: playOf(form) }),
  );
}
