// The board, with each side's name, pocket, checks and points. It knows no rules: the server lists the legal moves.

import { button, fill, guarded, h } from "../dom.js";
import { counted } from "../words.js";
import { question } from "./choice.js";
import { Grid } from "./grid.js";
import { pieceButton, pieceOf, placementOf, sideName, tokenOf } from "./pieces.js";

/** @typedef {import("./pieces.js").Color} Color */
/**
 * @typedef {object} Move
 * @property {string} uci
 * @property {string} san
 * @property {string} written
 * @property {string | null} from
 * @property {string | null} to
 * @property {string | null} also_to
 * @property {string | null} drop
 * @property {string | null} promotion
 * @property {string | null} gate
 * @property {boolean} is_pass
 */
/**
 * @typedef {object} View
 * @property {string} fen
 * @property {Color} turn
 * @property {boolean} check
 * @property {string | null} checked
 * @property {string | null} written
 * @property {string[]} last_move
 * @property {string[]} exploded
 * @property {string[]} goal
 * @property {Record<Color, Record<string, number>> | null} pockets
 * @property {Record<Color, number> | null} checks_left
 * @property {Record<Color, number> | null} points
 * @property {Record<string, number> | null} prices
 */
/**
 * @typedef {object} Scene
 * @property {import("./pieces.js").Kit} kit
 * @property {View} view
 * @property {string[]} players
 * @property {(string | null)[]} [remarks] What stands beside White's and Black's names.
 * @property {Color} [bottom]
 * @property {Move[]} [legal]
 * @property {Record<string, string[]>} [marks] Further classes, each with its squares.
 */

/**
 * Where a move starts: a square, or the name of a piece in the pocket.
 * @param {Move} move
 */
function sourceOf(move) {
  return move.from ?? move.drop;
}

