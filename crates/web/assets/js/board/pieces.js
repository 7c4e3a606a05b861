// Men: their pictures, and where a FEN puts them.

import { h, svg } from "../dom.js";

/** @typedef {"white" | "black"} Color */
/**
 * @typedef {object} Stride One direction in which a piece goes, as White sees it.
 * @property {number} across
 * @property {number} up
 * @property {string} gait
 * @property {number | null} range
 * @property {boolean} moves
 * @property {boolean} captures
 * @property {boolean} is_initial
 */
/** @typedef {{ name: string, letter: string, form: string, roles: string[], characters: (string | null)[], are_red?: boolean[] }} Face */
/**
 * @typedef {object} Figure
 * @property {string} name
 * @property {string} key
 * @property {string} letter
 * @property {string} moves
 * @property {Stride[]} strides
 * @property {Face} face
 * @property {Face | null} promoted
 * @property {string | null} promoted_letter
 */
/**
 * @typedef {object} Kit A variant's board and pieces.
 * @property {number} files
 * @property {number} ranks
 * @property {Figure[]} men
 * @property {string | null} [lines]
 * @property {string[]} [sides]
 * @property {string} [notation]
 */
/** @typedef {Map<string, string>} Placement What stands on each square, as a FEN writes it. */

export const WALL = "*";
/** A shogi piece that points up. */
const WEDGE = "M0-18 12-13 15 17H-15L-12-13Z";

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
 * What the players call a side.
 * @param {Kit} kit
 * @param {Color} color
 */
export function sideName({ sides = ["White", "Black"] }, color) {
  return sides[color === "white" ? 0 : 1];
}

/**
 * A dot for a leap, or a ray for a ride. It is hollow or dashed if it only moves, and red if it only captures.
 * @param {Stride} stride
 */
function way({ across, up, gait, moves, captures }) {
  const long = Math.max(Math.abs(across), Math.abs(up));
  const at = (/** @type {number} */ distance) => [(across * distance) / long, (-up * distance) / long];
  const kind = moves && captures ? "both" : moves ? "quiet" : "taking";
  if (gait === "leap" || gait === "lame") {
    const [cx, cy] = at(6 + 3.2 * long);
    return svg("circle", { class: kind, cx, cy, r: 1.9 });
  }
  return svg("path", { class: kind, d: `M${at(gait === "ride" ? 8 : 11)} ${at(16)}` });
}

/**
 * @param {Face} face
 * @param {Color} color
 * @param {Stride[]} strides
 */
function drawing({ form, letter, characters }, color, strides) {
  const character = characters[color === "white" ? 0 : 1];
  // As text, it would be taken for the name of its square.
  const writing = h("span", { class: "writing", "data-character": character, "data-letter": letter });

  const bodies = {
    wedge: () => [svg("path", { class: "body", d: WEDGE })],
    disc: () => [svg("circle", { class: "body", r: 18 })],
    mark: () => [
      svg("rect", { class: "body", x: -18, y: -18, width: 36, height: 36, rx: 6 }),
      svg("g", { class: "ways" }, ...strides.map(way)),
    ],
  };
  const body = bodies[/** @type {keyof typeof bodies} */ (form)]();
  return [svg("svg", { viewBox: "-20 -20 40 40" }, ...body), writing];
}

/**
 * @param {string} classes
 * @param {Element[]} parts
 */
function pieceElement(classes, ...parts) {
  const element = Object.assign(document.createElement("piece"), { className: classes });
  element.append(...parts);
  return element;
}

/**
 * The picture and the name of what a FEN writes as a letter.
 * @param {Kit} kit
 * @param {string} token
 */
export function pieceOf(kit, token) {
  if (token === WALL) return { picture: h("span", { class: "wall" }), label: "wall" };

  const letter = token.slice(-1).toLowerCase();
  const color = token.endsWith(letter) ? "black" : "white";
  const withLetter = (/** @type {unknown} */ wanted) => kit.men.find((piece) => piece.letter === wanted);
  const figure = withLetter(letter);
  const isPromoted = token.startsWith("+");

  const capital = token.toUpperCase();
  /** @type {Face} */
  const unknown = { name: `piece ${capital}`, letter: capital, form: "mark", roles: [], characters: [] };
  const face = (isPromoted ? figure?.promoted : figure?.face) ?? unknown;
  const strides = (isPromoted ? withLetter(figure?.promoted_letter) : figure)?.strides ?? [];

  const classes = `${face.form} ${color}${face.are_red?.[color === "white" ? 0 : 1] ? " red" : ""}`;
  const figures = face.roles.map((role) => pieceElement(`${role} ${color}`));
  const picture = pieceElement(classes, ...(figures.length > 0 ? figures : drawing(face, color, strides)));
  return { picture, label: `${sideName(kit, color).toLowerCase()} ${face.name}` };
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
