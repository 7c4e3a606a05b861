// Moves as text: a list of them, and a field in which one is typed.

import { FieldError, h } from "../dom.js";
import { field, submitting, textOf } from "../form.js";

/**
 * @typedef {object} State What the server says of a game.
 * @property {import("./pieces.js").Kit} kit
 * @property {import("./board.js").View} position
 * @property {import("./board.js").Move[]} legal
 * @property {string[]} written
 * @property {string | null} result
 * @property {string | null} ending
 * @property {string} pgn
 */

export const PASS = "0000";

/**
 * Moves in numbered rows.
 * @param {string} startFen
 * @param {HTMLElement[]} moves
 */
export function moveRows(startFen, moves) {
  const fields = startFen.split(" ");
  const cells = fields[1] === "b" ? [h("span", { class: "muted" }, "…"), ...moves] : moves;
  return cells.flatMap((cell, index) =>
    index % 2 ? [cell] : [h("span", { class: "muted" }, Number(fields.at(-1)) + index / 2), cell],
  );
}

/**
 * A move without what may be left out in typing.
 * @param {string} text
 * @param {boolean} isPlusKept Whether a + may promote.
 */
function essentials(text, isPlusKept) {
  const bare = text
    .replaceAll("0", (zero) => (text.startsWith("0-0") ? "O" : zero))
    .replace(/[x=#!?]|(?<=.)-(?=\d)/g, "");
  return isPlusKept ? bare : bare.replace(/(?<=.)\+$/, "");
}

/**
 * The moves that a text fits best.
 * @param {import("./board.js").Move[]} legal
 * @param {string} typed
 */
function fitting(legal, typed) {
  const isPlusKept = legal.some(({ uci }) => uci.endsWith("+"));
  const bare = (/** @type {string} */ text) => essentials(text, isPlusKept);
  // Where a + promotes, SAN's check would be taken for that.
  const forms = (/** @type {import("./board.js").Move} */ { uci, written, san }) => [
    uci,
    written,
    isPlusKept ? san.replace(/\+$/, "") : san,
  ];

  const readings = [
    (/** @type {string} */ text) => text,
    bare,
    (/** @type {string} */ text) => bare(text).toLowerCase(),
  ];
  const fits = readings.map((read) => legal.filter((move) => forms(move).some((form) => read(form) === read(typed))));
  return fits.find((moves) => moves.length > 0) ?? [];
}

/**
 * @param {() => import("./board.js").Move[]} legal
 * @param {(uci: string) => unknown} onMove
 */
export function moveForm(legal, onMove) {
  const input = h("input", { name: "move", autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const onsubmit = submitting((form) => {
    const moves = fitting(legal(), textOf(form, "move"));
    if (legal().length === 0) throw new FieldError("move", "no move can be made now");
    if (moves.length !== 1) throw new FieldError("move", `that is not one legal move, such as ${legal()[0].written}`);
    input.value = "";
    onMove(moves[0].uci);
  });

  return h(
    "form",
    { class: "row entry", onsubmit },
    field("Type a move", input),
    h("button", { class: "button" }, "Move"),
  );
}
