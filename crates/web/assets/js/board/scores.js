// What is thought of a game's positions: the course of the score, each feature's share, and the engine's lines.

import { button, h, svg } from "../dom.js";
import { scoreInWords, signed } from "../words.js";

/** @typedef {{ features: { name: string, raw: number, contribution: number }[], total: number }} Explanation */
/** @typedef {{ score: string, depth: number, uci: string, written: string[] }} Line */

const LINE_PLIES = 10;
/** Scores flatten out around this many centipawns, so that a mate leaves room for the rest. */
const GRAPH_SCALE = 400;

/**
 * @param {(number | null)[]} scores
 * @param {(ply: number) => void} go
 */
export function graph(scores, go) {
  const width = Math.max(scores.length - 1, 1);
  const points = scores.flatMap((score, ply) => (score === null ? [] : [`${ply},${-Math.tanh(score / GRAPH_SCALE)}`]));
  const cursor = svg("line", { class: "cursor", y1: -2, y2: 2 });
  const onclick = (/** @type {Event} */ event) => {
    const { left, width: pixels } = element.getBoundingClientRect();
    if (event instanceof MouseEvent) go(Math.round(((event.clientX - left) / pixels) * width));
  };
  const frame = {
    class: "graph",
    viewBox: `0 -1.1 ${width} 2.2`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": "The score by ply",
    onclick,
  };
  /** @type {SVGElement} */
  const element = svg(
    "svg",
    frame,
    svg("line", { class: "zero", x2: width }),
    svg("polyline", { points: points.join(" ") }),
    cursor,
  );
  return {
    element,
    point: (/** @type {number} */ ply) => ["x1", "x2"].forEach((end) => cursor.setAttribute(end, String(ply))),
  };
}

/**
 * @param {Explanation} explanation
 * @param {string} white What that side is called.
 */
export function contributions({ features, total }, white) {
  const largest = Math.max(20, ...features.map(({ contribution }) => Math.abs(contribution)));
  const rows = features.map(({ name, raw, contribution }) => {
    const [share, isGain] = [(50 * Math.abs(contribution)) / largest, contribution > 0];
    const bar = h("div", {
      style: `width: ${share}%; margin-left: ${isGain ? 50 : 50 - share}%; background: var(--${isGain ? "gain" : "loss"})`,
    });
    return h(
      "tr",
      {},
      h("td", { class: "text" }, name),
      h("td", {}, (Math.round(10 * raw) / 10 + 0).toFixed(1)),
      h("td", {}, signed(contribution)),
      h("td", { class: "share" }, bar),
    );
  });
  const head = h(
    "tr",
    {},
    h("th", { class: "text" }, "Feature"),
    h("th", {}, "Raw"),
    h("th", {}, `For ${white}`),
    h("td"),
  );
  const sum = h(
    "tr",
    {},
    h("th", { class: "text" }, "Total, in centipawns"),
    h("td"),
    h("th", {}, signed(total)),
    h("td"),
  );
  return h("table", { id: "contributions", style: "width: 100%" }, h("tbody", {}, head, rows, sum));
}

/**
 * @param {Line[]} lines
 * @param {string[] | undefined} sides
 * @param {(uci: string) => unknown} tryMove
 */
export function lineRows(lines, sides, tryMove) {
  if (lines.length === 0) return [h("p", { class: "muted" }, "The engine has no line here.")];

  const rows = lines.map(({ score, uci, written }) => {
    const first = button(written[0], () => tryMove(uci), { title: "Try this move" });
    return h(
      "div",
      { class: "line" },
      h("b", {}, scoreInWords(score, sides)),
      first,
      written.slice(1, LINE_PLIES).join(" "),
    );
  });
  return [
    ...rows,
    h("p", { class: "muted" }, `Depth ${lines[0].depth}. Scores are ${sides?.[0] ?? "White"}'s, in pawns.`),
  ];
}
