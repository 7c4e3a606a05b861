// The question that follows a move which can be made in several ways.

import { button, h } from "../dom.js";
import { pieceButton, placementOf, tokenOf } from "./pieces.js";

/** @typedef {import("./board.js").Move} Move */

/**
 * @param {import("./board.js").Scene} scene
 * @param {Move[]} moves They share their squares.
 * @param {(move: Move) => unknown} choose
 */
export function question({ kit, view }, moves, choose) {
  const mover = placementOf(view.fen, kit.ranks).get(moves[0].from ?? "") ?? "";
  const promotes = (/** @type {Move} */ { uci }) => uci.endsWith("+");
  const pictured = (/** @type {Move} */ move, /** @type {string} */ token, caption = "") =>
    h("div", {}, pieceButton(kit, token, { onclick: () => choose(move) }), caption);

  if (mover && moves.length === 2 && moves.some(promotes)) {
    const [yes, no] = promotes(moves[0]) ? moves : moves.toReversed();
    return [h("b", {}, "Promote?"), pictured(yes, `+${mover}`, "Yes"), pictured(no, mover, "No")];
  }

  const isGating = moves.some(({ gate }) => gate);
  const option = (/** @type {Move} */ move) => {
    const piece = move.gate ?? move.promotion;
    // After castling, a piece may enter on either square.
    const gate = /\/[A-Z]([a-l]\d+)/.exec(move.san)?.[1];
    if (piece) return pictured(move, tokenOf(kit, piece, view.turn), gate && `on ${gate}`);
    return button(isGating ? "No piece" : move.written, () => choose(move));
  };
  return [h("b", {}, isGating ? "Which piece enters?" : "Promote to"), ...moves.map(option)];
}
