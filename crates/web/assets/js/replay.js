// One game on an analysis board. The address holds the move and those tried after it, so a reload keeps them.

import { get, post, runPath } from "./api.js";
import { Board } from "./board/board.js";
import { moveForm, moveRows } from "./board/moves.js";
import { contributions, graph, lineRows } from "./board/scores.js";
import { button, fill, h, save, settled } from "./dom.js";
import { field, select } from "./form.js";
import { playerLabel, signed } from "./words.js";

/**
 * @typedef {object} Game
 * @property {Record<string, string>} tags
 * @property {string} variant
 * @property {({ features: string[], weights: string } | null)[]} agents
 * @property {import("./board/pieces.js").Kit} kit
 * @property {import("./board/board.js").View[]} positions
 * @property {(number | null)[]} scores
 * @property {boolean[]} mates
 * @property {string} scored_by
 * @property {string} pgn
 */

const THINKING_TIME = 500;
/** @type {[string, string][]} */
const JUDGES = [
  ["0", "White's agent"],
  ["1", "Black's agent"],
  ["2", "Every feature, tuned"],
];

class Analysis {
  board = new Board((uci) => this.tryMove(uci));
  entry = moveForm(
    () => this.#legal,
    (uci) => this.tryMove(uci),
  );
  score = h("span");
  trial = h("div", { class: "row", id: "trial", "aria-live": "polite" });
  lines = h("div", { id: "lines" });
  features = h("div", { class: "scroll", tabindex: 0 });

  ply = 0;
  /** @type {string[]} */
  #tried = [];
  /** @type {import("./board/board.js").Move[]} */
  #legal = [];
  #isFlipped = false;
  #game;
  #moves;
  #look;
  #think;

