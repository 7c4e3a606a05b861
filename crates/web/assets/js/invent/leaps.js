// A piece's moves as one row of choices for each kind of leap, and as Betza's notation.

import { h } from "../dom.js";
import { select } from "../form.js";

/** @typedef {import("../board/pieces.js").Stride} Stride */

/** Each leap's letter, with its long and its short side. */
const LEAPS = { W: [1, 0], F: [1, 1], D: [2, 0], N: [2, 1], A: [2, 2], H: [3, 0], C: [3, 1], Z: [3, 2], G: [3, 3] };
/** @type {Record<string, string | undefined>} */
const RIDERS = { W: "R", F: "B" };
/** @type {Record<string, string | undefined>} */
const MODIFIERS = { lame: "n", hop: "p", grasshop: "g" };

/** @type {[string, string][]} */
const GAITS = [
  ["", "never"],
  ["leap", "once"],
  ["ride", "repeated"],
  ["lame", "once, unblocked"],
  ["hop", "past a screen"],
  ["grasshop", "just past one"],
];
/** @type {[string, string][]} */
const HEADINGS = [
  ["", "any way"],
  ["f", "forward"],
  ["b", "backward"],
];

/**
 * @param {string} heading
 * @param {number} up
 */
function isHeaded(heading, up) {
  return heading === "f" ? up > 0 : heading !== "b" || up < 0;
}

/** One kind of leap, and how the piece makes it. */
export class Leap {
  /** @param {[string, number[]]} leap */
  constructor([atom, [long, short]]) {
    this.atom = atom;
    this.long = long;
    this.short = short;

    const name = `${long} by ${short}`;
    const choice = (/** @type {string} */ kind, /** @type {[string, string][]} */ options) =>
      Object.assign(select(`${kind}-${atom}`, options), { ariaLabel: `${name}, ${kind}` });
    this.moves = choice("moves", GAITS);
    this.captures = choice("captures", GAITS);
    this.heading = choice("heading", HEADINGS);
    this.element = h("div", { class: "leap" }, h("span", {}, name), this.moves, this.captures, this.heading);
  }

  static all() {
    return Object.entries(LEAPS).map((leap) => new Leap(leap));
  }

  /**
   * @param {string} purpose
   * @param {string} gait
   */
  #term(purpose, gait) {
    if (!gait) return "";
    // Of a bent leap, `f` alone means only the two that go farthest forward.
    const half = this.heading.value && this.short > 0 && this.short < this.long ? "h" : "";
    const atom = ["leap", "lame"].includes(gait) ? this.atom : (RIDERS[this.atom] ?? this.atom.repeat(2));
    return `${purpose}${MODIFIERS[gait] ?? ""}${this.heading.value}${half}${atom}`;
  }

  get notation() {
    const [moves, captures] = [this.moves.value, this.captures.value];
    return moves === captures ? this.#term("", moves) : this.#term("m", moves) + this.#term("c", captures);
  }

  /**
   * Whether so many of it lead from the middle to a square.
   * @param {number[]} offset Across and up.
   */
  spans([across, up], times = 1) {
    const sides = [Math.abs(across), Math.abs(up)];
    return Math.max(...sides) === times * this.long && Math.min(...sides) === times * this.short;
  }

  /**
   * Whether it goes to a square with a gait, if the other pieces stand as that needs.
   * @param {number[]} offset
   * @param {string} gait
   */
  reaches(offset, gait) {
    const repeats = { "": [], leap: [1], lame: [1], ride: [1, 2, 3] }[gait] ?? [2, 3];
    return isHeaded(this.heading.value, offset[1]) && repeats.some((times) => this.spans(offset, times));
  }

  /**
   * The strides that its choices stand for, as words that can be compared.
   * @param {"moves" | "captures"} purpose
   */
  #strides(purpose) {
    const sides = [-3, -2, -1, 0, 1, 2, 3];
    const offsets = sides.flatMap((across) => sides.map((up) => [across, up]));
    const own = offsets.filter((offset) => this.spans(offset) && isHeaded(this.heading.value, offset[1]));
    return this[purpose].value ? own.map((offset) => `${offset} ${this[purpose].value}`) : [];
  }

  /**
   * Sets its choices to a piece's, and says whether they have all its moves of this kind and no others.
   * @param {Stride[]} strides
   */
  read(strides) {
    const own = strides.filter(({ across, up }) => this.spans([across, up]));
    this.heading.value = (own.length > 0 && ["f", "b"].find((way) => own.every(({ up }) => isHeaded(way, up)))) || "";

    const fits = (/** @type {"moves" | "captures"} */ purpose) => {
      const wanted = own.filter((stride) => stride[purpose]);
      this[purpose].value = wanted[0]?.gait ?? "";
      const words = new Set(wanted.map(({ across, up, gait }) => `${[across, up]} ${gait}`));
      const given = this.#strides(purpose);
      return given.length === words.size && given.every((word) => words.has(word));
    };
    return (
      [fits("moves"), fits("captures")].every(Boolean) && own.every((stride) => !stride.range && !stride.is_initial)
    );
  }
}

/**
 * Sets some leaps to a piece's moves, and says whether they can hold them. They have nothing for en passant.
 * @param {Leap[]} leaps
 * @param {{ moves: string, strides: Stride[] }} piece
 */
export function readPiece(leaps, { moves, strides }) {
  return leaps.map((leap) => leap.read(strides)).every(Boolean) && !moves.includes("e");
}
