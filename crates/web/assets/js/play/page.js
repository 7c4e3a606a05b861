// The page of a game against the engine or an agent, and its form. The address holds the game, so a reload keeps it.

import { get, post, variantPath } from "../api.js";
import { sideName } from "../board/pieces.js";
import { featureChecks, variantSelect } from "../choices.js";
import { FieldError, fill, h, list } from "../dom.js";
import { blame, field, numberInput, select, submitting, textOf, wholeNumber } from "../form.js";
import { Contest } from "./contest.js";

const MOVE_TIME = 500;
const RATINGS = [600, 3000];
const MAX_SKILL = 20;
const MAX_DEPTH = 12;

/**
 * What a request says of the opponent, and its name.
 * @param {HTMLFormElement} form
 * @returns {[object, string]}
 */
function opponentOf(form) {
  if (textOf(form, "opponent") === "rated") {
    const elo = wholeNumber(form, "elo", RATINGS[0], RATINGS[1]);
    return [{ elo, movetime: MOVE_TIME }, `assay, rated ${elo}`];
  } else if (textOf(form, "opponent") === "engine") {
    const skill = wholeNumber(form, "skill", 0, MAX_SKILL);
    return [{ skill, movetime: MOVE_TIME }, `assay, skill ${skill}`];
  }

  const features = new FormData(form).getAll("feature").map(String);
  if (features.length === 0) throw new FieldError("features", "tick at least one feature");
  const depth = wholeNumber(form, "depth", 1, MAX_DEPTH);
  return [{ features, weights: "equal", depth }, `Agent: ${features.join(", ")}`];
}

/**
 * The game and the opponent that the form asks for, and the start position, which shows that they are sound.
 * @param {HTMLFormElement} form
 * @param {number} seed
 * @param {AbortSignal} signal
 */
async function checkedSetup(form, seed, signal) {
  const [opponent, name] = opponentOf(form);
  /** @type {import("../board/pieces.js").Color} */
  const human = textOf(form, "color") === "black" ? "black" : "white";
  const players = human === "white" ? ["You", name] : [name, "You"];
  const game = { variant: textOf(form, "variant"), fen: textOf(form, "fen") || null, seed, players };

  /** @type {import("../board/moves.js").State} */
  const start = await post("position", game, signal);
  return { game, opponent, human, start };
}

/**
 * The form that sets up a new game, filled in with the one in the address.
 * @param {URLSearchParams} query
 * @param {string} chosen The variant.
 * @param {AbortSignal} signal
 */
async function setupForm(query, chosen, signal) {
  const variant = await variantSelect(chosen, signal);
  /** @type {[string, string][]} */
  const opponents = [
    ["rated", "A rating"],
    ["engine", "A skill level"],
    ["agent", "An agent"],
  ];
  const opponent = select("opponent", opponents, query.get("opponent") ?? (query.has("skill") ? "engine" : null));
  const elo = field(`Rating, ${RATINGS.join(" to ")}`, numberInput("elo", query.get("elo") ?? 1200));
  const sides = select("color", ["white", "black"], query.get("color"));
  const skill = field(`Skill, 0 to ${MAX_SKILL}`, numberInput("skill", query.get("skill") ?? 5));
  const depth = field("Depth", numberInput("depth", query.get("depth") ?? 2));
  const checks = h("div", { class: "keys", "data-fields": "features", tabindex: -1 });
  const rules = h("div");

  const showOpponent = () => {
    elo.hidden = opponent.value !== "rated";
    skill.hidden = opponent.value !== "engine";
    depth.hidden = checks.hidden = opponent.value !== "agent";
  };
  const isTicked = (/** @type {import("../api.js").Feature} */ { name, classic }) => {
    const box = checks.querySelector(`[value=${name}]`);
    if (box instanceof HTMLInputElement) return box.checked;
    // That feature is a control for experiments, and would cancel the one that it mirrors.
    return query.has("feature") ? query.getAll("feature").includes(name) : classic && name !== "negative_material";
  };
  const showVariant = async () => {
    /** @type {import("../api.js").Variant} */
    const described = await get(variantPath(variant.value), signal);
    fill(rules, list(described.rules));
    /** @type {import("../board/moves.js").State} */
    const { kit } = await post("position", { variant: variant.value }, signal);
    sides.options[0].text = sideName(kit, "white");
    sides.options[1].text = sideName(kit, "black");
    fill(checks, await featureChecks(variant.value, isTicked, signal));
  };

  const onsubmit = submitting(async (form) => {
    const seed = Math.floor(Math.random() * 1e9);
    await checkedSetup(form, seed, signal);

    const entries = Array.from(new FormData(form), ([name, value]) => [name, String(value)]);
    const kept = entries.filter(([name, value]) => value !== "" && (name !== "feature" || opponent.value === "agent"));
    location.hash = `/play?${new URLSearchParams([...kept, ["seed", String(seed)]])}`;
  });
  const color = field("You play", sides);
  const form = h(
    "form",
    { class: "panel", onsubmit, onchange: ({ target }) => (target === variant ? showVariant() : showOpponent()) },
    h("div", { class: "fields" }, field("Variant", variant), color, field("Against", opponent), elo, skill, depth),
    checks,
    field("From a FEN, if you like", h("input", { name: "fen", value: query.get("fen") })),
    h("div", { class: "row" }, h("button", { class: "button main" }, "New game")),
    h("details", {}, h("summary", {}, "The rules"), rules),
  );

  showOpponent();
  await showVariant();
  return form;
}

/** @param {import("../dom.js").Visit} visit */
export async function playPage(visit) {
  const { main, query, signal } = visit;
  /** @type {import("../api.js").Variant} */
  const { name } = await get(variantPath(query.get("variant") ?? "chess"), signal);
  const form = await setupForm(query, name, signal);
  const heading = h("h1", {}, `Play ${name}`);

  const setup = await checkedSetup(form, Number(query.get("seed")) >>> 0 || 1, signal).catch((error) => {
    blame(form, error);
  });
  if (!setup) return void fill(main, heading, h("p", {}, "This game cannot be set up."), form);

  const contest = new Contest(setup, visit);
  fill(main, heading, contest.columns(form));
  contest.resume((query.get("moves") ?? "").split(" ").filter(Boolean));
}
