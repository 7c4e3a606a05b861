// The editor of the start position and of the board's size.

import { Grid } from "../board/grid.js";
import { fenOf, pieceButton, placementOf, squareName } from "../board/pieces.js";
import { button, fill, h } from "../dom.js";
import { field, select } from "../form.js";
import { customPieces } from "./piece.js";

/** @typedef {import("../board/pieces.js").Kit} Kit */

const MAX_FILES = 12;
const MAX_RANKS = 10;
const ERASER = "";

/**
 * @param {string} name
 * @param {number} most
 */
function sizeSelect(name, most) {
  const sizes = Array.from({ length: most }, (_, index) => String(index + 1));
  return select(name, sizes);
}

export class PositionEditor {
  #grid = new Grid((square) => this.#put(square));
  #palette = h("div", { class: "row pocket" });
  #files = sizeSelect("files", MAX_FILES);
  #ranks = sizeSelect("ranks", MAX_RANKS);
  element = h(
    "div",
    { id: "position" },
    h("p", { class: "muted" }, "Pick a piece, and then its squares."),
    this.#palette,
    h("div", { class: "table" }, this.#grid.element),
    h(
      "div",
      { class: "fields", onchange: () => this.#resize() },
      field("Files", this.#files),
      field("Ranks", this.#ranks),
    ),
  );

  /** The pieces and the start of the last rules that could be played. */
  #sound = { pieces: /** @type {Kit["men"]} */ ([]), start: "8/8/8/8/8/8/8/8 w - - 0 1" };
  #brush = ERASER;
  #draft;

  /** @param {import("./draft.js").Draft} draft */
  constructor(draft) {
    this.#draft = draft;
    draft.addEventListener("change", () => this.#show());
    this.#show();
  }

  /**
   * @param {Kit} kit
   * @param {string} start
   */
  learn({ men: pieces }, start) {
    this.#sound = { pieces, start };
    this.#show();
  }

  get #fen() {
    return this.#draft.get("startFen") || this.#sound.start;
  }

  /** @returns {Kit} The size is the FEN's, and the pieces include those that are not yet known to be sound. */
  get #kit() {
    const rows = this.#fen.split(/[ []/)[0].split("/").slice(0, MAX_RANKS);
    const widths = Array.from(rows[0].matchAll(/\d+|[a-z*]/gi), ([token]) => Number(token) || 1);
    const files = Math.min(MAX_FILES, widths.reduce((sum, width) => sum + width, 0) || 1);

    const { pieces } = this.#sound;
    const letters = customPieces(this.#draft).map(({ letter }) => letter);
    const unknown = letters.filter((letter) => !pieces.some((piece) => piece.letter === letter));
    const added = unknown.map((letter) => ({ letter, name: `piece ${letter.toUpperCase()}`, picture: null }));
    return { files, ranks: rows.length, men: [...pieces, ...added] };
  }

  #show() {
    const kit = this.#kit;
    this.#grid.show(kit, placementOf(this.#fen, kit.ranks));
    this.#files.value = String(kit.files);
    this.#ranks.value = String(kit.ranks);

    const tokens = [...kit.men.map(({ letter }) => letter.toUpperCase()), ...kit.men.map(({ letter }) => letter)];
    const choice = (/** @type {string} */ token) => ({ "data-token": token, onclick: () => this.#pick(token) });
    const eraser = button("Empty", () => this.#pick(ERASER), { "data-token": ERASER });
    const pieces = tokens.map((token) => pieceButton(kit, token, choice(token)));

    // New buttons would take the focus from the old ones.
    const names = JSON.stringify(kit.men);
    if (this.#palette.dataset.pieces !== names) fill(this.#palette, pieces, eraser).dataset.pieces = names;
    this.#pick(tokens.includes(this.#brush) ? this.#brush : ERASER);
  }

  /** @param {string} token */
  #pick(token) {
    this.#brush = token;
    for (const choice of this.#palette.children)
      choice.ariaPressed = String(choice.getAttribute("data-token") === token);
  }

  /**
   * The FEN with other pieces on its board.
   * @param {import("../board/pieces.js").Placement} placement
   * @param {{ files: number, ranks: number }} size
   */
  #fenWith(placement, size) {
    return this.#fen.replace(/^[^ []*/, () => fenOf(placement, size));
  }

  /** @param {string} square */
  #put(square) {
    const kit = this.#kit;
    const placement = placementOf(this.#fen, kit.ranks);
    if (this.#brush === ERASER || placement.get(square) === this.#brush) placement.delete(square);
    else placement.set(square, this.#brush);

    this.#draft.set({ startFen: this.#fenWith(placement, kit) });
  }

  /** Ranks come and go in the middle, so that each army keeps its edge. */
  #resize() {
    const old = this.#kit;
    const size = { files: Number(this.#files.value), ranks: Number(this.#ranks.value) };
    const before = placementOf(this.#fen, old.ranks);

    const placement = new Map();
    for (let rank = 0; rank < size.ranks; rank++) {
      const isLower = rank < size.ranks / 2;
      const oldRank = isLower ? rank : rank - size.ranks + old.ranks;
      if (isLower !== oldRank < old.ranks / 2) continue;

      for (let file = 0; file < size.files; file++)
        placement.set(squareName(file, rank), before.get(squareName(file, oldRank)));
    }

    const last = { promotionRegionWhite: `*${size.ranks}`, doubleStepRegionBlack: `*${Math.max(size.ranks - 1, 1)}` };
    this.#draft.set({
      maxFile: String(size.files),
      maxRank: String(size.ranks),
      ...(size.ranks !== old.ranks && last),
      startFen: this.#fenWith(placement, size),
    });
  }
}
