// A run's page: its results, or while it has none its progress, a game and the figures so far.

import { inPageWords } from "../advice.js";
import { get, post, runPath } from "../api.js";
import { Board } from "../board/board.js";
import { button, fill, h, list, repeatedly, reportNodes, revisit } from "../dom.js";
import { playerLabel, progressInWords, scoreInWords, sentence } from "../words.js";
import { duelPanel } from "./duel.js";
import { isActive, managementPanel } from "./manage.js";
import { showResults } from "./results.js";

/** @typedef {import("../api.js").Run} Run */
/** @typedef {{ players: string[], kit: import("../board/pieces.js").Kit }} Seated */
/** @typedef {Seated & { positions: import("../board/board.js").View[] }} Game */
/** @typedef {Seated & { position: import("../board/board.js").View, scores: (string | null)[] }} Playing */

const STATE_INTERVAL = 500;
const STANDINGS_INTERVAL = 1000;
const PLY_INTERVAL = 350;

/** @param {Run} run */
function stateInWords({ state, error, progress, played }) {
  const games = progress ?? played;
  const count = games?.total ? sentence(progressInWords(games)) : "";

  if (state === "queued") return "Waiting for another run to end.";
  if (state === "analysing") return "Writing the report…";
  if (state === "running") return `Running. ${count}`;
  return error ? `It failed. ${sentence(inPageWords(error))}` : `This run is stopped, and keeps its games. ${count}`;
}

/** A board with a game in progress, or else with each game that has just ended, played through. */
class Theatre {
  #board = new Board();
  #heading = h("h2");
  element = h("div", { hidden: true }, this.#heading, this.#board.element);

  /** @type {Game | null} */
  next = null;
  /** @type {Game | null} */
  #shown = null;
  #ply = 0;

  /**
   * @param {string} heading
   * @param {Seated} seated
   * @param {import("../board/board.js").View} view
   * @param {(string | null)[]} [remarks]
   */
  #show(heading, { kit, players }, view, remarks) {
    this.element.hidden = false;
    this.#heading.textContent = heading;
    this.#board.show({ kit, view, players: players.map(playerLabel), remarks });
  }

  /** @param {Playing | null} playing */
  step(playing) {
    if (playing) {
      const { sides = [] } = playing.kit;
      const remarks = playing.scores.map((score) => score && `score for ${sides[0]}: ${scoreInWords(score, sides)}`);
      return this.#show("A game in progress", playing, playing.position, remarks);
    }

    if (this.next && this.#ply >= (this.#shown?.positions.length ?? 0)) {
      this.#shown = this.next;
      this.#ply = 0;
      this.next = null;
    }
    const view = this.#shown?.positions[this.#ply];
    if (!this.#shown || !view) return;

    this.#ply += 1;
    this.#show("A game just played", this.#shown, view);
  }
}

/** @param {Run} run */
function control(run) {
  const path = runPath(run.id);
  if (!isActive(run)) {
    const resume = () => post(`${path}/resume?keep_running=true`, {}).then(revisit);
    const hindrance = h("span", { class: "muted" }, sentence(`it is resumed from a shell: ${run.hindrance}`));
    return run.hindrance ? hindrance : button("Resume", resume, { class: "button main" });
  }

  const elsewhere = h("span", { class: "muted" }, "Another process plays it, and is stopped where it was started.");
  return run.is_own ? button("Stop", () => post(`${path}/stop`, {})) : elsewhere;
}

/** @param {import("../dom.js").Visit} visit */
export async function runPage({ main, parts: [id], query, signal }) {
  const path = runPath(id);
  fill(main, h("p", { class: "muted" }, "Reading the games…"));
  /** @type {Run} */
  const run = await get(path, signal);
  if (run.state === "complete") return showResults(main, run, query.get("part"), signal);

  const status = h("p", { id: "status" }, stateInWords(run));
  const bar = h("progress", { hidden: !isActive(run), "aria-label": "Games played" });
  const standings = h("div", { id: "standings" });
  const duel = h("div", {}, duelPanel(run.match));
  const steps = h("div", { id: "steps", class: "muted" });
  const theatre = new Theatre();
  const games =
    run.has_games || isActive(run) ? h("a", { class: "button", href: `#/${path}/games` }, "Games so far") : null;
  fill(
    main,
    h("h1", {}, id),
    h("p", { class: "muted" }, sentence(run.kind)),
    status,
    bar,
    duel,
    h("div", { class: "row" }, control(run), !["atlas", "guide"].includes(run.kind) && games),
    managementPanel(run),
    h("div", { class: "columns" }, h("div", {}, steps, standings), theatre.element),
  );

  repeatedly(STATE_INTERVAL, signal, async () => {
    /** @type {Run} */
    const now = await get(path, signal);
    if (isActive(now) ? !isActive(run) || now.is_own !== run.is_own : now.state !== run.state) return revisit();

    status.textContent = stateInWords(now);
    fill(duel, duelPanel(now.match));
    const news = now.progress?.steps ?? [];
    if (news.join("") !== steps.textContent) fill(steps, news.length > 0 && list(news));
    if (now.progress?.total) Object.assign(bar, { max: now.progress.total, value: now.progress.done });
  });

  /** @type {string | null} */
  let shown = null;
  const refresh = async () => {
    /** @type {{ standings: string, game: Game | null }} */
    const live = await get(`${path}/live`, signal);
    const waiting = isActive(run) && h("p", { class: "muted" }, "The figures come with the first games.");
    if (live.standings !== shown) fill(standings, live.standings ? reportNodes(live.standings) : waiting);
    shown = live.standings;
    theatre.next = live.game;
  };
  if (!isActive(run)) return refresh();

  // The games of the other kinds are mostly over before they could be followed.
  const isFollowed = run.is_own && run.kind === "tournament";
  repeatedly(STANDINGS_INTERVAL, signal, refresh);
  repeatedly(PLY_INTERVAL, signal, async () => theatre.step(isFollowed ? await get(`${path}/playing`, signal) : null));
}
