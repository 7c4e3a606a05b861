// The editor of the start position and of the board's size.

import { Grid } from "../board/grid.js";
import { fenOf, pieceButton, placementOf, squareName } from "../board/pieces.js";
import { button, fill, h } from "../dom.js";
import { field, select } from "../form.js";
import { customPieces } from "./piece.js";
import { inheritance, keysOfKing, keysOfSize } from "./start.js";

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

  /** @type {Kit} That of the last rules that could be played. */
  #sound = { files: 0, ranks: 0, men: [] };
  #inheritedStart = "8/8/8/8/8/8/8/8 w - - 0 1";
  #brush = ERASER;
  #draft;

  /** @param {import("./draft.js").Draft} draft */
  constructor(draft) {
    this.#draft = draft;
    draft.addEventListener("change", () => this.#show());
    this.#show();
  }

  /** @param {Kit} kit */
  async learn(kit) {
    this.#sound = kit;
    await this.#inherit();
    this.#show();
  }

  async #inherit() {
    const inherited = await inheritance(this.#draft);
    this.#inheritedStart = inherited.values.startFen;
    return inherited;
  }

  get #fen() {
    return this.#draft.get("startFen") || this.#inheritedStart;
  }

  /** @returns {Kit} The size is the FEN's. */
  get #kit() {
    const rows = this.#fen.split(/[ []/)[0].split("/").slice(0, MAX_RANKS);
    const widths = Array.from(rows[0].matchAll(/\d+|[a-z*]/gi), ([token]) => Number(token) || 1);
    const files = Math.min(MAX_FILES, widths.reduce((sum, width) => sum + width, 0) || 1);

    const fits = files === this.#sound.files && rows.length === this.#sound.ranks;
    return { ...this.#sound, files, ranks: rows.length, lines: fits ? this.#sound.lines : null, notation: "san" };
  }

  #show() {
    const kit = this.#kit;
    this.#grid.show(kit, placementOf(this.#fen, kit.ranks));
    this.#files.value = String(kit.files);
    this.#ranks.value = String(kit.ranks);

    // A new piece can be put down before the rules are known to be sound.
    const letters = Array.from(new Set([...kit.men, ...customPieces(this.#draft)].map(({ letter }) => letter)));
    const tokens = [...letters.map((letter) => letter.toUpperCase()), ...letters];
    const choice = (/** @type {string} */ token) => ({ "data-token": token, onclick: () => this.#pick(token) });
    const eraser = button("Empty", () => this.#pick(ERASER), { "data-token": ERASER });
    const pieces = tokens.map((token) => pieceButton(kit, token, choice(token)));

    // New buttons would take the focus from the old ones.
    const names = JSON.stringify([kit.men, letters]);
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

  /**
   * The square of White's king, if there is just one.
   * @param {import("../board/pieces.js").Placement} placement
   */
  static #king(placement) {
    const kings = Array.from(placement).filter(([, token]) => token === "K");
    return kings.length === 1 ? kings[0][0] : null;
  }

  /** @param {string} square */
  async #put(square) {
    const brush = this.#brush;
    const inherited = await this.#inherit();
    const kit = this.#kit;
    const placement = placementOf(this.#fen, kit.ranks);
    const before = PositionEditor.#king(placement);
    if (brush === ERASER || placement.get(square) === brush) placement.delete(square);
    else placement.set(square, brush);

    const king = PositionEditor.#king(placement);
    const castling = king && king !== before ? keysOfKing(inherited, king, kit.files) : {};
    this.#draft.set({ startFen: this.#fenWith(placement, kit), ...castling });
  }

  /** Ranks come and go in the middle, so that each army keeps its edge. */
  async #resize() {
    const size = { files: Number(this.#files.value), ranks: Number(this.#ranks.value) };
    const inherited = await this.#inherit();
    const old = this.#kit;
    const before = placementOf(this.#fen, old.ranks);

    const placement = new Map();
    for (let rank = 0; rank < size.ranks; rank++) {
      const isLower = rank < size.ranks / 2;
      const oldRank = isLower ? rank : rank - size.ranks + old.ranks;
      if (isLower !== oldRank < old.ranks / 2) continue;

      for (let file = 0; file < size.files; file++)
        placement.set(squareName(file, rank), before.get(squareName(file, oldRank)));
    }

    this.#draft.set({ ...keysOfSize(this.#draft, inherited, old, size), startFen: this.#fenWith(placement, size) });
  }
}
