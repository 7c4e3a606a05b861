// How a match of two stands, as OpenBench shows it.

import { h } from "../dom.js";

/**
 * @typedef {object} Duel From the first player's side.
 * @property {string[]} players
 * @property {number} wins
 * @property {number} draws
 * @property {number} losses
 * @property {number[] | null} pentanomial
 * @property {number | null} elo
 * @property {number | null} elo_margin
 * @property {number[] | null} sprt
 * @property {number | null} llr
 * @property {number[] | null} llr_bounds
 * @property {"pass" | "fail" | "undecided" | null} verdict
 */

const VERDICTS = { pass: "passed", fail: "failed", undecided: "no verdict yet" };

/** @param {Duel | null} duel */
export function duelPanel(duel) {
  if (!duel) return null;
  const { players, wins, draws, losses, pentanomial, elo, elo_margin: margin, sprt, llr, llr_bounds, verdict } = duel;
  const fixed = (/** @type {number[]} */ numbers) => numbers.map((number) => number.toFixed(2)).join(", ");

  const figures = [
    sprt && llr_bounds && `LLR ${fixed([llr ?? 0])} (${fixed(llr_bounds)}) [${fixed(sprt)}]`,
    elo !== null && margin !== null && `Elo ${elo > 0 ? "+" : ""}${elo.toFixed(1)} ± ${margin.toFixed(1)}`,
    `Games ${wins + draws + losses}: W ${wins}, D ${draws}, L ${losses}`,
    pentanomial && `Pentanomial [${pentanomial.join(", ")}]`,
  ];
  return h(
    "div",
    { class: `duel ${verdict ?? ""}` },
    h("b", {}, `${players[0]} against ${players[1]}${verdict ? `: ${VERDICTS[verdict]}` : ""}`),
    figures.map((figure) => (figure ? h("span", {}, figure) : null)),
  );
}
