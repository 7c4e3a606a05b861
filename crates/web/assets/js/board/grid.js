// The squares of a board of any size, with their pieces and coordinates. The arrow keys go from one to the next.

import { fill, h } from "../dom.js";
import { pieceOf, squareName } from "./pieces.js";

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Grid {
  element = h("div", { class: "board cg-wrap", role: "group", "aria-label": "The board" });
  /** @type {HTMLButtonElement[][]} From the top left. */
  #rows = [];
  #layout = "";
  #onClick;

  /** @param {(square: string, event: Event) => unknown} onClick */
  constructor(onClick) {
    this.#onClick = onClick;
  }

  /**
   * The name of the square that an element is in.
   * @param {EventTarget | null} target
   */
  squareOf(target) {
    const square = target instanceof Element && this.element.contains(target) ? target.closest("[data-square]") : null;
    return square?.getAttribute("data-square") ?? null;
  }

  /**
   * @param {Event} event
   * @param {number} column
   * @param {number} row
   */
  #step(event, column, row) {
    const arrow = event instanceof KeyboardEvent && ARROWS[event.key];
    if (!arrow) return;

    event.preventDefault();
    event.stopPropagation();
    const next = this.#rows[row + arrow[1]]?.[column + arrow[0]];
    if (!next) return;

    this.#rows.flat().forEach((square) => (square.tabIndex = square === next ? 0 : -1));
    next.focus();
  }

  /**
   * @param {import("./pieces.js").Kit} kit
   * @param {boolean} isFlipped
   */
  #lay({ files, ranks }, isFlipped) {
    const fileAt = (/** @type {number} */ column) => (isFlipped ? files - 1 - column : column);
    const rankAt = (/** @type {number} */ row) => (isFlipped ? row : ranks - 1 - row);
    const square = (/** @type {number} */ column, /** @type {number} */ row) => {
      const name = squareName(fileAt(column), rankAt(row));
      return h("button", {
        type: "button",
        tabindex: column === 0 && row === ranks - 1 ? 0 : -1,
        "data-square": name,
        "data-shade": (fileAt(column) + rankAt(row)) % 2 ? "light" : "dark",
        onclick: (event) => this.#onClick(name, event),
        onkeydown: (event) => this.#step(event, column, row),
        // The arrow keys stay with the page unless the keyboard has come to the board.
        onmousedown: (event) => event.preventDefault(),
      });
    };
    this.#rows = Array.from({ length: ranks }, (_, row) =>
      Array.from({ length: files }, (_, column) => square(column, row)),
    );

    const coordinate = (/** @type {string | number} */ text) =>
      h("span", { class: "coordinate", "aria-hidden": "true" }, text);
    const letters = this.#rows[0].map((_, column) => coordinate(squareName(fileAt(column), 0)[0]));
    const numbered = this.#rows.flatMap((squares, row) => [coordinate(rankAt(row) + 1), ...squares]);
    fill(this.element, numbered, h("span"), letters);
    this.element.style.setProperty("--files", String(files));
    this.element.style.setProperty("--ranks", String(ranks));
  }

  /**
   * @param {import("./pieces.js").Kit} kit
   * @param {import("./pieces.js").Placement} placement
   */
  show(kit, placement, isFlipped = false) {
    const layout = [kit.files, kit.ranks, isFlipped].join();
    if (layout !== this.#layout) this.#lay(kit, isFlipped);
    this.#layout = layout;

    for (const square of this.#rows.flat()) {
      const name = square.dataset.square ?? "";
      const token = placement.get(name);
      const piece = token ? pieceOf(kit, token) : null;
      fill(square, piece?.picture).setAttribute("aria-label", piece ? `${name}, ${piece.label}` : name);
    }
  }

  /** @param {Record<string, (string | null)[]>} marks The squares that get each class. */
  mark(marks) {
    for (const square of this.#rows.flat()) {
      const own = Object.keys(marks).filter((mark) => marks[mark].includes(square.dataset.square ?? ""));
      square.className = own.join(" ");
      square.ariaPressed = own.includes("selected") ? "true" : null;
    }
  }
}