export class Board {
  #grid = new Grid((square, event) => this.#click(square, event));
  #seats = [h("div", { class: "seat" }), h("div", { class: "seat" })];
  #choice = h("div", { class: "promotion", hidden: true });
  element = h(
    "div",
    { class: "table" },
    this.#seats[0],
    h("div", { class: "frame" }, this.#grid.element, this.#choice),
    this.#seats[1],
  );

  /** @type {Scene | undefined} */
  #scene;
  /** @type {string | null} The source of the next move. */
  #held = null;
  /** @type {string | null} What the press before the next click has taken up. */
  #pressed = null;
  /** @type {string | null} Where a piece has just been dragged to, so that it need not slide there. */
  #dropped = null;
  #onMove;

  /** @param {(uci: string) => unknown} onMove */
  constructor(onMove = () => {}) {
    this.#onMove = guarded(onMove);
    this.#grid.element.addEventListener("pointerdown", (event) => this.#press(event));
    this.#choice.addEventListener("click", () => this.#hold(null));
    this.element.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape") return;
      if (!this.#choice.hidden) this.#grid.focus(this.#scene?.view.last_move[1] ?? "a1");
      this.#hold(null);
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    const { kit, view, bottom = "white" } = scene;
    const before = this.#scene?.view;
    this.#scene = scene;
    this.#grid.show(kit, placementOf(view.fen, kit.ranks), bottom === "black");

    const [from, to] = view.last_move;
    const follows = before && before.turn !== view.turn && placementOf(before.fen, kit.ranks).has(from);
    if (follows && to && to !== this.#dropped) this.#grid.slide(from, to);
    this.#dropped = null;

    this.#seat(this.#seats[0], scene, bottom === "white" ? "black" : "white", false);
    this.#seat(this.#seats[1], scene, bottom, true);
    this.#hold(null);
  }

  get #legal() {
    return (this.#scene?.legal ?? []).filter((move) => !move.is_pass);
  }

  /**
   * The held piece's moves to a square. Castling is also made by its other gesture, where that is no other move.
   * @param {string} square
   */
  #movesTo(square) {
    const moves = this.#legal.filter((move) => this.#held && sourceOf(move) === this.#held);
    const plain = moves.filter((move) => move.to === square);
    return plain.length > 0 ? plain : moves.filter((move) => move.also_to === square);
  }

  /** @param {string | null} source */
  #hold(source) {
    if (!this.#scene) return;
    const { view } = this.#scene;
    const moves = this.#legal.filter((move) => source && sourceOf(move) === source);
    this.#held = moves.length > 0 ? source : null;
    this.#choice.hidden = true;

    this.#grid.mark({
      ...this.#scene.marks,
      goal: view.goal,
      last: view.last_move,
      blast: view.exploded,
      checked: [view.checked],
      movable: this.#legal.map((move) => move.from),
      selected: [this.#held],
      target: moves.flatMap((move) => [move.to, move.also_to]),
    });
    for (const piece of this.element.querySelectorAll(".seat .piece:enabled")) {
      piece.ariaPressed = String(piece.getAttribute("data-piece") === this.#held);
    }
  }

  /** @param {Move[]} moves They share their squares. */
  #play(moves) {
    if (!this.#scene) return;
    this.#hold(null);
    if (moves.length === 1) return this.#onMove(moves[0].uci);

    const choose = (/** @type {Move} */ { uci, to }) => {
      if (this.#choice.querySelector(":focus-visible")) this.#grid.focus(to);
      this.#onMove(uci);
    };
    fill(this.#choice, h("div", { class: "panel" }, question(this.#scene, moves, choose))).hidden = false;
    this.#choice.querySelector("button")?.focus({ preventScroll: true });
  }

  /**
   * @param {string} square
   * @param {Event} event
   */
  #click(square, event) {
    const isByKey = event instanceof MouseEvent && event.detail === 0;
    if (!isByKey && square === this.#pressed) return;

    const moves = this.#movesTo(square);
    if (moves.length > 0) this.#play(moves);
    else this.#hold(square === this.#held ? null : square);
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const square = this.#grid.squareOf(event.target);
    this.#pressed = null;
    if (!this.#scene || !square || event.button !== 0 || !this.#legal.some((move) => move.from === square)) return;
    if (square !== this.#held && this.#movesTo(square).length > 0) return;

    if (square !== this.#held) this.#pressed = square;
    const { kit, view } = this.#scene;
    this.#drag(square, pieceOf(kit, placementOf(view.fen, kit.ranks).get(square) ?? "?").picture);
  }

  /**
   * Has a picture follow the pointer, and moves to the square on which it is let go.
   * @param {string} source
   * @param {HTMLElement} picture
   */
  #drag(source, picture) {
    this.#hold(source);
    const ghost = h("div", { class: "ghost cg-wrap" }, picture);
    const dragging = new AbortController();

    const follow = (/** @type {PointerEvent} */ { clientX, clientY }) => {
      Object.assign(ghost.style, { left: `${clientX}px`, top: `${clientY}px` });
      this.element.append(ghost);
    };
    const release = (/** @type {PointerEvent} */ { type, clientX, clientY }) => {
      dragging.abort();
      ghost.remove();
      const square = this.#grid.squareOf(document.elementFromPoint(clientX, clientY));
      const moves = type === "pointerup" && square && square !== source ? this.#movesTo(square) : [];
      if (moves.length > 0) this.#dropped = square;
      if (moves.length > 0) this.#play(moves);
    };

    const { signal } = dragging;
    addEventListener("pointermove", follow, { signal });
    addEventListener("pointerup", release, { signal });
    addEventListener("pointercancel", release, { signal });
  }

  /**
   * @param {HTMLElement} seat
   * @param {Scene} scene
   * @param {Color} color
   * @param {boolean} isNear
   */
  #seat(seat, { kit, view, players, remarks = [], legal = [] }, color, isNear) {
    const side = color === "white" ? 0 : 1;
    const checks = view.checks_left?.[color];
    const points = view.points?.[color];
    const badges = [
      !["White", "Black", players[side]].includes(sideName(kit, color)) && sideName(kit, color),
      remarks[side],
      checks !== undefined && `${counted(checks, "check")} to win`,
      points !== undefined && `${counted(points, "point")} left`,
    ];

    // The pieces that a side holds, with their number; or in a draft those for sale, with their price.
    const stock =
      view.pockets?.[color] ?? (isNear || (color === view.turn && legal.length > 0) ? view.prices : null) ?? {};
    const pieces = Object.entries(stock).map(([name, figure]) => {
      const token = tokenOf(kit, name, color);
      const canDrop = color === view.turn && legal.some((move) => move.drop === name);
      const onpointerdown = () => canDrop && this.#drag(name, pieceOf(kit, token).picture);
      const onclick = () => this.#hold(name);
      return pieceButton(kit, token, { "data-piece": name, disabled: !canDrop, onpointerdown, onclick }, figure);
    });

    const pass = color === view.turn && legal.find((move) => move.is_pass);
    fill(
      seat,
      h("b", { title: players[side] }, players[side]),
      badges.map((text) => (text ? h("span", { class: "badge" }, text) : null)),
      pass && button("Pass", () => this.#onMove(pass.uci)),
      h("span", { class: "pocket" }, pieces),
    );
  }
}
