// A game against an agent or the full engine. The address holds the game, so a reload keeps it.

import { get, post, variantPath } from "./api.js";
import { Board } from "./board/board.js";
import { PASS, moveForm, moveRows } from "./board/moves.js";
import { featureChecks, variantSelect } from "./choices.js";
import { button, complain, fill, h, isAbort, list, save } from "./dom.js";
import { blame, field, numberInput, select, submitting, textOf, wholeNumber } from "./form.js";

/** @typedef {import("./board/moves.js").State} State */

const MOVE_TIME = 500;
const MAX_SKILL = 20;
const MAX_DEPTH = 12;

/**
 * The game and the opponent that the form asks for, and the start position, which shows that they are sound.
 * @param {HTMLFormElement} form
 * @param {number} seed
 * @param {AbortSignal} signal
 */
async function checkedSetup(form, seed, signal) {
  const features = new FormData(form).getAll("feature").map(String);
  const opponent =
    textOf(form, "opponent") === "agent"
      ? { features, weights: "equal", depth: wholeNumber(form, "depth", 1, MAX_DEPTH) }
      : { skill: wholeNumber(form, "skill", 0, MAX_SKILL), movetime: MOVE_TIME };

  /** @type {import("./board/pieces.js").Color} */
  const human = textOf(form, "color") === "black" ? "black" : "white";
  const name = opponent.features ? `Agent: ${features.join(", ")}` : `assay, skill ${opponent.skill}`;
  const players = human === "white" ? ["You", name] : [name, "You"];
  const game = { variant: textOf(form, "variant"), fen: textOf(form, "fen") || null, seed, players };

  /** @type {State} */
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
    ["engine", "The full engine"],
    ["agent", "An agent"],
  ];
  const opponent = select("opponent", opponents, query.get("opponent"));
  const skill = field(`Skill, 0 to ${MAX_SKILL}`, numberInput("skill", query.get("skill") ?? 5));
  const depth = field("Depth", numberInput("depth", query.get("depth") ?? 2));
  const checks = h("div", { class: "keys" });
  const rules = h("div");

  const showOpponent = () => {
    skill.hidden = opponent.value === "agent";
    depth.hidden = checks.hidden = !skill.hidden;
  };
  const isTicked = (/** @type {import("./api.js").Feature} */ { name, classic }) => {
    const box = checks.querySelector(`[value=${name}]`);
    if (box instanceof HTMLInputElement) return box.checked;
    // That feature is a control for experiments, and would cancel the one that it mirrors.
    return query.has("feature") ? query.getAll("feature").includes(name) : classic && name !== "negative_material";
  };
  const showVariant = async () => {
    /** @type {import("./api.js").Variant} */
    const described = await get(variantPath(variant.value), signal);
    fill(rules, list(described.rules));
    fill(checks, await featureChecks(variant.value, isTicked, signal));
  };

  const onsubmit = submitting(async (form) => {
    const seed = Math.floor(Math.random() * 1e9);
    await checkedSetup(form, seed, signal);

    const entries = Array.from(new FormData(form), ([name, value]) => [name, String(value)]);
    const kept = entries.filter(([name, value]) => value !== "" && (name !== "feature" || opponent.value === "agent"));
    location.hash = `/play?${new URLSearchParams([...kept, ["seed", String(seed)]])}`;
  });
  const color = field("You play", select("color", ["white", "black"], query.get("color")));
  const form = h(
    "form",
    { class: "panel", onsubmit, onchange: ({ target }) => (target === variant ? showVariant() : showOpponent()) },
    h("div", { class: "fields" }, field("Variant", variant), color, field("Against", opponent), skill, depth),
    checks,
    field("From a FEN, if you like", h("input", { name: "fen", value: query.get("fen") })),
    h("div", { class: "row" }, h("button", { class: "button main" }, "New game")),
    h("details", {}, h("summary", {}, "The rules"), rules),
  );

  showOpponent();
  await showVariant();
  return form;
}

