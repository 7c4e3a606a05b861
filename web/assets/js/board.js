// The board, with each side's name, pocket, checks and points. It knows no rules: the server lists the legal moves.

import { Chessground } from "../vendor/chessground.min.js";
import { fill, h } from "./dom.js";

/** @typedef {import("@lichess-org/chessground/types").Key} Key */
/** @typedef {import("@lichess-org/chessground/types").Role} Role */
/** @typedef {"white" | "black"} Color */
/** @typedef {{ uci: string, from: Key | null, to: Key | null, drop: Role | null, promotion: Role | null }} Move */
/**
 * @typedef {object} View
 * @property {string} fen
 * @property {string | null} diagram
 * @property {Color} turn
 * @property {boolean} check
 * @property {string | null} san
 * @property {Key[]} last_move
 * @property {Key[]} exploded
 * @property {Key[]} goal
 * @property {Record<Color, Record<string, number>> | null} pockets
 * @property {Record<Color, number> | null} checks_left
 * @property {Record<Color, number> | null} points
 * @property {Record<string, number> | null} prices
 */
/** @typedef {{ players: string[], bottom?: Color, legal?: Move[] }} Scene */

/**
 * @param {string} role
 * @param {Color} color
 * @param {import("./dom.js").Attributes} attributes
 * @param {number} [figure]
 */
function man(role, color, attributes, figure) {
  const piece = document.createElement("piece");
  piece.className = `${role} ${color}`;
  return h(
    "button",
    { type: "button", class: "man", "aria-label": `${color} ${role}`, ...attributes },
    piece,
    figure !== undefined && h("small", {}, figure),
  );
}

/**
 * Moves in numbered rows.
 * @param {string} startFen
 * @param {HTMLElement[]} moves
 */
export function moveRows(startFen, moves) {
  const fields = startFen.split(" ");
  const cells = fields[1] === "b" ? [h("span", {}, "…"), ...moves] : moves;
  return cells.flatMap((cell, index) =>
    index % 2 ? [cell] : [h("span", { class: "muted" }, Number(fields.at(-1)) + index / 2), cell],
  );
}

export class Board {
  #squares = h("div", { class: "board" });
  #seats = [h("div", { class: "cg-wrap seat" }), h("div", { class: "cg-wrap seat" })];
  #promotion = h("div", { class: "cg-wrap promotion", hidden: true, onclick: () => this.#draw() });
  #diagram = h("pre", { class: "diagram", hidden: true });
  element = h(
    "div",
    { class: "table" },
    this.#seats[0],
    h("div", { class: "frame" }, this.#squares, this.#diagram, this.#promotion),
    this.#seats[1],
  );
  /** @type {import("@lichess-org/chessground/api").Api | undefined} */
  #ground;
  /** @type {[View, Scene] | undefined} */
  #shown;
  /** @type {string | null} The kind of man that the next click drops. */
  #held = null;
  #onMove;

  /** @param {(uci: string) => unknown} onMove */
  constructor(onMove = () => {}) {
    this.#onMove = onMove;
    // The board remembers where it is on the page, and what stands above it may have changed since.
    for (const kind of ["mousedown", "touchstart"]) {
      this.element.addEventListener(kind, () => this.#ground?.state.dom.bounds.clear(), {
        capture: true,
        passive: true,
      });
    }
  }

  /**
   * @param {View} view
   * @param {Scene} scene
   */
  show(view, scene) {
    [this.#shown, this.#held] = [[view, scene], null];
    this.#draw();
  }

  /** @param {(move: Move) => boolean} fits */
  #play(fits) {
    const [view, { legal = [] }] = this.#shown ?? [undefined, { legal: [] }];
    const moves = legal.filter(fits);
    if (!view || moves.length === 0) return this.#draw();
    if (moves.length === 1) return this.#onMove(moves[0].uci);
    const choose = (/** @type {Move} */ move) => (/** @type {Event} */ event) => {
      event.stopPropagation();
      this.#promotion.hidden = true;
      return this.#onMove(move.uci);
    };
    fill(
      this.#promotion,
      moves.map((move) => man(move.promotion ?? "pawn", view.turn, { onclick: choose(move) })),
    ).hidden = false;
  }

