// A game against an agent or the full engine. The address holds the game, so a reload keeps it.

import { get, post } from "./api.js";
import { Board, moveRows } from "./board.js";
import { button, featureChecks, field, fill, guarded, h, list, numberInput, save, select } from "./dom.js";

/**
 * @typedef {object} State
 * @property {import("./board.js").View} position
 * @property {import("./board.js").Move[]} legal
 * @property {string[]} sans
 * @property {string | null} result
 * @property {string | null} ending
 * @property {string} pgn
 */

const PASS = "0000";
const MOVE_TIME = 500;

/**
 * The form that sets up a new game.
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 */
async function setupForm(query, signal) {
  /** @type {import("./api.js").Variant[]} */
  const variants = await get("variants", signal);
  const variant = select(
    "variant",
    variants.map(({ name }) => name),
    query.get("variant"),
  );
  const opponent = select(
    "opponent",
    [
      ["engine", "The full engine"],
      ["agent", "An agent"],
    ],
    query.get("opponent"),
  );
  const skill = field("Skill, 0 to 20", numberInput("skill", Number(query.get("skill") ?? 5), 0));
  const [checks, rules] = [h("div", { class: "keys" }), h("div")];
  const depth = field("Depth", numberInput("depth", Number(query.get("depth") ?? 2), 1));
  const showOpponent = () => {
    skill.hidden = opponent.value === "agent";
    depth.hidden = checks.hidden = !skill.hidden;
  };
  const showVariant = async () => {
    fill(rules, list(variants[variant.selectedIndex].rules));
    fill(checks, featureChecks(await get(`features?variant=${encodeURIComponent(variant.value)}`, signal)));
  };
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const chosen = Array.from(new FormData(form), ([name, value]) => [name, String(value)]);
    const kept = chosen.filter(([name, value]) => value !== "" && (name !== "feature" || opponent.value === "agent"));
    location.hash = `/play?${new URLSearchParams([...kept, ["seed", String(Math.floor(Math.random() * 1e9))]])}`;
  };
  const color = field("You play", select("color", ["white", "black"], query.get("color")));
  const start = field("From a FEN, if you like", h("input", { name: "fen", value: query.get("fen") }));
  /** @type {HTMLFormElement} */
  const form = h(
    "form",
    { class: "panel", onsubmit, onchange: ({ target }) => (target === variant ? showVariant() : showOpponent()) },
    h("div", { class: "fields" }, field("Variant", variant), color, field("Against", opponent), skill, depth),
    checks,
    start,
    h("div", { class: "row" }, h("button", { class: "button main" }, "New game")),
    h("details", {}, h("summary", {}, "The rules"), rules),
  );
  showOpponent();
  await showVariant();
  if (query.has("feature"))
    checks.querySelectorAll("input").forEach((box) => (box.checked = query.getAll("feature").includes(box.value)));
  return form;
}

/** @param {import("./dom.js").Visit} visit */
export async function playPage({ main, query, signal }) {
  const [human, isAgent] = [
    /** @type {import("./board.js").Color} */ (query.get("color") === "black" ? "black" : "white"),
    query.get("opponent") === "agent",
  ];
  const opponent = isAgent
    ? { features: query.getAll("feature"), weights: "equal", depth: Number(query.get("depth") ?? 2) }
    : { skill: Number(query.get("skill") ?? 5), movetime: MOVE_TIME };
  const name = isAgent ? `Agent: ${query.getAll("feature").join(", ")}` : `assay, skill ${opponent.skill}`;
  const players = human === "white" ? ["You", name] : [name, "You"];
  const game = {
    variant: query.get("variant") ?? "chess",
    fen: query.get("fen"),
    seed: Number(query.get("seed") ?? 1),
    players,
  };
  /** @type {State} */
  let state;
  let [moves, thinking] = [(query.get("moves") ?? "").split(" ").filter(Boolean), new AbortController()];
  const [status, history] = [h("h3", { id: "status", "aria-live": "polite" }), h("div", { class: "moves" })];
  const board = new Board(guarded((uci) => advance([...moves, uci])));

  /**
   * Shows the game after some moves, and plays on for as long as the move is not the user's to choose.
   * @param {string[]} played
   * @returns {Promise<void>}
   */
  async function advance(played) {
    thinking.abort();
    thinking = new AbortController();
    const current = AbortSignal.any([signal, thinking.signal]);
    state = await post("position", { ...game, moves: played }, current);
    moves = played;
    query.set("moves", moves.join(" "));
    window.history.replaceState(null, "", `#/play?${query}`);
    const { position, legal, sans, result, ending } = state;
    const mustPass = legal[0]?.uci === PASS;
    const isOurs = position.turn === human && !mustPass;
    board.show(position, { players, bottom: human, legal: isOurs ? legal : [] });
    fill(
      history,
      moveRows(
        start.position.fen,
        sans.map((san) => h("span", {}, san === PASS ? "pass" : san)),
      ),
    ).scrollTop = 1e6;
    const task = position.points
      ? "Pick a man below the board, and place it."
      : position.check
        ? "Check. Your move."
        : "Your move.";
    fill(status, result ? `Game over: ${result}, ${ending}.` : isOurs ? task : "Thinking…");
    if (result || isOurs) return;
    /** @type {{ uci: string }} */
    const reply = mustPass ? legal[0] : await post("move", { ...game, ...opponent, moves }, current);
    return advance([...moves, reply.uci]);
  }

  const undo = () => {
    const isChosen = (/** @type {string} */ move, /** @type {number} */ ply) =>
      move !== PASS && (ply % 2 === 0) === (start.position.turn === human);
    const last = moves.findLastIndex(isChosen);
    return last >= 0 && advance(moves.slice(0, last));
  };
  const actions = h(
    "div",
    { class: "row" },
    button("Undo", undo),
    button("Export PGN", () => save("game.pgn", state.pgn)),
  );
  fill(
    main,
    h("h1", {}, `Play ${game.variant}`),
    h(
      "div",
      { class: "columns" },
      board.element,
      h("div", {}, status, history, actions, await setupForm(query, signal)),
    ),
  );
  /** @type {State} */
  const start = await post("position", game, signal);
  guarded(advance)(moves);
}
