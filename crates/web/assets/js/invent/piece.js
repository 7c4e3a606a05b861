// The editor of a piece's moves. It writes Betza's notation, one term for each kind of leap.

import { Grid } from "../board/grid.js";
import { squareName } from "../board/pieces.js";
import { FieldError, fill, h } from "../dom.js";
import { field, select, submitting } from "../form.js";

/** @typedef {import("./draft.js").Draft} Draft */

const PIECE_KEYS = Array.from({ length: 25 }, (_, index) => `customPiece${index + 1}`);
/** The diagram reaches this many squares from its middle. */
const REACH = 3;
/** Each leap's letter, with its long and its short side. */
const LEAPS = { W: [1, 0], F: [1, 1], D: [2, 0], N: [2, 1], A: [2, 2], H: [3, 0], C: [3, 1], Z: [3, 2], G: [3, 3] };
const TERM = /([mc]?)([fb]?)h?([WFDNAHCZG])(\3?)/g;

/** @type {Record<string, [string, string][]>} */
const CHOICES = {
  gait: [
    ["", "never"],
    ["leaps", "once"],
    ["rides", "repeated"],
  ],
  purpose: [
    ["", "move or take"],
    ["m", "move only"],
    ["c", "take only"],
  ],
  heading: [
    ["", "any way"],
    ["f", "forward"],
    ["b", "backward"],
  ],
};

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

/** One kind of leap, and how the piece makes it. */
class Leap {
  /** @param {[string, number[]]} leap */
  constructor([atom, [long, short]]) {
    this.atom = atom;
    this.long = long;
    this.short = short;

    const name = `${long} by ${short}`;
    const choice = (/** @type {string} */ kind) =>
      Object.assign(select(`${kind}-${atom}`, CHOICES[kind]), { ariaLabel: `${name}, ${kind}` });
    this.gait = choice("gait");
    this.purpose = choice("purpose");
    this.heading = choice("heading");
    this.element = h("div", { class: "leap" }, h("span", {}, name), this.gait, this.purpose, this.heading);
  }

  get term() {
    if (!this.gait.value) return "";
    // Of a bent leap, `f` alone means only the two that go farthest forward.
    const half = this.heading.value && this.short > 0 && this.short < this.long ? "h" : "";
    return `${this.purpose.value}${this.heading.value}${half}${this.atom.repeat(this.gait.value === "rides" ? 2 : 1)}`;
  }

  /** @param {string} moves */
  read(moves) {
    const term = Array.from(moves.matchAll(TERM)).find((term) => term[3] === this.atom);
    this.gait.value = term ? (term[4] ? "rides" : "leaps") : "";
    this.purpose.value = term?.[1] ?? "";
    this.heading.value = term?.[2] ?? "";
  }

  /**
   * Whether so many of it lead from the middle to a square.
   * @param {number[]} offset Across and up.
   */
  spans([across, up], times = 1) {
    const sides = [Math.abs(across), Math.abs(up)];
    return Math.max(...sides) === times * this.long && Math.min(...sides) === times * this.short;
  }

  /** @param {number[]} offset */
  reaches(offset) {
    const isHeaded = { "": true, f: offset[1] > 0, b: offset[1] < 0 }[this.heading.value];
    const repeats = { "": [], leaps: [1], rides: [1, 2, 3] }[this.gait.value] ?? [];
    return isHeaded && repeats.some((times) => this.spans(offset, times));
  }
}

/** @param {Draft} draft */
export function pieceEditor(draft) {
  const side = 2 * REACH + 1;
  const places = Array.from({ length: side * side }, (_, index) => [index % side, Math.floor(index / side)]);
  const offsets = new Map(places.map(([file, rank]) => [squareName(file, rank), [file - REACH, rank - REACH]]));
  const leaps = Object.entries(LEAPS).map((leap) => new Leap(leap));
  const letter = select(
    "letter",
    Array.from("acdefghijlmostuvwxyzbknpqr", (own) => [own, own.toUpperCase()]),
  );
  const notation = h("p", { id: "betza" });
  const moves = () => leaps.map((leap) => leap.term).join("");

  const grid = new Grid((square) => {
    const leap = leaps.find((leap) => leap.spans(offsets.get(square) ?? []));
    if (leap) leap.gait.selectedIndex = (leap.gait.selectedIndex + 1) % leap.gait.length;
    show();
  });
  const show = () => {
    grid.show({ files: side, ranks: side, men: [] }, new Map([[squareName(REACH, REACH), letter.value.toUpperCase()]]));
    const reached = (/** @type {string[]} */ purposes) => {
      const own = leaps.filter((leap) => purposes.includes(leap.purpose.value));
      return Array.from(offsets).flatMap(([square, offset]) =>
        own.some((leap) => leap.reaches(offset)) ? [square] : [],
      );
    };
    grid.mark({ target: reached(["", "m"]), strike: reached(["", "c"]) });
    fill(notation, moves() ? `In Betza's notation: ${moves()}` : "It has no moves yet.");
  };

  const existing = () => customPieces(draft).find((piece) => piece.letter === letter.value);
  const reopen = () => {
    const own = existing();
    if (own) leaps.forEach((leap) => leap.read(own.moves));
  };
  const onsubmit = submitting(() => {
    if (!moves()) throw new FieldError("letter", "give the piece a move first");

    const key = existing()?.key ?? PIECE_KEYS.find((key) => !draft.get(key)) ?? PIECE_KEYS[0];
    draft.set({ [key]: `${letter.value}:${moves()}` });
  });

  letter.addEventListener("change", reopen);
  reopen();
  show();
  const hint = "Click a square: once for a leap, twice to repeat it in a line. A dot is a move, and a frame a capture.";
  return h(
    "form",
    { id: "piece", onchange: show, onsubmit },
    h("p", { class: "muted" }, hint),
    h("div", { class: "table small" }, grid.element),
    leaps.map((leap) => leap.element),
    notation,
    h(
      "div",
      { class: "row entry" },
      field("Its letter", letter),
      h("button", { class: "button" }, "Put it in the rules"),
    ),
  );
}
