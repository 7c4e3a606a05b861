// The editor of a piece's moves.

import { Grid } from "../board/grid.js";
import { squareName } from "../board/pieces.js";
import { FieldError, fill, h } from "../dom.js";
import { field, select, submitting } from "../form.js";
import { Leap, readPiece } from "./leaps.js";

/** @typedef {import("./draft.js").Draft} Draft */

const PIECE_KEYS = Array.from({ length: 25 }, (_, index) => `customPiece${index + 1}`);
/** The diagram reaches this many squares from its middle. */
const REACH = 3;
const SIDE = 2 * REACH + 1;
const OFFSETS = new Map(
  Array.from({ length: SIDE * SIDE }, (_, index) => {
    const [file, rank] = [index % SIDE, Math.floor(index / SIDE)];
    return [squareName(file, rank), [file - REACH, rank - REACH]];
  }),
);
const HINT = "Click a square: once for a leap, twice to repeat it in a line. A dot is a move, and a frame a capture.";

/**
 * The custom pieces of the rule file's last section.
 * @param {Draft} draft
 */
export function customPieces(draft) {
  return PIECE_KEYS.flatMap((key) => {
    const [, letter, moves] = /^([a-z]):(.*)/i.exec(draft.get(key)) ?? [];
    return letter ? [{ key, letter: letter.toLowerCase(), moves }] : [];
  });
}

export class PieceEditor {
  #leaps = Leap.all();
  #grid = new Grid((square) => this.#click(square));
  #letter = select(
    "letter",
    Array.from("acdefghijlmostuvwxyzbknpqr", (own) => [own, own.toUpperCase()]),
  );
  #notation = h("p", { id: "betza", "aria-live": "polite" });
  #rows = h(
    "fieldset",
    { class: "plain" },
    h(
      "div",
      { class: "leap muted" },
      ["Leap", "To move", "To capture", "Heading"].map((title) => h("span", {}, title)),
    ),
    this.#leaps.map((leap) => leap.element),
  );

  /** @type {import("../board/pieces.js").Figure[]} Those of the last rules that could be played. */
  #men = [];
  /** @type {string | undefined} The notation that the rows were set to. */
  #opened;
  #draft;

  /** @param {Draft} draft */
  constructor(draft) {
    this.#draft = draft;
    this.element = h(
      "form",
      {
        id: "piece",
        onchange: ({ target }) => (target === this.#letter ? this.#open() : this.#show()),
        onsubmit: submitting(() => this.#put()),
      },
      h("p", { class: "muted" }, HINT),
      h("div", { class: "table small" }, this.#grid.element),
      this.#rows,
      this.#notation,
      h(
        "div",
        { class: "row entry" },
        field("Its letter", this.#letter),
        h("button", { class: "button" }, "Put it in the rules"),
      ),
    );
    this.#open();
  }

  /** @param {import("../board/pieces.js").Kit} kit */
  learn({ men }) {
    this.#men = men;
    for (const option of this.#letter.options) {
      const holder = this.#holder(option.value);
      option.text = `${option.value.toUpperCase()}${holder ? `, the ${holder.name}` : ""}`;
    }
    if (this.#own?.moves !== this.#opened) this.#open();
  }

  /** @param {string} letter */
  #holder(letter) {
    return this.#men.find((piece) => [piece.letter, piece.face.letter.toLowerCase()].includes(letter));
  }

  /** The section's own piece with the chosen letter. */
  get #own() {
    return customPieces(this.#draft).find((piece) => piece.letter === this.#letter.value);
  }

  get #moves() {
    return this.#leaps.map((leap) => leap.notation).join("");
  }

  #open() {
    const own = this.#own;
    const known = this.#men.find(({ letter, moves }) => letter === own?.letter && moves === own.moves.trim());
    this.#opened = known && own?.moves;
    this.#rows.disabled = Boolean(own) && !(known && readPiece(this.#leaps, known));
    this.#show();
  }

  /** @param {string} square */
  #click(square) {
    const leap = this.#leaps.find((leap) => leap.spans(OFFSETS.get(square) ?? []));
    if (!leap || this.#rows.disabled) return;

    leap.moves.value = leap.captures.value = { "": "leap", leap: "ride" }[leap.moves.value] ?? "";
    this.#show();
  }

  #show() {
    const middle = new Map([[squareName(REACH, REACH), this.#letter.value.toUpperCase()]]);
    this.#grid.show({ files: SIDE, ranks: SIDE, men: [] }, middle);
    const leaps = this.#rows.disabled ? [] : this.#leaps;
    const reached = (/** @type {"moves" | "captures"} */ purpose) =>
      Array.from(OFFSETS).flatMap(([square, offset]) =>
        leaps.some((leap) => leap.reaches(offset, leap[purpose].value)) ? [square] : [],
      );
    this.#grid.mark({ target: reached("moves"), strike: reached("captures") });

    const refusal = `This editor cannot edit ${this.#own?.moves}; change it in the rule file.`;
    const notation = this.#moves ? `In Betza's notation: ${this.#moves}` : "It has no moves yet.";
    fill(this.#notation, this.#rows.disabled ? refusal : notation);
  }

  #put() {
    const letter = this.#letter.value;
    const holder = !this.#own && this.#holder(letter);
    const isFree = (/** @type {string} */ key) =>
      !this.#draft.get(key) && !this.#men.some((piece) => piece.key === key);
    const key = this.#own?.key ?? PIECE_KEYS.find(isFree);

    if (holder) throw new FieldError("letter", `the ${holder.name} has this letter; choose another`);
    if (this.#rows.disabled) throw new FieldError("letter", "this piece can be changed only in the rule file");
    if (!this.#moves) throw new FieldError("letter", "give the piece a move first");
    if (!key) throw new FieldError("letter", `a variant may have ${PIECE_KEYS.length} pieces of its own`);
    this.#draft.set({ [key]: `${letter}:${this.#moves}` });
  }
}
