// One game, move by move, with its scores and what each feature says.

import { get, post, runPath } from "./api.js";
import { Board, moveRows } from "./board.js";
import { button, field, fill, h, playerLabel, save, select, settled, svg } from "./dom.js";

/**
 * @typedef {object} Game
 * @property {Record<string, string>} tags
 * @property {string} variant
 * @property {({ features: string[], weights: string } | null)[]} agents
 * @property {import("./board.js").View[]} positions
 * @property {(number | null)[]} scores
 * @property {string} scored_by
 * @property {string} pgn
 */
/** @typedef {{ features: { name: string, raw: number, contribution: number }[], total: number }} Explanation */

/** Scores flatten out around this many centipawns, so that a mate leaves room for the rest. */
const GRAPH_SCALE = 400;

/** @param {number} centipawns */
function signed(centipawns) {
  return `${Math.round(centipawns) > 0 ? "+" : ""}${Math.round(centipawns) || 0}`;
}

/**
 * @param {(number | null)[]} scores
 * @param {(ply: number) => void} go
 */
function graph(scores, go) {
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

/** @param {Explanation} explanation */
function contributions({ features, total }) {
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
      h("td", {}, raw.toFixed(1)),
      h("td", {}, signed(contribution)),
      h("td", { class: "share" }, bar),
    );
  });
  const head = h(
    "tr",
    {},
    h("th", { class: "text" }, "Feature"),
    h("th", {}, "Raw"),
    h("th", {}, "For White"),
    h("th"),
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

/** @param {import("./dom.js").Visit} visit */
export async function replayPage({ main, parts: [id, number], signal }) {
  /** @type {Game} */
  const game = await get(`${runPath(id)}/games/${number}`, signal);
  const { tags, positions, scores, agents } = game;
  const players = [tags.White ?? "?", tags.Black ?? "?"].map(playerLabel);
  const state = { ply: 0, isFlipped: false };
  const [board, table, score] = [new Board(), h("div"), h("span")];

  /** @type {[string, string][]} */
  const judges = [
    ["0", "White's agent"],
    ["1", "Black's agent"],
    ["2", "Every feature, tuned"],
  ];
  const judge = select(
    "judge",
    judges.filter((_, side) => agents[side] !== null),
  );
  const explain = settled(60, signal, async (signal) => {
    const request = { variant: game.variant, fen: positions[state.ply].fen, ...agents[Number(judge.value)] };
    fill(table, contributions(await post("explain", request, signal)));
  });
  judge.addEventListener("change", explain);

  const go = (/** @type {number} */ wanted) => {
    const ply = (state.ply = Math.max(0, Math.min(positions.length - 1, wanted)));
    board.show(positions[ply], { players, bottom: state.isFlipped ? "black" : "white" });
    moves.forEach((move, index) => (move.ariaCurrent = index + 1 === ply ? "step" : null));
    list.scrollTop = (moves[ply - 1]?.offsetTop ?? 0) - list.clientHeight / 2;
    curve.point(ply);
    const now = scores[ply] ?? null;
    fill(score, now !== null && ` Here: ${signed(now)}.`);
    explain();
  };
  const flip = () => {
    state.isFlipped = !state.isFlipped;
    go(state.ply);
  };
  /** @type {[string, string, string, () => void][]} */
  const steps = [
    ["Home", "«", "First", () => go(0)],
    ["ArrowLeft", "‹", "Back", () => go(state.ply - 1)],
    ["ArrowRight", "›", "Forward", () => go(state.ply + 1)],
    ["End", "»", "Last", () => go(Infinity)],
    ["f", "Flip", "Flip", flip],
  ];
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    const step = steps.find(([key]) => key === event.key);
    if (!step || event.ctrlKey || event.altKey || event.metaKey || event.target === judge) return;
    event.preventDefault();
    step[3]();
  };
  document.addEventListener("keydown", onKey, { signal });

  /** @type {HTMLElement[]} */
  const moves = positions.slice(1).map(({ san }, index) => h("button", { onclick: () => go(index + 1) }, san));
  const [list, curve] = [h("div", { class: "moves" }, moveRows(positions[0].fen, moves)), graph(scores, go)];
  const controls = steps.map(([, label, name, step]) => button(label, step, { "aria-label": name }));
  const facts = [tags.Variant, tags.Result, tags.AssayEnding ?? tags.Termination].filter(Boolean).join(", ");
  fill(
    main,
    h("h1", {}, `Game ${number}`),
    h("p", { class: "muted" }, `${facts}, in `, h("a", { href: `#/${runPath(id)}` }, id)),
    h(
      "div",
      { class: "columns" },
      h(
        "div",
        {},
        board.element,
        h(
          "div",
          { class: "row" },
          controls,
          button("PGN", () => save(`game-${number}.pgn`, `${game.pgn}\n`)),
        ),
        h("p", { class: "muted wide" }, "Keys: ← → Home End, and F to flip."),
      ),
      h(
        "div",
        {},
        list,
        curve.element,
        h("p", { class: "muted" }, `White's score, as given by ${game.scored_by}.`, score),
        field("The position as judged by", judge),
        table,
      ),
    ),
  );
  go(0);
}