class Contest {
  status = h("h2", { id: "status", "aria-live": "polite" });
  history = h("div", { class: "moves", tabindex: 0, role: "group", "aria-label": "The moves" });
  retry = h("div", { class: "row", hidden: true });
  board = new Board((uci) => this.attempt([...this.#moves, uci]));
  entry = moveForm(
    () => this.#legal,
    (uci) => this.attempt([...this.#moves, uci]),
  );

  /** @type {string[]} */
  #moves = [];
  #thinking = new AbortController();
  #state;
  #setup;
  #visit;

  /**
   * @param {Awaited<ReturnType<typeof checkedSetup>>} setup
   * @param {import("./dom.js").Visit} visit
   */
  constructor(setup, visit) {
    this.#setup = setup;
    this.#visit = visit;
    this.#state = setup.start;
  }

  /** The moves that are the user's to choose from. */
  get #legal() {
    const { position, legal } = this.#state;
    return position.turn === this.#setup.human && legal[0]?.uci !== PASS ? legal : [];
  }

  #task() {
    const { position, result, ending } = this.#state;
    if (result) return `Game over: ${result}, ${ending}.`;
    if (this.#legal.length === 0) return "Thinking…";
    return `${position.check ? "Check. " : ""}${position.points ? "Pick a piece below the board, and place it." : "Your move."}`;
  }

  /**
   * @param {string[]} moves
   * @param {State} state
   */
  #show(moves, state) {
    const { game, human, start } = this.#setup;
    this.#moves = moves;
    this.#state = state;
    this.#visit.query.set("moves", moves.join(" "));
    window.history.replaceState(null, "", `#/play?${this.#visit.query}`);

    this.board.show({ kit: state.kit, view: state.position, players: game.players, bottom: human, legal: this.#legal });
    const sans = state.sans.map((san) => h("span", {}, san === PASS ? "pass" : san));
    fill(this.history, moveRows(start.position.fen, sans)).scrollTop = this.history.scrollHeight;
    fill(this.status, this.#task());
  }

  /**
   * Shows the game after some moves, and plays on for as long as the move is not the user's to choose.
   * @param {string[]} moves
   * @param {AbortSignal} signal
   * @returns {Promise<void>}
   */
  async #advance(moves, signal) {
    const { game, opponent } = this.#setup;
    this.#show(moves, await post("position", { ...game, moves }, signal));
    if (this.#state.result || this.#legal.length > 0) return;

    const [first] = this.#state.legal;
    /** @type {{ uci: string }} */
    const reply = first?.uci === PASS ? first : await post("move", { ...game, ...opponent, moves }, signal);
    return this.#advance([...moves, reply.uci], signal);
  }

  /**
   * Goes on from some moves. If a request fails, the game is as it was before, and they can be tried again.
   * @param {string[]} moves
   */
  async attempt(moves) {
    const before = { moves: this.#moves, state: this.#state };
    this.#thinking.abort();
    this.#thinking = new AbortController();
    this.retry.hidden = true;

    try {
      await this.#advance(moves, AbortSignal.any([this.#visit.signal, this.#thinking.signal]));
    } catch (error) {
      if (isAbort(error)) return;
      complain(error);
      this.#show(before.moves, before.state);
      fill(this.status, this.#legal.length > 0 ? "That failed, and was taken back." : "The game cannot go on.");
      const again = button("Try again", () => this.attempt(moves), { class: "button main" });
      fill(this.retry, again).hidden = false;
    }
  }

  undo() {
    const { human, start } = this.#setup;
    const isChosen = (/** @type {string} */ move, /** @type {number} */ ply) =>
      move !== PASS && (ply % 2 === 0) === (start.position.turn === human);
    const last = this.#moves.findLastIndex(isChosen);
    return last >= 0 && this.attempt(this.#moves.slice(0, last));
  }

  exportPgn() {
    save("game.pgn", this.#state.pgn);
  }
}

/** @param {import("./dom.js").Visit} visit */
export async function playPage(visit) {
  const { main, query, signal } = visit;
  /** @type {import("./api.js").Variant} */
  const { name } = await get(variantPath(query.get("variant") ?? "chess"), signal);
  const form = await setupForm(query, name, signal);
  const heading = h("h1", {}, `Play ${name}`);

  const setup = await checkedSetup(form, Number(query.get("seed")) >>> 0 || 1, signal).catch((error) => {
    blame(form, error);
  });
  if (!setup) return void fill(main, heading, h("p", {}, "This game cannot be set up."), form);

  const contest = new Contest(setup, visit);
  const actions = h(
    "div",
    { class: "row" },
    button("Undo", () => contest.undo()),
    button("Export PGN", () => contest.exportPgn()),
  );
  const side = h("div", {}, contest.status, contest.retry, contest.history, contest.entry, actions, form);
  fill(main, heading, h("div", { class: "columns" }, contest.board.element, side));
  contest.attempt((query.get("moves") ?? "").split(" ").filter(Boolean));
}
