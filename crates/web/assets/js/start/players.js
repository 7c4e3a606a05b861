// The forms for a match and a tuning.

import { get, startRun } from "../api.js";
import { FieldError, fill, h, settled } from "../dom.js";
import { field, numberInput, select, textOf } from "../form.js";
import { formPage, limitFields, playOf } from "./common.js";

/** @typedef {import("../dom.js").Visit} Visit */

const ENGINE_LIMITS = { depth: "8", nodes: "20000", tc: "8+0.08" };
/** @type {Record<string, number[] | undefined>} */
const BOUNDS = { gain: [0, 5], simplify: [-5, 0] };
const MORE_ENGINES = "The engines on offer are those that the lab was started with.";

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
    Object.assign(field("It ends", ends), { className: "field whole" }),
  ];
  const about = `All play all, in pairs of games; one alone plays itself. A verdict is on the later of two against the earlier. ${MORE_ENGINES}`;

  return formPage(visit, { title: "New match", about, own: [engines], settings }, (form) => {
    const ticked = new FormData(form).getAll("engine").toReversed();
    if (ticked.length === 0) throw new FieldError("engines", "tick at least one engine");

    const engines = ticked.length === 1 ? [ticked[0], ticked[0]] : ticked;
    return startRun("matches", { engines, sprt: BOUNDS[ends.value], play: playOf(form) });
  });
}

/**
 * A box for each option that an engine can have tuned. Ticks are written into the field of patterns.
 * @param {HTMLSelectElement} engine
 * @param {HTMLInputElement} patterns
 * @param {AbortSignal} until
 */
function optionChecks(engine, patterns, until) {
  const element = h("div", {
    id: "options",
    class: "keys fields",
    role: "group",
    "aria-label": "The engine's options",
  });
  element.addEventListener("input", () => {
    patterns.value = Array.from(element.querySelectorAll(":checked"), (box) => box.getAttribute("value")).join(", ");
  });

  const show = settled(0, until, async (signal) => {
    /** @type {{ name: string, default: string }[]} */
    const options = await get(`engines/${encodeURIComponent(engine.value)}/options`, signal);
    const named = patterns.value.split(",").map((name) => name.trim());
    const checks = options.map(({ name, default: usual }) => {
      const box = h("input", { type: "checkbox", value: name, checked: named.includes(name) });
      return h("label", { class: "check" }, box, name, h("small", {}, `now ${usual}`));
    });
    fill(element, checks.length > 0 ? checks : h("p", { class: "muted" }, "It has no numbers to tune."));
  });
  engine.addEventListener("change", show);
  return { element, show };
}

/** @param {Visit} visit */
export async function tuningPage(visit) {
  const engine = select("engine", await get("engines", visit.signal));
  const patterns = h("input", { name: "tune", value: "Tune_*" });
  const options = optionChecks(engine, patterns, visit.signal);
  const own = [
    h("div", { class: "fields" }, field("Engine", engine)),
    options.element,
    field("Options to tune: tick them, or part them by commas; * stands for any letters", patterns),
  ];
  const settings = [...limitFields("tc", ENGINE_LIMITS), field("Games of the search", numberInput("games", 20000))];
  const about = `Games find the best values of an engine's numbers, and a match says what they gained. ${MORE_ENGINES}`;

  await formPage(visit, { title: "New tuning", about, own, settings }, (form) => {
    const tune = textOf(form, "tune")
      .split(",")
      .map((pattern) => pattern.trim());
    return startRun("tunings", { engine: engine.value, tune: tune.filter(Boolean), play: playOf(form) });
  });
  options.show();
}
