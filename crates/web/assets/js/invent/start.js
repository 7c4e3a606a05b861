// The rules that depend on the start and on the board's size, and so have to change with them.

import { post } from "../api.js";
import { placementOf, squareName } from "../board/pieces.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {{ values: Record<string, string>, regions: string[] }} Inheritance */
/** @typedef {{ files: number, ranks: number }} Size */

const CASTLING_KEYS = ["castlingKingsideFile", "castlingQueensideFile"];

/** @type {{ lineage: string, answer: Promise<Inheritance> } | undefined} */
let latest;

/**
 * What the draft's variant has from its parent.
 * @param {Draft} draft
 */
export function inheritance({ lineage }) {
  if (latest?.lineage !== lineage) {
    latest = { lineage, answer: post("rules/inherited", { text: lineage }) };
    latest.answer.catch(() => (latest = undefined));
  }
  return latest.answer;
}

/**
 * Gives an edited start what its new parent's FEN has beside the pieces, such as pockets and the checks that win.
 * @param {Draft} draft
 */
export async function followParent(draft) {
  const { startFen } = (await inheritance(draft)).values;
  const [, board, held] = /^([^ []+)(\[[^\]]+\])?/.exec(draft.get("startFen")) ?? [];
  if (!board) return;

  const rest = startFen.replace(/^[^ []*/, "");
  draft.set({ startFen: board + (held ? rest.replace(/^\[.*?\]/, () => held) : rest) });
}

/**
 * @param {string} region As in `*8 a* d4`.
 * @param {number} file From 0.
 * @param {number} rank From 0.
 */
function contains(region, file, rank) {
  const name = squareName(file, rank);
  return region.split(/\s+/).some((word) => [name, `*${rank + 1}`, `${name[0]}*`].includes(word.toLowerCase()));
}

/**
 * A region on a board of another size, or nothing if its words still fit. Each half keeps its distance from its edge.
 * @param {string} region
 * @param {Size} old
 * @param {Size} size
 */
function resized(region, old, size) {
  const sources = (/** @type {number} */ rank) => [
    ...(2 * rank < size.ranks ? [Math.min(rank, (old.ranks - 1) >> 1)] : []),
    ...(2 * rank + 1 >= size.ranks ? [Math.max(rank - size.ranks + old.ranks, old.ranks >> 1)] : []),
  ];
  const upTo = (/** @type {number} */ count) => Array.from({ length: count }, (_, index) => index);
  const isIn = (/** @type {number} */ file, /** @type {number} */ rank) =>
    sources(rank).every((source) =>
      (file < old.files ? [file] : upTo(old.files)).every((own) => contains(region, own, source)),
    );

  const [files, ranks] = [upTo(size.files), upTo(size.ranks)];
  if (ranks.every((rank) => files.every((file) => isIn(file, rank) === contains(region, file, rank)))) return null;

  const words = ranks.flatMap((rank) => {
    const own = files.filter((file) => isIn(file, rank));
    return own.length === size.files ? [`*${rank + 1}`] : own.map((file) => squareName(file, rank));
  });
  return words.join(" ") || "-";
}

/**
 * The keys that change with the size.
 * @param {Draft} draft
 * @param {Inheritance} inherited
 * @param {Size} old
 * @param {Size} size
 */
export function keysOfSize(draft, { values, regions }, old, size) {
  /** @type {Record<string, string>} */
  const keys = { maxFile: String(size.files), maxRank: String(size.ranks) };
  for (const key of regions) {
    const region = resized(draft.get(key) || values[key], old, size);
    if (region) keys[key] = region === values[key] ? "" : region;
  }

  const river = Number(draft.get("soldierPromotionRank") || values.soldierPromotionRank);
  if (river > 1) keys.soldierPromotionRank = String(Math.max(1, river + (size.ranks >> 1) - (old.ranks >> 1)));
  return keys;
}

/**
 * The keys by which a king that starts on another file still castles as far as the parent's does.
 * @param {Inheritance} inherited
 * @param {string} square
 * @param {number} files
 */
export function keysOfKing({ values }, square, files) {
  const placement = placementOf(values.startFen, Number(values.maxRank));
  const home = Array.from(placement).find(([, token]) => token === "K")?.[0];
  if (!home || values.castling !== "true" || values.chess960 === "true") return {};

  const fileOf = (/** @type {string} */ text) =>
    /^\d/.test(text) ? Number(text) - 1 : text.charCodeAt(0) - "a".charCodeAt(0);
  const shift = fileOf(square) - fileOf(home);
  const landing = (/** @type {string} */ key) => Math.max(0, Math.min(files - 1, fileOf(values[key]) + shift));
  return Object.fromEntries(CASTLING_KEYS.map((key) => [key, shift === 0 ? "" : squareName(landing(key), 0)[0]]));
}
