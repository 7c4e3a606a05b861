// A game that is being played.

import { annotate } from "../annotate.js";
import { post } from "../api.js";
import { Board } from "../board/board.js";
import { PASS, moveForm, moveRows } from "../board/moves.js";
import { stepButtons } from "../board/steps.js";
import { button, complain, fill, h, isAbort, save, settled } from "../dom.js";

/** @typedef {import("../board/moves.js").State} State */
/**
 * @typedef {object} Setup
 * @property {{ players: string[] }} game What a request says of it.
 * @property {object} opponent
 * @property {import("../board/pieces.js").Color} human
 * @property {State} start
 */

export class Contest {
  #status = h("h2", { id: "status", "aria-live": "polite" });
  #history = h("div", { class: "moves", tabindex: 0, role: "group", "aria-label": "The moves" });
  #retry = h("div", { class: "row", hidden: true });
  #board = new Board((uci) => this.#attempt([...this.#moves, uci]));
  #resign = button("Resign", () => this.#attempt(this.#moves, true));

  /** The number of moves that the board shows. */
  ply = 0;
  /** @type {string[]} */
  #moves = [];
  #isFlipped = false;
  #thinking = new AbortController();
  #state;
  #setup;
  #visit;
  #lookBack;

  /**
   * @param {Setup} setup
   * @param {import("../dom.js").Visit} visit
   */
  constructor(setup, visit) {
    this.#setup = setup;
    this.#visit = visit;
    this.#state = setup.start;
    this.#lookBack = settled(0, visit.signal, async (signal) => {
      if (this.ply === this.#moves.length) return;
      /** @type {State} */
      const earlier = await post("position", { ...setup.game, moves: this.#moves.slice(0, this.ply) }, signal);
      if (this.ply === earlier.written.length) this.#draw(earlier.position, []);
    });
  }

  /** The moves that are the user's to choose from. */
  get #legal() {
    const { position, legal } = this.#state;
    return position.turn === this.#setup.human && legal[0]?.uci !== PASS ? legal : [];
  }

  #task() {
    const { position, result, ending } = this.#state;
    if (this.ply < this.#moves.length) return "An earlier position. Go to the last to play on.";
    if (result) return `Game over: ${result}, ${ending}.`;
    if (this.#legal.length === 0) return "Thinking…";
    return `${position.check ? "Check. " : ""}${position.points ? "Pick a piece below the board, and place it." : "Your move."}`;
  }

  /**
   * @param {import("../board/board.js").View} view
   * @param {import("../board/board.js").Move[]} legal
   */
  #draw(view, legal) {
    const { game, human, start } = this.#setup;
    const bottom = (human === "white") === this.#isFlipped ? "black" : "white";
    this.#board.show({ kit: start.kit, view, players: game.players, bottom, legal });
  }

  /** @param {number} ply */
  go(ply) {
    this.ply = Math.max(0, Math.min(this.#moves.length, ply));
    if (this.ply === this.#moves.length) this.#draw(this.#state.position, this.#legal);
    this.#lookBack();

    this.#history.querySelectorAll("button").forEach((move, index) => {
      move.ariaCurrent = index + 1 === this.ply ? "step" : null;
    });
    fill(this.#status, this.#task());
  }

  back() {
    this.go(this.ply - 1);
  }

  flip() {
    this.#isFlipped = !this.#isFlipped;
    this.go(this.ply);
  }

  /**
   * @param {string[]} moves
   * @param {State} state
   */
  #show(moves, state) {
    const { query } = this.#visit;
    this.#moves = moves;
    this.#state = state;
    query.set("moves", moves.join(" "));
    if (state.ending === "resignation") query.set("resigned", "true");
    else query.delete("resigned");
    history.replaceState(null, "", `#/play?${query}`);

    const cells = state.written.map((text, index) => h("button", { onclick: () => this.go(index + 1) }, text));
    fill(this.#history, moveRows(this.#setup.start.position.fen, cells)).scrollTop = this.#history.scrollHeight;
    this.#resign.disabled = Boolean(state.result);
    this.go(moves.length);
  }

  /**
   * Shows the game after some moves, and plays on for as long as the move is not the user's to choose.
   * @param {string[]} moves
   * @param {boolean} resigns
   * @param {AbortSignal} signal
   * @returns {Promise<void>}
   */
  async #advance(moves, resigns, signal) {
    const { game, opponent, human } = this.#setup;
    this.#show(moves, await post("position", { ...game, moves, resigned: resigns ? human : null }, signal));
    if (this.#state.result || this.#legal.length > 0) return;

    const [first] = this.#state.legal;
    /** @type {{ uci: string }} */
    const reply = first?.uci === PASS ? first : await post("move", { ...game, ...opponent, moves }, signal);
    return this.#advance([...moves, reply.uci], false, signal);
  }

  /**
   * Goes on from some moves. If a request fails they can be tried again, and unless they are kept, the game is as it was.
   * @param {string[]} moves
   */
  async #attempt(moves, resigns = false, areKept = false) {
    const before = { moves: this.#moves, state: this.#state };
    this.#thinking.abort();
    this.#thinking = new AbortController();
    this.#retry.hidden = true;

    try {
      await this.#advance(moves, resigns, AbortSignal.any([this.#visit.signal, this.#thinking.signal]));
    } catch (error) {
      if (isAbort(error)) return;
      complain(error);
      if (!areKept) this.#show(before.moves, before.state);

      const isTakenBack = !areKept && this.#legal.length > 0;
      fill(this.#status, isTakenBack ? "That failed, and was taken back." : "The game cannot go on.");
      const again = button("Try again", () => this.#attempt(moves, resigns, areKept), { class: "button main" });
      fill(this.#retry, again).hidden = false;
    }
  }

  /** @param {string[]} moves Those of the address. */
  resume(moves) {
    this.#draw(this.#state.position, []);
    return this.#attempt(moves, this.#visit.query.has("resigned"), true);
  }

  #undo() {
    const { human, start } = this.#setup;
    if (this.#state.ending === "resignation") return this.#attempt(this.#moves);

    const isChosen = (/** @type {string} */ move, /** @type {number} */ ply) =>
      move !== PASS && (ply % 2 === 0) === (start.position.turn === human);
    const last = this.#moves.findLastIndex(isChosen);
    return last >= 0 && this.#attempt(this.#moves.slice(0, last));
  }

  /**
   * Its part of a page.
   * @param {HTMLElement} form
   */
  columns(form) {
    const entry = moveForm(
      () => (this.ply === this.#moves.length ? this.#legal : []),
      (uci) => this.#attempt([...this.#moves, uci]),
    );
    const actions = h(
      "div",
      { class: "row" },
      button("Undo", () => this.#undo()),
      this.#resign,
      button("Export PGN", () => save("game.pgn", this.#state.pgn)),
      button("Annotate", () => annotate(this.#state.pgn)),
    );

    const left = h("div", {}, this.#board.element, h("div", { class: "row" }, stepButtons(this, this.#visit.signal)));
    const right = h("div", {}, this.#status, this.#retry, this.#history, entry, actions, form);
    return h("div", { class: "columns" }, left, right);
  }
}
