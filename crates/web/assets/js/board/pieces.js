// Men: their pictures, and where a FEN puts them.

import { h } from "../dom.js";

/** @typedef {"white" | "black"} Color */
/** @typedef {{ name: string, letter: string, picture: string | null }} Figure */
/** @typedef {{ files: number, ranks: number, men: Figure[] }} Kit A variant's board and pieces. */
/** @typedef {Map<string, string>} Placement What stands on each square, as a FEN writes it. */

export const WALL = "*";

/**
 * @param {number} file From 0.
 * @param {number} rank From 0.
 */
export function squareName(file, rank) {
  return `${String.fromCodePoint("a".charCodeAt(0) + file)}${rank + 1}`;
}

/**
 * @param {string} fen
 * @param {number} ranks
 * @returns {Placement}
 */
export function placementOf(fen, ranks) {
  const placement = new Map();
  for (const [row, text] of fen.trim().split(/[ []/)[0].split("/").slice(0, ranks).entries()) {
    let file = 0;
    for (const [token] of text.matchAll(/\d+|\+?[a-z*]/gi)) {
      if (/\d/.test(token)) file += Number(token);
      else placement.set(squareName(file++, ranks - 1 - row), token);
    }
  }
  return placement;
}

/**
 * The first field of a FEN, without pockets.
 * @param {Placement} placement
 * @param {{ files: number, ranks: number }} size
 */
export function fenOf(placement, { files, ranks }) {
  const rows = Array.from({ length: ranks }, (_, row) => {
    const tokens = Array.from({ length: files }, (_, file) => placement.get(squareName(file, ranks - 1 - row)) ?? ".");
    return tokens.join("").replace(/\.+/g, (empty) => String(empty.length));
  });
  return rows.join("/");
}

/**
 * The picture and the name of what a FEN writes as a letter. A piece without a picture is a disc with that letter.
 * @param {Kit} kit
 * @param {string} token
 */
export function pieceOf(kit, token) {
  if (token === WALL) return { picture: h("span", { class: "wall" }), label: "wall" };

  const letter = token.slice(-1).toLowerCase();
  const color = token.endsWith(letter) ? "black" : "white";
  const figure = kit.men.find((piece) => piece.letter === letter);
  const isPromoted = token.startsWith("+");
  const role = isPromoted ? null : figure?.picture;

  const picture = document.createElement("piece");
  picture.className = `${role ?? "disc"} ${color}`;
  picture.dataset.letter = token.toUpperCase();
  return {
    picture,
    label: `${color} ${isPromoted ? "promoted " : ""}${figure?.name ?? `piece ${letter.toUpperCase()}`}`,
  };
}

/**
 * How a FEN writes the piece of a name.
 * @param {Kit} kit
 * @param {string} name
 * @param {Color} color
 */
export function tokenOf(kit, name, color) {
  const letter = kit.men.find((piece) => piece.name === name)?.letter ?? "?";
  return color === "white" ? letter.toUpperCase() : letter;
}

/**
 * A piece to be chosen.
 * @param {Kit} kit
 * @param {string} token
 * @param {import("../dom.js").Attributes} attributes
 * @param {number} [figure] Its number or its price.
 */
export function pieceButton(kit, token, attributes, figure) {
  const { picture, label } = pieceOf(kit, token);
  const named = {
    type: "button",
    class: "piece cg-wrap",
    "aria-label": figure === undefined ? label : `${label}, ${figure}`,
    title: label,
  };
  return h("button", { ...named, ...attributes }, picture, figure !== undefined && h("small", {}, figure));
}
