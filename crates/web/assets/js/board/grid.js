// The squares of a board of any size, with their pieces and coordinates. The arrow keys go from one to the next.

import { fill, h, svg } from "../dom.js";
import { pieceOf, squareName } from "./pieces.js";

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const SLIDE = { duration: 160, easing: "ease-out" };

/**
 * What a file and a rank, from 0, are called in the way that the variant's players write moves.
 * @param {import("./pieces.js").Kit} kit
 * @param {boolean} isFlipped
 * @returns {[(file: number) => string, (rank: number) => string]}
 */
function namers({ files, ranks, notation }, isFlipped) {
  const letter = (/** @type {number} */ place) => squareName(place, 0)[0];
  if (notation === "western") return [(file) => String(files - file), (rank) => letter(ranks - 1 - rank)];
  // Each side counts the files from its own right.
  if (notation === "wxf") return [(file) => String(isFlipped ? file + 1 : files - file), () => ""];
  return [letter, (rank) => String(rank + 1)];
}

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
    this.focus(this.#rows[row + arrow[1]]?.[column + arrow[0]]?.dataset.square ?? null);
  }

  /**
   * @param {import("./pieces.js").Kit} kit
   * @param {boolean} isFlipped
   */
  #lay(kit, isFlipped) {
    const { files, ranks, lines } = kit;
    const [fileName, rankName] = namers(kit, isFlipped);
    const fileAt = (/** @type {number} */ column) => (isFlipped ? files - 1 - column : column);
    const rankAt = (/** @type {number} */ row) => (isFlipped ? row : ranks - 1 - row);
    const square = (/** @type {number} */ column, /** @type {number} */ row) => {
      const name = squareName(fileAt(column), rankAt(row));
      return h("button", {
        type: "button",
        tabindex: column === 0 && row === ranks - 1 ? 0 : -1,
        "data-square": name,
        "data-name": kit.notation === "western" ? fileName(fileAt(column)) + rankName(rankAt(row)) : name,
        "data-shade": lines ? "none" : (fileAt(column) + rankAt(row)) % 2 ? "light" : "dark",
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
    const letters = this.#rows[0].map((_, column) => coordinate(fileName(fileAt(column))));
    const numbered = this.#rows.flatMap((squares, row) => [coordinate(rankName(rankAt(row))), ...squares]);
    const frame = { class: "ground", viewBox: `0 0 ${40 * files} ${40 * ranks}`, "aria-hidden": "true" };
    fill(this.element, lines && svg("svg", frame, svg("path", { d: lines })), numbered, h("span"), letters);
    this.element.dataset.top = isFlipped ? "white" : "black";
    this.element.style.setProperty("--files", String(files));
    this.element.style.setProperty("--ranks", String(ranks));
  }

  /**
   * @param {import("./pieces.js").Kit} kit
   * @param {import("./pieces.js").Placement} placement
   */
  show(kit, placement, isFlipped = false) {
    const layout = [kit.files, kit.ranks, kit.lines, kit.notation, isFlipped].join();
    if (layout !== this.#layout) this.#lay(kit, isFlipped);
    this.#layout = layout;

    for (const square of this.#rows.flat()) {
      const { name = "", square: place = "" } = square.dataset;
      const token = placement.get(place);
      const piece = token ? pieceOf(kit, token) : null;
      fill(square, piece?.picture).setAttribute("aria-label", piece ? `${name}, ${piece.label}` : name);
      square.title = piece?.label ?? "";
    }
  }

  /** @param {string | null} name */
  #square(name) {
    return this.#rows.flat().find((square) => square.dataset.square === name);
  }

  /** @param {string | null} name */
  focus(name) {
    const wanted = this.#square(name);
    if (!wanted) return;

    this.#rows.flat().forEach((square) => (square.tabIndex = square === wanted ? 0 : -1));
    wanted.focus({ preventScroll: true });
  }

  /**
   * Has the piece on one square arrive from another.
   * @param {string} from
   * @param {string} to
   */
  slide(from, to) {
    const [start, end] = [from, to].map((name) => this.#square(name));
    if (!start || !end || matchMedia("(prefers-reduced-motion: reduce)").matches) return;

    const translate = `${start.offsetLeft - end.offsetLeft}px ${start.offsetTop - end.offsetTop}px`;
    end.firstElementChild?.animate({ translate: [translate, "0 0"] }, SLIDE);
    end.animate({ zIndex: [2, 2] }, SLIDE);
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
