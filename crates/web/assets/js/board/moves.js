// Moves as text: a list of them, and a field in which one is typed.

import { FieldError, h } from "../dom.js";
import { field, submitting, textOf } from "../form.js";

/**
 * @typedef {object} State What the server says of a game.
 * @property {import("./pieces.js").Kit} kit
 * @property {import("./board.js").View} position
 * @property {import("./board.js").Move[]} legal
 * @property {string[]} sans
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

/** @param {string} san */
function essentials(san) {
  return san
    .replaceAll("0-0-0", "O-O-O")
    .replaceAll("0-0", "O-O")
    .replace(/[x=#!?]|(?<=.)\+$/g, "");
}

/**
 * @param {() => import("./board.js").Move[]} legal
 * @param {(uci: string) => unknown} onMove
 */
export function moveForm(legal, onMove) {
  const input = h("input", { name: "move", autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const onsubmit = submitting((form) => {
    const typed = textOf(form, "move");
    const exact = legal().filter(({ uci, san }) => uci === typed || essentials(san) === essentials(typed));
    const loose = legal().filter(({ san }) => essentials(san).toLowerCase() === essentials(typed).toLowerCase());
    const moves = exact.length > 0 ? exact : loose;

    if (legal().length === 0) throw new FieldError("move", "no move can be made now");
    if (moves.length !== 1) throw new FieldError("move", `that is not one legal move, such as ${legal()[0].san}`);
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