  #start() {
    return Chessground(this.#squares, {
      autoCastle: false,
      premovable: { enabled: false },
      drawable: { enabled: false, visible: false },
      animation: { duration: 150 },
      movable: {
        free: false,
        events: {
          after: (from, to) => this.#play((move) => move.from === from && move.to === to),
          afterNewPiece: (role, to) => this.#play((move) => move.drop === role && move.to === to),
        },
      },
      events: {
        select: (to) => {
          const held = this.#held;
          this.#held = null;
          if (held) this.#play((move) => move.drop === held && move.to === to);
        },
      },
    });
  }

  #draw() {
    if (!this.#shown) return;
    const [view, { players, bottom = "white", legal = [] }] = this.#shown;
    /** @type {Map<Key, Key[]>} */
    const dests = new Map();
    for (const { from, to } of legal) if (from && to) dests.set(from, [...(dests.get(from) ?? []), to]);
    this.#promotion.hidden = true;
    this.#diagram.textContent = view.diagram;
    this.#diagram.hidden = !view.diagram;
    this.#squares.style.display = view.diagram ? "none" : "";
    if (!view.diagram) this.#ground ??= this.#start();
    (view.diagram ? undefined : this.#ground)?.set({
      fen: view.fen.split(/[ []/)[0],
      orientation: bottom,
      turnColor: view.turn,
      check: view.check,
      lastMove: view.last_move,
      movable: { color: legal.length > 0 ? view.turn : undefined, dests },
      highlight: { custom: this.#marks(view, legal) },
    });
    /** @type {Color[]} */
    const colors = bottom === "white" ? ["black", "white"] : ["white", "black"];
    colors.forEach((color, place) => {
      const [checks, points] = [view.checks_left?.[color], view.points?.[color]];
      fill(
        this.#seats[place],
        h("b", { title: players[color === "white" ? 0 : 1] }, players[color === "white" ? 0 : 1]),
        checks !== undefined && h("span", { class: "badge" }, `${checks} ${checks === 1 ? "check" : "checks"} to win`),
        points !== undefined && h("span", { class: "badge" }, `${points} points left`),
        h("span", { class: "pocket" }, this.#pocket(view, color, color === view.turn ? legal : [], place === 1)),
      );
    });
  }

  /**
   * @param {View} view
   * @param {Move[]} legal
   */
  #marks(view, legal) {
    const targets = legal.flatMap(({ drop, to }) => (to && drop && drop === this.#held ? [to] : []));
    const kinds = Object.entries({ goal: view.goal, blast: view.exploded, target: targets });
    return new Map(
      kinds.flatMap(([kind, squares]) => squares.map((square) => /** @type {[Key, string]} */ ([square, kind]))),
    );
  }

  /**
   * The men that a side holds with their number, or in a draft those for sale with their price.
   * @param {View} view
   * @param {Color} color
   * @param {Move[]} legal
   * @param {boolean} isNear
   */
  #pocket(view, color, legal, isNear) {
    return Object.entries(view.pockets?.[color] ?? (isNear ? view.prices : null) ?? {}).map(([name, figure]) => {
      const role = legal.find((move) => move.drop === name)?.drop;
      const hold = (/** @type {Event} */ event) => {
        this.#held = name;
        this.#seats
          .flatMap((seat) => Array.from(seat.querySelectorAll(".man")))
          .forEach((other) => (other.ariaPressed = String(other === event.currentTarget)));
        this.#ground?.selectSquare(null);
        this.#ground?.set({ highlight: { custom: this.#marks(view, legal) } });
      };
      const drag = (/** @type {Event} */ event) => {
        if (!role || !(event instanceof MouseEvent)) return;
        hold(event);
        this.#ground?.dragNewPiece({ role, color }, event);
      };
      return man(name, color, { disabled: !role, onclick: hold, onmousedown: drag }, figure);
    });
  }
}
