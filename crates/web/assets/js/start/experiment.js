// The form for a new experiment.

import { get, post, startRun, variantPath } from "../api.js";
import { featureChecks, variantSelect } from "../choices.js";
import { FieldError, button, commandLine, fill, h, isAbort, settled } from "../dom.js";
import { keepFeature, ownFeatures } from "../features.js";
import { blame, clearFaults, field, numberInput, select, submitting, textOf, wholeNumber } from "../form.js";
import { limitFields, playOf, showForm } from "./common.js";

const USUAL_LIMITS = { depth: "2", nodes: "400", tc: "1+0.01" };
const FACTORIAL = {
  games: "2000",
  label: "Screening games",
  about: "Random subsets play each other, and the best then meet in a final. Every game tells about every feature.",
};
const ROUND_ROBIN = {
  games: "10",
  label: "Games per pairing",
  about: "Subsets of the features all play all. It suits four features or fewer.",
};

/** @param {HTMLFormElement} form */
function configOf(form) {
  const design = textOf(form, "design");
  const features = new FormData(form).getAll("feature");
  return {
    ...playOf(form),
    features,
    definitions: Object.fromEntries(Object.entries(ownFeatures()).filter(([name]) => features.includes(name))),
    design,
    max_agents: design === "round-robin" ? wholeNumber(form, "max_agents", 2) : undefined,
    weights: textOf(form, "weights"),
    search: textOf(form, "search"),
    max_plies: wholeNumber(form, "max_plies", 1),
  };
}

/** A check box for each feature that the user has written. */
function ownChecks() {
  return Object.entries(ownFeatures()).map(([name, expression]) => {
    const box = h("input", { type: "checkbox", name: "feature", value: name });
    const forget = () => {
      keepFeature(name);
      box.checked = false;
      box.dispatchEvent(new Event("change", { bubbles: true }));
      row.remove();
    };

    const check = h("label", { class: "check" }, box, name, h("small", {}, expression));
    const row = h("div", { class: "row own" }, check, button("Forget", forget, { "aria-label": `Forget ${name}` }));
    return row;
  });
}

/** The fields of the design, which say what they mean in the one that is chosen. */
function designFields() {
  const design = select("design", [
    ["factorial", "Factorial"],
    ["round-robin", "Round robin"],
  ]);
  const games = numberInput("games", FACTORIAL.games);
  const gamesField = field(FACTORIAL.label, games);
  const agentsField = field("Most agents", numberInput("max_agents", 16));
  const about = h("p", { class: "muted" });

  const chosen = () => (design.value === "factorial" ? FACTORIAL : ROUND_ROBIN);
  const show = () => {
    agentsField.hidden = chosen() === FACTORIAL;
    gamesField.firstElementChild?.replaceChildren(chosen().label);
    fill(about, chosen().about);
  };
  design.addEventListener("change", () => {
    games.value = chosen().games;
    show();
  });
  return { show, elements: [h("div", { class: "fields" }, field("Design", design), gamesField, agentsField), about] };
}

/**
 * The estimate and the command of what a form holds.
 * @param {HTMLFormElement} form
 * @param {AbortSignal} until
 */
function forecaster(form, until) {
  const forecast = h("p", { id: "forecast" });
  const command = commandLine();

  const estimate = settled(400, until, async (signal) => {
    try {
      /** @type {{ summary: string, command: string }} */
      const answer = await post("estimate", configOf(form), signal);
      clearFaults(form);
      fill(forecast, answer.summary);
      fill(command, answer.command);
    } catch (error) {
      if (isAbort(error)) return;
      fill(
        forecast,
        error instanceof FieldError ? "There is none until the marked field is mended." : "There is none.",
      );
      blame(form, error);
    }
  });
  const update = () => {
    fill(forecast, "Timing a few games…");
    fill(command);
    estimate();
  };
  return { update, elements: [h("h3", {}, "Estimate"), forecast, h("h3", {}, "The same from a shell"), command] };
}

/** @param {import("../dom.js").Visit} visit */
export async function experimentPage(visit) {
  const { signal } = visit;
  const form = h("form", { class: "columns", onsubmit: submitting((form) => startRun("experiments", configOf(form))) });
  const variant = await variantSelect("atomic", signal);
  const about = h("p", { class: "muted" });
  const features = h("div", { "data-fields": "features definitions" });
  const design = designFields();
  const forecast = forecaster(form, signal);

  const tick = (/** @type {boolean} */ isOn) => () => {
    features.querySelectorAll("input").forEach((box) => (box.checked = isOn));
    form.dispatchEvent(new Event("change"));
  };
  const ticks = h(
    "div",
    { class: "row" },
    button("All", tick(true)),
    button("None", tick(false)),
    h("a", { href: "#/features" }, "Write your own"),
  );
  const what = h(
    "div",
    {},
    h("h2", {}, "Variant"),
    field("Rules", variant),
    about,
    h("h2", {}, "Features"),
    ticks,
    features,
  );

  const settings = [
    ...limitFields("nodes", USUAL_LIMITS),
    field("Weights", select("weights", ["fitted", "equal", "tuned"])),
    field("Search", select("search", ["full", "plain"])),
    field("Most plies", numberInput("max_plies", 5000)),
    field("Seed", numberInput("seed", 1)),
  ];
  const how = h(
    "div",
    { class: "sticky" },
    h("h2", {}, "Design and limits"),
    design.elements,
    h("div", { class: "fields" }, settings),
    h("div", { class: "panel" }, forecast.elements, h("button", { class: "button main" }, "Start")),
  );

  const memory = showForm(visit, "New experiment", fill(form, what, how));
  const showVariant = settled(0, signal, async (signal) => {
    /** @type {import("../api.js").Variant} */
    const described = await get(variantPath(variant.value), signal);
    fill(about, described.description);
    fill(features, ownChecks(), await featureChecks(variant.value, ({ usual }) => usual, signal));
    memory.restore(features);
    for (const box of features.querySelectorAll("input")) box.checked ||= box.value === visit.query.get("feature");
    if (visit.query.has("feature")) memory.store(form);
    visit.query.delete("feature");
    forecast.update();
  });

  form.addEventListener("change", ({ target }) => (target === variant ? showVariant() : forecast.update()));
  design.show();
  showVariant();
}