  /**
   * @param {Game} game
   * @param {AbortSignal} signal
   */
  constructor(game, signal) {
    this.#game = game;
    this.#look = settled(40, signal, (signal) => this.#lookAtPosition(signal));
    this.#think = settled(300, signal, (signal) => this.#askForLines(signal));

    const judges = JUDGES.filter((_, side) => game.agents[side] !== null);
    this.judge = select("judge", judges);
    this.judge.addEventListener("change", this.#look);

    this.#moves = game.positions
      .slice(1)
      .map(({ san }, index) => h("button", { onclick: () => this.go(index + 1) }, san));
    this.list = h("div", { class: "moves" }, moveRows(game.positions[0].fen, this.#moves));
    this.curve = graph(game.scores, (ply) => this.go(ply));
  }

  get #request() {
    return { variant: this.#game.variant, fen: this.#game.positions[this.ply].fen, moves: this.#tried };
  }

  /** @param {import("./board/board.js").View} view */
  #draw(view) {
    const { kit, tags } = this.#game;
    const players = [tags.White ?? "?", tags.Black ?? "?"].map(playerLabel);
    this.board.show({ kit, view, players, bottom: this.#isFlipped ? "black" : "white", legal: this.#legal });
  }

  /** @param {AbortSignal} signal */
  async #lookAtPosition(signal) {
    /** @type {import("./board/moves.js").State} */
    const { position, legal, sans, result, ending } = await post("position", this.#request, signal);
    this.#legal = legal;
    this.#draw(sans.length > 0 ? position : this.#game.positions[this.ply]);

    const end = result ? ` (${result}, ${ending})` : "";
    const back = button("Back to the game", () => this.go(this.ply));
    fill(this.trial, sans.length > 0 && [h("span", {}, `Tried: ${sans.join(" ")}${end}`), back]);

    const agent = this.#game.agents[Number(this.judge.value)];
    fill(this.features, contributions(await post("explain", { ...this.#request, ...agent }, signal)));
  }

  /** @param {AbortSignal} signal */
  async #askForLines(signal) {
    /** @type {import("./board/scores.js").Line[]} */
    const lines = await post("lines", { ...this.#request, movetime: THINKING_TIME }, signal);
    fill(
      this.lines,
      lineRows(lines, (uci) => this.tryMove(uci)),
    );
  }

  #scoreHere() {
    const score = this.#game.scores[this.ply] ?? null;
    if (score === null || this.#tried.length > 0) return "";
    return ` Here: ${this.#game.mates[this.ply] ? `${score > 0 ? "White" : "Black"} has a forced win` : signed(score)}.`;
  }

  /**
   * @param {number} ply
   * @param {string[]} tried The moves that leave the game there.
   */
  go(ply, tried = []) {
    const { positions } = this.#game;
    this.ply = Math.max(0, Math.min(positions.length - 1, Math.trunc(ply) || 0));
    this.#tried = tried;
    this.#legal = [];

    const query = new URLSearchParams({ ply: String(this.ply), ...(tried.length > 0 && { tried: tried.join(" ") }) });
    history.replaceState(null, "", `${location.hash.split("?")[0]}?${query}`);

    if (tried.length === 0) this.#draw(positions[this.ply]);
    this.#moves.forEach((move, index) => (move.ariaCurrent = index + 1 === this.ply ? "step" : null));
    this.list.scrollTop = (this.#moves[this.ply - 1]?.offsetTop ?? 0) - this.list.clientHeight / 2;
    this.curve.point(this.ply);
    fill(this.score, this.#scoreHere());
    fill(this.lines, h("p", { class: "muted" }, "Thinking…"));

    this.#look();
    this.#think();
  }

  /** @param {string} uci */
  tryMove(uci) {
    if (this.#legal.some((move) => move.uci === uci)) this.go(this.ply, [...this.#tried, uci]);
  }

  back() {
    if (this.#tried.length > 0) this.go(this.ply, this.#tried.slice(0, -1));
    else this.go(this.ply - 1);
  }

  flip() {
    this.#isFlipped = !this.#isFlipped;
    this.go(this.ply, this.#tried);
  }
}

/**
 * The buttons that step through a game. Their keys do the same.
 * @param {Analysis} analysis
 * @param {AbortSignal} signal
 */
function controls(analysis, signal) {
  /** @type {[string, string, string, () => void][]} */
  const steps = [
    ["Home", "«", "First", () => analysis.go(0)],
    ["ArrowLeft", "‹", "Back", () => analysis.back()],
    ["ArrowRight", "›", "Forward", () => analysis.go(analysis.ply + 1)],
    ["End", "»", "Last", () => analysis.go(Infinity)],
    ["f", "Flip", "Flip", () => analysis.flip()],
  ];

  const onKey = (/** @type {KeyboardEvent} */ event) => {
    const step = steps.find(([key]) => key === event.key);
    const isTyped = event.target instanceof Element && event.target.matches("input, select");
    if (!step || isTyped || event.ctrlKey || event.altKey || event.metaKey) return;

    event.preventDefault();
    step[3]();
  };
  document.addEventListener("keydown", onKey, { signal });
  return steps.map(([, label, name, step]) => button(label, step, { "aria-label": name }));
}

/** @param {import("./dom.js").Visit} visit */
export async function replayPage({ main, parts: [id, number], query, signal }) {
  /** @type {Game} */
  const game = await get(`${runPath(id)}/games/${number}`, signal);
  const analysis = new Analysis(game, signal);

  const download = button("PGN", () => save(`game-${number}.pgn`, `${game.pgn}\n`));
  const left = h(
    "div",
    {},
    analysis.board.element,
    h("div", { class: "row" }, controls(analysis, signal), download),
    analysis.trial,
    analysis.entry,
    h("p", { class: "muted wide" }, "Make a move to try it. Keys: ← → Home End, and F to flip."),
  );
  const right = h(
    "div",
    {},
    analysis.list,
    analysis.curve.element,
    h("p", { class: "muted" }, `White's score, as given by ${game.scored_by}.`, analysis.score),
    h("h2", {}, "The engine's lines"),
    analysis.lines,
    field("The position as judged by", analysis.judge),
    analysis.features,
  );

  const { tags } = game;
  const facts = [tags.Variant, tags.Result, tags.AssayEnding ?? tags.Termination].filter(Boolean).join(", ");
  fill(
    main,
    h("h1", {}, `Game ${number}`),
    h("p", { class: "muted" }, `${facts}, in `, h("a", { href: `#/${runPath(id)}` }, id)),
    h("div", { class: "columns" }, left, right),
  );
  analysis.go(Number(query.get("ply")), (query.get("tried") ?? "").split(" ").filter(Boolean));
}
