// One game on an analysis board. The address holds the move and those tried after it, so a reload keeps them.

import { post } from "../api.js";
import { Board } from "./board.js";
import { moveForm, moveRows } from "./moves.js";
import { sideName } from "./pieces.js";
import { stepButtons } from "./steps.js";
import { contributions, graph, lineRows } from "./scores.js";
import { FieldError, announce, button, fill, h, settled } from "../dom.js";
import { field, select } from "../form.js";
import { playerLabel, signed } from "../words.js";

/**
 * @typedef {object} Game
 * @property {Record<string, string>} tags
 * @property {string} variant
 * @property {({ features: string[], weights: string } | null)[]} agents
 * @property {import("./pieces.js").Kit} kit
 * @property {import("./board.js").View[]} positions
 * @property {(number | null)[]} scores
 * @property {boolean[]} mates
 * @property {string} scored_by
 * @property {string} pgn
 */

/** @typedef {{ sign: string, better: string[] } | null} Slip A move that lost much, and what was better. */

const THINKING_TIME = 500;
/** @type {[string, string][]} */
const JUDGES = [
  ["0", "White's agent"],
  ["1", "Black's agent"],
  ["2", "Every feature, tuned"],
];

export class Analysis {
  board = new Board((uci) => this.tryMove(uci));
  entry = moveForm(
    () => this.#legal,
    (uci) => this.tryMove(uci),
  );
  score = h("span");
  trial = h("div", { class: "row", id: "trial", "aria-live": "polite" });
  slip = h("p", { id: "slip", "aria-live": "polite" });
  lines = h("div", { id: "lines" });
  features = h("div", { class: "scroll", tabindex: 0 });

  ply = 0;
  /** @type {string[]} */
  #tried = [];
  /** @type {import("./board.js").Move[]} */
  #legal = [];
  #isFlipped = false;
  #game;
  #slips;
  #signal;
  #moves;
  #look;
  #think;

