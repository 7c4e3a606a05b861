// The form for a new experiment.

import { get, post, runPath, startRun } from "./api.js";
import { button, featureChecks, field, fill, h, numberInput, select, settled } from "./dom.js";

const USUAL_LIMITS = { depth: "2", nodes: "2000", tc: "1+0.01" };
const USUAL_GAMES = { factorial: "2000", "round-robin": "10" };

/**
 * The form as a run's config.
 * @param {HTMLFormElement} form
 */
function configOf(form) {
  const data = new FormData(form);
  const [text, number] = [
    (/** @type {string} */ name) => String(data.get(name)),
    (/** @type {string} */ name) => Number(data.get(name)),
  ];
  return {
    variant: text("variant"),
    features: data.getAll("feature"),
    design: text("design"),
    [text("limit")]: text("limit") === "tc" ? text("amount") : number("amount"),
    games: number("games"),
    max_agents: text("design") === "round-robin" ? number("max_agents") : undefined,
    weights: text("weights"),
    search: text("search"),
    max_plies: number("max_plies"),
    seed: number("seed"),
    keep_running: data.has("keep_running"),
  };
}

/** @param {import("./dom.js").Visit} visit */
export async function experimentPage({ main, query, signal }) {
  /** @type {import("./api.js").Variant[]} */
  const variants = await get("variants", signal);
  const variant = select(
    "variant",
    variants.map(({ name }) => name),
    query.get("variant") ?? "atomic",
  );
  const design = select("design", [
    ["factorial", "Factorial"],
    ["round-robin", "Round robin"],
  ]);
  const limit = select("limit", [
    ["depth", "Depth"],
    ["nodes", "Nodes"],
    ["tc", "Time control"],
  ]);
  const [amount, games] = [h("input", { name: "amount", value: USUAL_LIMITS.depth }), numberInput("games", 2000, 1)];
  const [gamesField, agentsField] = [
    field("Screening games", games),
    field("Most agents", numberInput("max_agents", 16, 2)),
  ];
  const [about, features, forecast, command] = [
    h("p", { class: "muted" }),
    h("div"),
    h("p", { id: "forecast" }),
    h("pre"),
  ];
  const aboutDesign = h("p", { class: "muted" });

  const estimate = settled(400, signal, async (signal) => {
    try {
      /** @type {{ summary: string, command: string }} */
      const answer = await post("estimate", configOf(form), signal);
      fill(forecast, answer.summary).className = "";
      fill(command, answer.command);
    } catch (error) {
      if (!signal.aborted && error instanceof Error) fill(forecast, error.message).className = "problem";
    }
  });
  const changed = () => {
    fill(forecast, "Timing a few games…").className = "muted";
    estimate();
  };
  const showVariant = async () => {
    fill(about, variants[variant.selectedIndex].description);
    fill(features, featureChecks(await get(`features?variant=${encodeURIComponent(variant.value)}`, signal)));
    changed();
  };
  const showDesign = () => {
    const isFactorial = design.value === "factorial";
    games.value = USUAL_GAMES[isFactorial ? "factorial" : "round-robin"];
    agentsField.hidden = isFactorial;
    gamesField.firstElementChild?.replaceChildren(isFactorial ? "Screening games" : "Games per pairing");
    fill(
      aboutDesign,
      isFactorial
        ? "Random subsets play each other, and the best then meet in a final. Every game tells about every feature."
        : "Subsets of the features all play all. It suits four features or fewer.",
    );
  };
  const tick = (/** @type {boolean} */ isOn) => () => {
    features.querySelectorAll("input").forEach((box) => (box.checked = isOn));
    changed();
  };
  const onchange = async (/** @type {Event} */ { target }) => {
    if (target === design) showDesign();
    if (target === limit) amount.value = Object.values(USUAL_LIMITS)[limit.selectedIndex];
    return target === variant ? showVariant() : changed();
  };
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    location.hash = `/${runPath(await startRun(configOf(form)))}`;
  };

  const what = h(
    "div",
    {},
    h("h2", {}, "Variant"),
    field("Rules", variant),
    about,
    h("h2", {}, "Features"),
    h("div", { class: "row" }, button("All", tick(true)), button("None", tick(false))),
    features,
  );
  const how = h(
    "div",
    { class: "sticky" },
    h("h2", {}, "Design and limits"),
    h("div", { class: "fields" }, field("Design", design), gamesField, agentsField),
    aboutDesign,
    h(
      "div",
      { class: "fields" },
      field("Limit for each move", limit),
      field("Amount", amount),
      field("Weights", select("weights", ["equal", "tuned"])),
      field("Search", select("search", ["plain", "full"])),
      field("Most plies", numberInput("max_plies", 300, 1)),
      field("Seed", numberInput("seed", 1, 0)),
    ),
    h(
      "label",
      { class: "check" },
      h("input", { type: "checkbox", name: "keep_running" }),
      "Keep running when this tab is closed",
    ),
    h(
      "div",
      { class: "panel" },
      h("h3", {}, "Estimate"),
      forecast,
      h("h3", {}, "The same from a shell"),
      command,
      h("button", { class: "button main" }, "Start"),
    ),
  );
  /** @type {HTMLFormElement} */
  const form = h("form", { class: "columns", onchange, onsubmit }, what, how);
  fill(main, h("h1", {}, "New experiment"), form);
  showDesign();
  await showVariant();
}