  /**
   * @param {Game} game
   * @param {AbortSignal} signal
   * @param {Slip[]} slips
   */
  constructor(game, signal, slips = []) {
    this.#game = game;
    this.#slips = slips;
    this.#signal = signal;
    this.#look = settled(40, signal, (signal) => this.#lookAtPosition(signal));
    this.#think = settled(300, signal, (signal) => this.#askForLines(signal));

    const judges = JUDGES.filter((_, side) => game.agents[side] !== null);
    this.judge = select("judge", judges);
    this.judge.addEventListener("change", this.#look);

    this.#moves = game.positions
      .slice(1)
      .map(({ written }, index) => h("button", { onclick: () => this.go(index + 1) }, written, slips[index]?.sign));
    this.list = h("div", { class: "moves" }, moveRows(game.positions[0].fen, this.#moves));
    this.curve = graph(game.scores, (ply) => this.go(ply));
  }

  get #request() {
    return { variant: this.#game.variant, fen: this.#game.positions[this.ply].fen, moves: this.#tried };
  }

  /** @param {import("./board.js").View} view */
  #draw(view) {
    const { kit, tags } = this.#game;
    const players = [tags.White ?? "?", tags.Black ?? "?"].map(playerLabel);
    this.board.show({ kit, view, players, bottom: this.#isFlipped ? "black" : "white", legal: this.#legal });
  }

  /** @param {AbortSignal} signal */
  async #lookAtPosition(signal) {
    /** @type {import("./moves.js").State | undefined} */
    const state = await post("position", this.#request, signal).catch((error) => {
      if (!(error instanceof FieldError) || this.#tried.length === 0) throw error;
      announce(`The moves that were tried are left out: ${error.message}.`);
      this.go(this.ply);
    });
    if (!state) return;

    const { position, legal, written, result, ending } = state;
    this.#legal = legal;
    this.#draw(written.length > 0 ? position : this.#game.positions[this.ply]);

    const end = result ? ` (${result}, ${ending})` : "";
    const back = button("Back to the game", () => this.go(this.ply));
    fill(this.trial, written.length > 0 && [h("span", {}, `Tried: ${written.join(" ")}${end}`), back]);

    const agent = this.#game.agents[Number(this.judge.value)];
    const explanation = await post("explain", { ...this.#request, ...agent }, signal);
    fill(this.features, contributions(explanation, sideName(this.#game.kit, "white")));
  }

  /** @param {AbortSignal} signal */
  async #askForLines(signal) {
    /** @type {import("./scores.js").Line[]} */
    const lines = await post("lines", { ...this.#request, movetime: THINKING_TIME }, signal);
    fill(
      this.lines,
      lineRows(lines, this.#game.kit.sides, (uci) => this.tryMove(uci)),
    );
  }

  #scoreHere() {
    const score = this.#game.scores[this.ply] ?? null;
    if (score === null || this.#tried.length > 0) return "";
    return ` Here: ${this.#game.mates[this.ply] ? `${sideName(this.#game.kit, score > 0 ? "white" : "black")} has a forced win` : signed(score)}.`;
  }

  /**
   * @param {number} ply
   * @param {string[]} tried The moves that leave the game there.
   */
  go(ply, tried = []) {
    const { positions } = this.#game;
    this.ply = Math.max(0, Math.min(positions.length - 1, Math.trunc(ply) || 0));
    this.#tried = tried;
    this.#legal = [];

    const query = new URLSearchParams({ ply: String(this.ply), ...(tried.length > 0 && { tried: tried.join(" ") }) });
    history.replaceState(null, "", `${location.hash.split("?")[0]}?${query}`);

    if (tried.length === 0 || !this.board.element.querySelector("piece")) this.#draw(positions[this.ply]);
    this.#moves.forEach((move, index) => (move.ariaCurrent = index + 1 === this.ply ? "step" : null));
    this.list.scrollTop = (this.#moves[this.ply - 1]?.offsetTop ?? 0) - this.list.clientHeight / 2;
    this.curve.point(this.ply);
    fill(this.score, this.#scoreHere());
    fill(this.lines, h("p", { class: "muted" }, "Thinking…"));
    // Until the new ones come, the table keeps its room and loses its figures.
    this.features.style.minHeight = `${this.features.offsetHeight}px`;
    fill(this.features);

    const slip = tried.length === 0 && this.#slips[this.ply - 1];
    fill(this.slip, slip && `${positions[this.ply].written}${slip.sign} Better was ${slip.better.join(" ")}.`);

    this.#look();
    this.#think();
  }

  /** @param {string} uci */
  tryMove(uci) {
    if (this.#legal.some((move) => move.uci === uci)) this.go(this.ply, [...this.#tried, uci]);
  }

  back() {
    if (this.#tried.length > 0) this.go(this.ply, this.#tried.slice(0, -1));
    else this.go(this.ply - 1);
  }

  flip() {
    this.#isFlipped = !this.#isFlipped;
    this.go(this.ply, this.#tried);
  }

  /**
   * Its part of a page.
   * @param {HTMLElement[]} actions
   */
  columns(actions) {
    const { kit, scored_by: scorer } = this.#game;
    const left = h(
      "div",
      {},
      this.board.element,
      h("div", { class: "row" }, stepButtons(this, this.#signal), actions),
      this.trial,
      this.entry,
      h("p", { class: "muted wide" }, "Make a move to try it. Keys: ← → Home End, and F to flip."),
    );
    const right = h(
      "div",
      {},
      this.list,
      this.slip,
      this.curve.element,
      h("p", { class: "muted" }, `${sideName(kit, "white")}'s score, as given by ${scorer}.`, this.score),
      h("h2", {}, "The engine's lines"),
      this.lines,
      field("The position as judged by", this.judge),
      this.features,
    );
    return h("div", { class: "columns" }, left, right);
  }

  /** @param {URLSearchParams} query */
  resume(query) {
    this.go(Number(query.get("ply")), (query.get("tried") ?? "").split(" ").filter(Boolean));
  }
}
